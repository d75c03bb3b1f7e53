"""Batches sequences of similar length, in few distinct shapes, since each shape is compiled."""

import dataclasses
import functools

import numpy as np

PAD = 0

# Compiling one more shape takes about as long as this many training steps of an ensemble.
_STEPS_PER_COMPILATION = 200
_LEAST_SAVING = 0.015
# From this many batches on, prediction gains more from tight shapes than compiling them costs.
_MANY_BATCHES = 32
_LEAST_LOOSE_WIDTH = 32
# A batch of so few rows is cheap at any width, so it gets a width that fits nearly every word.
_FEW_ROWS = 4


@dataclasses.dataclass(frozen=True)
class Selection:
    """The indices of the examples in one batch, and the rows and widths to pad the batch to."""

    indices: np.ndarray
    rows: int
    widths: tuple[int, ...]

    @functools.cached_property
    def slots(self) -> np.ndarray:
        """The indices, padded with -1 to the number of rows."""
        return np.append(self.indices, np.full(self.rows - len(self.indices), -1))


def prediction_batches(
    lengths: np.ndarray, batch_size: int, among: np.ndarray | None = None
) -> list[Selection]:
    """Splits sequences into batches, shortest first, in shapes that recur from call to call.

    Args:
        among: the indices of the sequences to include, if not all. The number of rows and the
            rounding of widths still depend on all of them.
    """
    order = np.arange(len(lengths)) if among is None else among
    order = order[np.argsort(lengths[order], kind="stable")]
    rows = min(batch_size, 4 ** (((len(lengths) - 1).bit_length() + 1) // 2))
    least = _LEAST_LOOSE_WIDTH * (2 if rows <= _FEW_ROWS else 1)
    tight = len(lengths) >= _MANY_BATCHES * batch_size
    batches = []
    for start in range(0, len(order), batch_size):
        indices = order[start : start + batch_size]
        longest = int(lengths[indices[-1]])
        width = _round_up(longest, 4) if tight else _round_up(max(longest, least), 1)
        batches.append(Selection(indices, rows, (width,)))
    return batches


def _round_up(length: int, stops_per_doubling: int) -> int:
    """Rounds a length up to a multiple of 4, allowing only so many widths per power of two."""
    spacing = max(4, 2 ** (length.bit_length() - 1) // stops_per_doubling)
    return -(-length // spacing) * spacing


def length_buckets(lengths: np.ndarray, steps: int) -> list[np.ndarray]:
    """Splits examples into buckets by length, while the padding saved repays a compilation.

    Args:
        lengths: [examples, sides], such as a source and a target length for each example.
        steps: the length of the training run.
    """
    worthwhile = max(_LEAST_SAVING, _STEPS_PER_COMPILATION / steps)
    buckets = [np.arange(len(lengths))]

    def cost(bucket: np.ndarray) -> int:
        return len(bucket) * int(lengths[bucket].max(axis=0).sum())

    while True:
        splits = [
            (index, bucket[side <= cut], bucket[side > cut])
            for index, bucket in enumerate(buckets)
            for side in lengths[bucket].T
            for cut in np.unique(side)[:-1]
        ]
        savings = [cost(buckets[index]) - cost(low) - cost(high) for index, low, high in splits]
        if max(savings, default=0) <= min(worthwhile, 0.5) * sum(map(cost, buckets)):
            return buckets
        index, low, high = splits[int(np.argmax(savings))]
        buckets[index : index + 1] = [low, high]


class TrainingOrder:
    """Chooses the examples that a member sees at a step, as a function of (seed, member, step).

    Each epoch shows every example once. Members share the order of the buckets, since `vmap`
    needs one shape at a time, and each draws its own examples from them.
    """

    def __init__(self, lengths: np.ndarray, batch_size: int, steps: int, seed: int) -> None:
        self._batch_size, self._seed = batch_size, seed
        self._buckets = length_buckets(lengths, steps)
        self.widths = [tuple(lengths[bucket].max(axis=0).tolist()) for bucket in self._buckets]
        self._cached_epoch = functools.lru_cache(maxsize=64)(self._epoch)
        self.steps_per_epoch = sum(-(-len(bucket) // batch_size) for bucket in self._buckets)

    def select(self, member: int, step: int) -> Selection:
        epoch, position = divmod(step, self.steps_per_epoch)
        return self._cached_epoch(member, epoch)[position]

    def _epoch(self, member: int, epoch: int) -> list[Selection]:
        shared = np.random.default_rng([self._seed, epoch])
        own = np.random.default_rng([self._seed, epoch, member + 1])
        size = self._batch_size
        batches = []
        for bucket, widths in zip(self._buckets, self.widths, strict=True):
            shuffled = own.permutation(bucket)
            for start in range(0, len(shuffled), size):
                batches.append(Selection(shuffled[start : start + size], size, widths))
        return [batches[index] for index in shared.permutation(len(batches))]
