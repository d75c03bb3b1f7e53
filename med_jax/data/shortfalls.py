"""Warnings about unknown subtags, unanswered queries and implausible given forms."""

import collections
import logging
from collections.abc import Callable, Sequence

from rapidfuzz import fuzz, process

from med_jax.core.errors import MOST_LISTED, UserError, counted, listed
from med_jax.core.io.paths import STANDARD_STREAM, PathLike
from med_jax.data.examples import Answer, Query
from med_jax.data.tagset import Tagset
from med_jax.data.validation import refuse_other_kind, tag_sides

logger = logging.getLogger(__name__)

_MOST_WARNINGS, _MOST_DOUBTS = 20, 200

# A function that returns the answers to each query, best first.
Inflect = Callable[[Sequence[Query]], list[list[Answer]]]


class Shortfalls:
    """Collects the problems met while answering queries, to warn of them together at the end.

    Methods take each query's number, by which messages refer to it.

    Args:
        tagset: the tags of the training data.
        path: the input file, if the numbers are its lines; without it, they count queries from 1.
        strict: raise `UserError` at the first unknown subtag or unanswered query.
    """

    def __init__(
        self, tagset: Tagset, path: PathLike | None = None, *, strict: bool = False
    ) -> None:
        self._tagset, self._strict = tagset, strict
        self._path = "Standard input" if path == STANDARD_STREAM else path
        self._unit = "line" if path else "query"
        # Keyed by ("target tag" or "source tag", subtag): its count, and its first few numbers.
        self._subtag_counts = collections.Counter[tuple[str, str]]()
        self._subtag_places = collections.defaultdict[tuple[str, str], list[int]](list)
        self._unanswered_count, self._unanswered = 0, list[str]()
        self._doubted = list[str]()

    def check_subtags(self, queries: Sequence[Query], numbers: Sequence[int]) -> None:
        """Records the subtags of these queries that the training data lacks."""
        for name, field, known in tag_sides(self._tagset):
            tags = [getattr(query, field) for query in queries]
            unknown = {tag: self._unknown(tag, known) for tag in set(tags)}
            if not any(unknown.values()):
                continue
            for tag, number in zip(tags, numbers, strict=True):
                for subtag in unknown[tag]:
                    self._refuse_if_strict(number, f"{_unknown_subtag(subtag, known)}.")
                    self._subtag_counts[name, subtag] += 1
                    if len(places := self._subtag_places[name, subtag]) < MOST_LISTED:
                        places.append(number)

    def answered(
        self,
        queries: Sequence[Query],
        numbers: Sequence[int],
        inflect: Inflect,
        reason: Callable[[int], str],
    ) -> list[list[Answer]]:
        """Returns `inflect(queries)`, and records unknown subtags and unanswered queries.

        Args:
            reason: takes the index of an unanswered query, and returns why it has no answer.
        """
        self.check_subtags(queries, numbers)
        lists = inflect(queries)
        for place in (place for place, answers in enumerate(lists) if not answers):
            self.add_unanswered(numbers[place], reason(place))
        return lists

    def add_unanswered(self, number: int, reason: str) -> None:
        self._refuse_if_strict(number, f"there is no answer: {reason}.")
        self._unanswered_count += 1
        if self._unanswered_count <= MOST_LISTED:
            self._unanswered.append(f"{self._unit} {number} ({reason})")

    def add_doubted(self, number: int, given: str, expected: str) -> None:
        """Records a given form that the model finds implausible. This never raises an error."""
        instead = f", where the model expects {expected!r}" if expected else ""
        self._doubted.append(f"{self._unit} {number} ({given[:50]!r}{instead})")

    def warn(self) -> None:
        """Logs warnings that sum up everything recorded."""
        origin = f"{self._path}: " if self._path else ""
        known = {name: subtags for name, _, subtags in tag_sides(self._tagset)}
        for (name, subtag), count in self._subtag_counts.most_common(_MOST_WARNINGS):
            places = f"{self._unit} {listed(self._subtag_places[name, subtag], count)}"
            problem = _unknown_subtag(subtag, known[name])
            logger.warning("%sIn %s (%s), %s.", origin, counted(count, name), places, problem)
        if (more := len(self._subtag_counts) - _MOST_WARNINGS) > 0:
            logger.warning("%sThere are %d more unknown subtags.", origin, more)
        if self._doubted:
            logger.warning(
                "%sDoubting %s, kept but not used as a guide: %s. Correct the wrong ones, and "
                "add the right ones to the training data.",
                origin,
                counted(len(self._doubted), "given form"),
                listed(self._doubted, most=_MOST_DOUBTS),
            )
        if count := self._unanswered_count:
            rows, places = counted(count, "row"), listed(self._unanswered, count)
            logger.warning("%s%s left without a form: %s.", origin, rows, places)

    def _unknown(self, tag: str, known: frozenset[str]) -> list[str]:
        try:
            return [name for name in self._tagset.arrange(tag) if known and name not in known]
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


def warn_of_unknown_subtags(queries: Sequence[Query], tagset: Tagset) -> None:
    """Logs the subtags that `tagset` lacks, after checking the queries with `refuse_other_kind`."""
    refuse_other_kind(queries, tagset)
    shortfalls = Shortfalls(tagset)
    shortfalls.check_subtags(queries, range(1, len(queries) + 1))
    shortfalls.warn()
