"""Estimates accuracy without dev data, by holding words out of the first part of training.

Each pair of members (one for each reading direction) holds out its own set of words, its fold.
"""

from collections.abc import Sequence

import numpy as np

from med_jax.inference.calibration import Estimate

MEMBERS_PER_FOLD = 2
NO_FOLD = -1

_LARGEST_SHARE = 0.2
_ENOUGH_ROWS, _ENOUGH_PARADIGMS = 200, 20
_Z_95 = 1.96


def assign_folds(paradigms: np.ndarray, ensemble_size: int, seed: int) -> np.ndarray:
    """Returns a fold number, or `NO_FOLD`, for each example, given each example's paradigm.

    A paradigm is held out whole or not at all. A fold takes random paradigms until it is large
    enough, but never more than `_LARGEST_SHARE` of the rows.
    """
    sizes = np.bincount(paradigms)
    fold_of = np.full(len(sizes), NO_FOLD)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes)).tolist()
    for fold in range(-(-ensemble_size // MEMBERS_PER_FOLD)):
        rows = count = 0
        for paradigm in order:
            if rows >= _ENOUGH_ROWS and count >= _ENOUGH_PARADIGMS:
                break
            fits = rows + sizes[paradigm] <= _LARGEST_SHARE * len(paradigms)
            if fits and fold_of[paradigm] == NO_FOLD:
                fold_of[paradigm] = fold
                rows, count = rows + sizes[paradigm], count + 1
    return fold_of[paradigms]


def estimate_accuracy(right: Sequence[bool], paradigms: np.ndarray, *, from_dev: bool) -> Estimate:
    """Returns the accuracy with a 95% margin of error.

    The variance is clustered by paradigm, as the forms of a word tend to be right or wrong
    together.
    """
    share = float(np.mean(right))
    residuals = np.bincount(paradigms, np.array(right) - share)
    variance = (residuals**2).sum() / len(right) ** 2
    count = len(np.unique(paradigms))
    # The second term, from Wilson's interval, keeps the margin above 0 at 0% or 100% accuracy.
    margin = _Z_95 * np.sqrt(variance + (_Z_95 / (2 * count + 2 * _Z_95**2)) ** 2)
    return Estimate(100 * share, float(100 * margin), len(right), from_dev)
