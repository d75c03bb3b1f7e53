"""Which words each pair of members leaves out at first, so that it can be tested on them."""

from collections.abc import Sequence

import numpy as np

from med_jax.inference.calibration import Estimate

# Two members, one for each direction, share a fold.
MEMBERS_PER_FOLD = 2
NO_FOLD = -1

_LARGEST_SHARE = 0.2
_ENOUGH_ROWS, _ENOUGH_PARADIGMS = 200, 20
_Z_95 = 1.96


def assign_folds(paradigms: np.ndarray, ensemble_size: int, seed: int) -> np.ndarray:
    """A fold, or `NO_FOLD`, for each example. A paradigm is held out whole or not at all."""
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
    """The margin allows for the forms of one word being right or wrong together."""
    share = float(np.mean(right))
    surprises = np.bincount(paradigms, np.array(right) - share)
    variance = (surprises**2).sum() / len(right) ** 2
    # The second term is Wilson's, which keeps a margin where all rows agree.
    count = len(np.unique(paradigms))
    margin = _Z_95 * np.sqrt(variance + (_Z_95 / (2 * count + 2 * _Z_95**2)) ** 2)
    return Estimate(100 * share, float(100 * margin), len(right), from_dev)
