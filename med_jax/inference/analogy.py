"""From one cell of a table to another, by the edit trees between them in the training tables.

From a few dozen tables the network cannot learn to follow an irregular relative, but trees show at
once that, say, the accusative plural always equals the nominative.
"""

import collections
import functools
from collections.abc import Sequence
from typing import NamedTuple

import poet
from med_jax.data.examples import Answer, Example, Query
from med_jax.data.spelling import Spelling, decompose
from med_jax.data.tagset import Tagset
from poet.tags import Subtags

_MOST_TABLES, _MOST_GIVEN_PER_TABLE = 300, 200
# An answer stands if it has this much of the trees' support; another needs this chance to oust it.
_ENOUGH_SUPPORT, _LEAST_CHANCE = 0.1, 0.5


class _Bridge(NamedTuple):
    """What the training tables say of the way from one cell to another."""

    proposer: poet.Proposer
    sameness: float  # the chance that two tables take the same tree
    coverage: float  # the chance that a new table takes a known one (Good-Turing)


class Analogies:
    def __init__(
        self,
        examples: Sequence[Example],
        tagset: Tagset,
        spelling: Spelling,
        given: Sequence[Example],
    ) -> None:
        self._given = collections.defaultdict(list)
        for cell in given:
            self._given[decompose(cell.query.source)].append(cell)
        self._respell, self._arrange = spelling.respell, tagset.arrange
        # The form in each cell, by the word whose table it is.
        self._columns: dict[Subtags, dict[str, str]] = collections.defaultdict(dict)
        for query, form in examples:
            self._columns[self._arrange(query.tag)][query.source] = form
            self._columns[self._arrange(query.source_tag)][query.source] = query.source
        self._bridge = functools.lru_cache(maxsize=4096)(self._find_bridge)

    def revise(self, query: Query, answer: Answer) -> Answer:
        """`answer`, unless the given cell that best predicts it clearly points to another."""
        if not (given := self._given.get(decompose(query.source))):
            return answer
        source, tag, source_tag = query.source, query.tag, query.source_tag
        known = [
            (source_tag, source),
            *((other.query.tag, other.form) for other in given[:_MOST_GIVEN_PER_TABLE]),
        ]
        bridges = [(self._bridge(self._arrange(t), self._arrange(tag)), form) for t, form in known]
        usable = [(bridge, form) for bridge, form in bridges if bridge]
        bridge, form = max(usable, key=lambda pair: pair[0].sameness, default=(None, source))
        # The network knows best what follows from the source itself.
        if bridge and bridge is not bridges[0][0]:
            supports = {p.form: p.support for p in bridge.proposer.propose(self._respell(form))}
            best = next(iter(supports), "")
            rival_chance = bridge.coverage * supports.get(best, 0)
            if supports.get(answer.form, 0) < _ENOUGH_SUPPORT and rival_chance > _LEAST_CHANCE:
                return Answer(best, rival_chance)
        return answer

    def _find_bridge(self, start: Subtags, end: Subtags) -> _Bridge | None:
        starts, ends = self._columns.get(start, {}), self._columns.get(end, {})
        pairs = [(form, ends[word]) for word, form in starts.items() if word in ends]
        if len(pairs := pairs[:_MOST_TABLES]) < 2:
            return None
        index = poet.TreeIndex((self._respell(one), self._respell(other)) for one, other in pairs)
        counts, size = list(index.counts().values()), len(pairs)
        sameness = sum(count * (count - 1) for count in counts) / size**2
        coverage = (size - counts.count(1)) / (size + 1)
        return _Bridge(poet.Proposer(index), sameness, coverage)
