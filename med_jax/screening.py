"""Checks on words to inflect: does the model know their tags, and can it take them at all?"""

import collections
import contextlib
import logging
from collections.abc import Collection, Sequence

from rapidfuzz import process

from med_jax.core.errors import UserError, counted
from med_jax.examples import Query, find_excess, find_problem
from med_jax.symbols import Symbols
from med_jax.tables import Table

logger = logging.getLogger(__name__)

_MOST_WARNINGS = 20


def find_obstacle(query: Query, symbols: Symbols, form: str = "") -> str | None:
    """Why this query cannot be answered, if it cannot."""
    if symbols.target_subtags and not query.tag:
        return "the tag is empty"
    if symbols.source_subtags and not query.source_tag:
        return "the source tag is empty"
    return find_problem(query, form)


def check_vocabulary(table: Table) -> None:
    """Refuses a training table with a bad row, or past the limits."""
    if excess := find_excess(table.examples()):
        raise UserError(f"{table.path}: {excess}. Are its columns {','.join(table.layout)}?")


def screen(queries: Sequence[Query], symbols: Symbols) -> None:
    refuse_other_kind(queries, symbols)
    unknown = UnknownSubtags(symbols)
    unknown.count(queries)
    unknown.warn()


def _sides(symbols: Symbols) -> list[tuple[str, int, Collection[str]]]:
    """The name of each tag, its place in a query, and its known subtags."""
    return [("target tag", 1, symbols.target_subtags), ("source tag", 2, symbols.source_subtags)]


def refuse_other_kind(queries: Sequence[Query], symbols: Symbols) -> None:
    remedy = "Give it input like its training data, or name the file's columns with --columns."
    for name, place, known in _sides(symbols):
        has_tags = any(query[place] and not find_problem(query) for query in queries)
        if has_tags and not known:
            raise UserError(
                f"The input has {name}s, and the model was trained without them. {remedy}"
            )
        if known and not has_tags and not all(map(find_problem, queries)):
            raise UserError(
                f"The model needs a {name} for each word, and the input gives none. {remedy}"
            )


class UnknownSubtags:
    """Counts the subtags that a model lacks, over any number of queries, to warn once of each."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._counts = [collections.Counter[str]() for _ in _sides(symbols)]

    def count(self, queries: Sequence[Query]) -> None:
        for (_, place, known), unknown in zip(_sides(self._symbols), self._counts, strict=True):
            for tag, count in collections.Counter(query[place] for query in queries).items():
                # A tag that cannot be read is reported with its row.
                with contextlib.suppress(ValueError):
                    names = self._symbols.arrange(tag) if known else ()
                    unknown.update({name: count for name in names if name not in known})

    def warn(self) -> None:
        for (name, _, known), unknown in zip(_sides(self._symbols), self._counts, strict=True):
            for subtag, count in unknown.most_common(_MOST_WARNINGS):
                nearest, *_ = process.extract(subtag, sorted(known), processor=str.lower)[0]
                logger.warning(
                    "Ignoring the subtag %r in %s: it was not in the training data. "
                    "The nearest is %r.",
                    *(subtag, counted(count, name), nearest),
                )
            if len(unknown) > _MOST_WARNINGS:
                logger.warning("Ignoring %d more unknown subtags.", len(unknown) - _MOST_WARNINGS)
