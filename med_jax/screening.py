"""Checks on words to inflect: does the model know their tags, and can it take them at all?"""

import collections
import logging
from collections.abc import Collection, Iterable, Sequence

from rapidfuzz import process

from med_jax.core.errors import UserError, counted
from med_jax.examples import Query, find_excess, find_problem
from med_jax.symbols import Symbols
from med_jax.tables import Table
from poet.tags import Subtags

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
    """Refuses queries of another kind than the model's, and warns of subtags that it lacks."""
    usable = [query for query in queries if find_problem(query) is None]
    for name, tags, known in (
        ("target tag", [query.tag for query in usable], symbols.target_subtags),
        ("source tag", [query.source_tag for query in usable], symbols.source_subtags),
    ):
        if known and tags and not any(tags):
            raise UserError(
                f"The model needs a {name} for each word, and the input gives none. Give it input "
                "like its training data, or name the file's columns with --columns."
            )
        if known:
            _warn_of_unknown_subtags(name, map(symbols.arrange, tags), known)
        elif any(tags):
            raise UserError(
                f"The input has {name}s, and the model was trained without them. Give it input "
                "like its training data, or name the file's columns with --columns."
            )


def _warn_of_unknown_subtags(name: str, tags: Iterable[Subtags], known: Collection[str]) -> None:
    unknown: collections.Counter[str] = collections.Counter()
    for tag, count in collections.Counter(tags).items():
        unknown.update({subtag: count for subtag in tag if subtag not in known})
    for subtag, count in unknown.most_common(_MOST_WARNINGS):
        nearest, *_ = process.extract(subtag, sorted(known), processor=str.lower, limit=1)[0]
        logger.warning(
            "Ignoring the subtag %r in %s: it was not in the training data. The nearest is %r.",
            *(subtag, counted(count, name), nearest),
        )
    if len(unknown) > _MOST_WARNINGS:
        logger.warning("Ignoring %d more unknown subtags.", len(unknown) - _MOST_WARNINGS)
