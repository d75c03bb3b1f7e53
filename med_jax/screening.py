"""Checks on words to inflect: does the model know their tags, and can it take them at all?"""

import collections
import itertools
import logging
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from med_jax.core.errors import MOST_LISTED, UserError, counted, listed
from med_jax.core.paths import STANDARD_STREAM, PathLike
from med_jax.examples import Example, Query, find_excess, find_problem
from med_jax.symbols import Symbols
from med_jax.tables import Table

logger = logging.getLogger(__name__)

_MOST_WARNINGS, _MOST_DOUBTS = 20, 200


def find_obstacle(query: Query, symbols: Symbols, form: str = "") -> str | None:
    """Why this query cannot be answered, if it cannot."""
    if symbols.target_subtags and not query.tag:
        return "the tag is empty"
    if symbols.source_subtags and not query.source_tag:
        return "the source tag is empty"
    if problem := find_problem(query, form):
        return problem
    for name, place, known in _sides(symbols):
        if known and known.isdisjoint(symbols.arrange(query[place])):
            return f"no part of the {name} {query[place][:50]!r} is in the training data"
    return None


def training_examples(tables: Sequence[Table]) -> list[Example]:
    """The rows of all tables. Refuses a bad row, tables of two kinds, and too many symbols."""
    if not tables:
        raise UserError("There is no table to learn from.")
    examples = [example for table in tables for example in table.examples()]
    first = tables[0]
    for table, role in itertools.product(tables, ("tag", "source_tag")):
        if (role in table.layout) != (role in first.layout):
            raise UserError(
                f"Only one of {first.path} and {table.path} has a {role.replace('_', ' ')} column. "
                "Give tables of one kind."
            )
    tags = {tag for query, _ in examples for tag in (query.tag, query.source_tag)}
    if excess := find_excess(tags, set("".join(q.source + form for q, form in examples))):
        paths = listed([table.path for table in tables])
        raise UserError(f"{paths}: {excess}. Are its columns {','.join(first.layout)}?")
    return examples


def screen(queries: Sequence[Query], symbols: Symbols) -> None:
    refuse_other_kind(queries, symbols)
    shortfalls = Shortfalls(symbols)
    shortfalls.check_subtags(queries, range(1, len(queries) + 1))
    shortfalls.warn()


def _sides(symbols: Symbols) -> list[tuple[str, int, frozenset[str]]]:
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


class Shortfalls:
    """Gathers unknown subtags, unanswered queries and doubted forms, to warn of them at the end.

    Args:
        path: the file whose lines the numbers are; without one, they count queries from 1.
        strict: raise `UserError` at the first shortfall, in place of warning.
    """

    def __init__(
        self, symbols: Symbols, path: PathLike | None = None, *, strict: bool = False
    ) -> None:
        self._symbols, self._strict = symbols, strict
        self._path = "Standard input" if path == STANDARD_STREAM else path
        self._unit = "line" if path else "query"
        # By the name of the tag and the subtag: how often it came, and its first places.
        self._subtag_counts = collections.Counter[tuple[str, str]]()
        self._subtag_places = collections.defaultdict[tuple[str, str], list[int]](list)
        self._unanswered_count, self._unanswered = 0, list[str]()
        self._doubted = list[str]()

    def check_subtags(self, queries: Sequence[Query], numbers: Sequence[int]) -> None:
        for name, place, known in _sides(self._symbols):
            unknown = {
                tag: self._unknown(tag, known) for tag in {query[place] for query in queries}
            }
            if not any(unknown.values()):
                continue
            for query, number in zip(queries, numbers, strict=True):
                for subtag in unknown[query[place]]:
                    self._refuse_if_strict(number, f"{_unknown_subtag(subtag, known)}.")
                    self._subtag_counts[name, subtag] += 1
                    if len(places := self._subtag_places[name, subtag]) < MOST_LISTED:
                        places.append(number)

    def add_unanswered(self, number: int, reason: str) -> None:
        self._refuse_if_strict(number, f"there is no answer: {reason}.")
        self._unanswered_count += 1
        if self._unanswered_count <= MOST_LISTED:
            self._unanswered.append(f"{self._unit} {number} ({reason})")

    def add_doubted(self, number: int, given: str, expected: str) -> None:
        """Notes a given form that the model finds implausible. Even `strict` lets it pass."""
        instead = f", where the model expects {expected!r}" if expected else ""
        self._doubted.append(f"{self._unit} {number} ({given[:50]!r}{instead})")

    def warn(self) -> None:
        origin = f"{self._path}: " if self._path else ""
        known = {name: subtags for name, _, subtags in _sides(self._symbols)}
        for (name, subtag), count in self._subtag_counts.most_common(_MOST_WARNINGS):
            logger.warning(
                "%sIn %s (%s %s), %s.",
                *(origin, counted(count, name), self._unit),
                listed(self._subtag_places[name, subtag], count),
                _unknown_subtag(subtag, known[name]),
            )
        if (more := len(self._subtag_counts) - _MOST_WARNINGS) > 0:
            logger.warning("%sThere are %d more unknown subtags.", origin, more)
        if self._doubted:
            logger.warning(
                "%sDoubting %s, kept but not used as a guide: %s. Correct the wrong ones, and "
                "add the right ones to the training data.",
                *(
                    origin,
                    counted(len(self._doubted), "given form"),
                    listed(self._doubted, most=_MOST_DOUBTS),
                ),
            )
        if count := self._unanswered_count:
            rows, places = counted(count, "row"), listed(self._unanswered, count)
            logger.warning("%s%s left without a form: %s.", origin, rows, places)

    def _unknown(self, tag: str, known: frozenset[str]) -> list[str]:
        try:
            return [name for name in self._symbols.arrange(tag) if known and name not in known]
        # A tag that cannot be read is reported with its row.
        except ValueError:
            return []

    def _refuse_if_strict(self, number: int, problem: str) -> None:
        if self._strict:
            place = f"{self._path}, line" if self._path else "Query"
            raise UserError(f"{place} {number}: {problem} Correct or remove it.")


def _unknown_subtag(subtag: str, known: frozenset[str]) -> str:
    # The default scorer would find N wholly inside INST, and prefer it to INS.
    nearest, *_ = process.extract(subtag, sorted(known), scorer=fuzz.ratio, processor=str.lower)[0]
    return f"the subtag {subtag!r} is not in the training data; the nearest is {nearest!r}"
