"""Aligns the letters of word pairs by dynamic programming, vectorised over many pairs.

An alignment is a common subsequence: the letters that are kept from the source in the target. Its
score is the sum of the kept letters' weights (their worths), less `RUN_COST` for each new run of
adjacent kept letters.

Axes: N pairs, S source position, T target position.
"""

from collections.abc import Iterator

import numpy as np

from med_jax.core.arrays.ragged import Ragged

# This is close to a letter's worth, so an isolated letter is kept only if inflection seldom
# changes it: a root consonant, but not a suffix's vowel.
RUN_COST = 0.85
# Of equally good alignments, the one furthest left wins.
_COST_PER_PLACE = 1e-5
_CELLS_PER_CHUNK = 2**19
_IMPOSSIBLE = np.float32(-1e6)


def align(sources: Ragged, targets: Ragged, worths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Finds the best alignment of each pair of words.

    Args:
        sources, targets: code points. All words end in the same end mark, which is always kept.
        worths: for each value of `sources`, the score for keeping it.

    Returns:
        Masks of the kept letters, over `sources.values` and over `targets.values`.
    """
    kept = np.zeros(len(sources.values), bool), np.zeros(len(targets.values), bool)
    for chunk in _chunks(np.maximum(sources.lengths, targets.lengths)):
        lengths = sources.lengths[chunk], targets.lengths[chunk]
        source = sources.padded(chunk, lengths[0].max())
        target = targets.padded(chunk, lengths[1].max())
        worth = sources.holding(worths).padded(chunk, source.shape[1])
        for pairs, i, j in _trace_back(*_fill(source, target, worth), *lengths):
            kept[0][sources.starts[chunk[pairs]] + i] = True
            kept[1][targets.starts[chunk[pairs]] + j] = True
    return kept


def _chunks(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Yields the indices of pairs of similar length, in groups whose tables have a bounded size."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        size = 1 + _CELLS_PER_CHUNK // lengths[order[0]] ** 2
        yield order[:size]
        order = order[size:]


def _fill(
    source: np.ndarray, target: np.ndarray, worth: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fills two tables [S + 1, T + 1, N] with the best scores of each pair of prefixes.

    In `matched` the last letters of the two prefixes are aligned; `best` has no such condition.
    """
    shape = (source.shape[1] + 1, target.shape[1] + 1, len(source))
    matched, best = np.full(shape, _IMPOSSIBLE), np.zeros(shape, np.float32)
    matched[0, 0] = 0
    target = np.ascontiguousarray(target.T)
    drift = np.arange(len(target), dtype=np.float32)[:, None] * np.float32(_COST_PER_PLACE)
    for i, (letters, gains) in enumerate(zip(source.T, worth.T, strict=True)):
        before = np.maximum(matched[i, :-1], best[i, :-1] - RUN_COST)
        before += gains - i * _COST_PER_PLACE
        np.subtract(before, drift, out=matched[i + 1, 1:], where=target == letters)
        np.maximum.accumulate(np.maximum(best[i], matched[i + 1]), axis=0, out=best[i + 1])
    return matched, best


def _trace_back(
    matched: np.ndarray, best: np.ndarray, i: np.ndarray, j: np.ndarray
) -> Iterator[tuple[np.ndarray, ...]]:
    """Yields (pairs, source positions, target positions) of kept letters, from the last back."""
    pairs, in_run = np.arange(len(i)), np.ones(len(i), bool)
    while len(pairs):
        here = best[i, j, pairs]
        keep = in_run | (matched[i, j, pairs] == here)
        yield pairs[keep], i[keep] - 1, j[keep] - 1
        up = best[i - 1, j, pairs] == here
        i, j = i - (keep | up), j - (keep | ~up)
        in_run = keep & (matched[i, j, pairs] >= best[i, j, pairs] - RUN_COST)
        going = (i > 0) & (j > 0)
        pairs, i, j, in_run = pairs[going], i[going], j[going], in_run[going]
