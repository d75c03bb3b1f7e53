"""Finds the stretches of a parallel text in which one side is shifted by some lines.

A long sentence has a long translation (Gale & Church 1993). So the lengths show, for each pair, by
how many lines the target is off. The Viterbi algorithm finds the likeliest sequence of offsets.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

_MOST_LINES_OFF = 30
_OFFSETS = np.array(sorted(range(-_MOST_LINES_OFF, _MOST_LINES_OFF + 1), key=abs))
# The ratio of lengths and its spread are measured in blocks, as they differ between joined corpora.
_BLOCK = 100
# The unit of cost is the usual mismatch in log length of a true pair, but no less than this.
_LEAST_SPREAD = 0.08
# Translations are often free, so one mismatch costs no more than this.
_MOST_COST = 4
_COST_OF_A_CHANGE, _COST_OF_BEING_OFF = 25, 0.25
_ENOUGH_PAIRS, _LONG_ENOUGH, _VARIED_ENOUGH, _LEAST_CORRELATION = 80, 2.5, 0.2, 0.3
# Near an unmatched block, having no translation costs this share of the mean over all offsets.
_COST_OF_NO_MATCH = 0.8


class Shift(NamedTuple):
    """A stretch of `pairs` whose translations are `offset` lines further down.

    The offset is None if they are nowhere near.
    """

    pairs: range
    offset: int | None


def find_shifts(source_lengths: Sequence[int], target_lengths: Sequence[int]) -> list[Shift]:
    """Finds the shifted stretches, from sentence lengths in characters (0 for an empty line)."""
    sources, targets = (np.log1p(side) for side in (source_lengths, target_lengths))
    path = _viterbi(_costs(sources, targets), len(sources))
    edges = [0, *(np.flatnonzero(np.diff(path)) + 1).tolist(), len(path)]
    offsets = [*_OFFSETS.tolist(), None]
    stretches = itertools.starmap(range, itertools.pairwise(edges))
    return [Shift(pairs, offsets[path[pairs[0]]]) for pairs in stretches if path[pairs[0]]]


def _costs(sources: np.ndarray, targets: np.ndarray) -> Iterator[np.ndarray]:
    """Yields, for each pair, the cost of each of `_OFFSETS` and then of having no translation."""
    blocks = np.array_split(np.arange(len(sources)), max(1, len(sources) // _BLOCK))
    is_unmatched = [_is_unmatched(sources[block], targets[block]) for block in blocks]
    padded = np.pad(targets, _MOST_LINES_OFF)
    for number, block in enumerate(blocks):
        own, others = sources[block, None], padded[block[:, None] + _OFFSETS + _MOST_LINES_OFF]
        # An empty line is no evidence: a verse may be missing, or merged with another.
        ratios = np.ma.masked_where((others == 0) | (own == 0), others - own)
        gaps = abs(ratios - np.ma.median(ratios[:, :3]))
        spread = max(_LEAST_SPREAD, np.ma.filled(np.ma.median(gaps, axis=0), np.inf).min())
        costs = np.ma.minimum(gaps / spread, _MOST_COST).filled(_MOST_COST / 2)
        # A stretch without translations may begin or end in a neighbouring block.
        may_be_unmatched = any(is_unmatched[max(0, number - 1) : number + 2])
        unmatched = _COST_OF_NO_MATCH * costs.mean(axis=1) + (0 if may_be_unmatched else np.inf)
        yield from np.column_stack([costs + _COST_OF_BEING_OFF * (_OFFSETS != 0), unmatched])


def _is_unmatched(sources: np.ndarray, targets: np.ndarray) -> bool:
    """Whether a block of pairs seems to hold no translations, judging by their log lengths.

    That is so if it has enough sentences, which are long and varied enough, and yet the lengths of
    the two sides are hardly correlated.
    """
    sides = np.stack([sources, targets])[:, (sources > 0) & (targets > 0)]
    return bool(
        sides.shape[1] >= _ENOUGH_PAIRS
        and sides.mean(axis=1).min() >= _LONG_ENOUGH
        and sides.std(axis=1).min() >= _VARIED_ENOUGH
        and np.corrcoef(sides)[0, 1] < _LEAST_CORRELATION
    )


def _viterbi(costs: Iterable[np.ndarray], count: int) -> np.ndarray:
    """Returns the cheapest path: for each of `count` pairs, the index of its offset in `costs`."""
    # Starting at an offset is likelier than changing to it within the text, so it costs half.
    totals = np.array([0, *[_COST_OF_A_CHANGE / 2] * len(_OFFSETS)])
    # For each pair: the best offset before it, and which offsets are best reached from that one.
    best, changes = np.zeros(count, int), np.zeros((count, len(totals)), bool)
    for pair, cost in enumerate(costs):
        best[pair] = totals.argmin()
        from_best = totals[best[pair]] + _COST_OF_A_CHANGE
        changes[pair] = from_best < totals
        totals = np.minimum(totals, from_best) + cost
    state, path = totals.argmin(), np.zeros(count, int)
    for pair in reversed(range(count)):
        path[pair] = state
        state = best[pair] if changes[pair, state] else state
    return path
