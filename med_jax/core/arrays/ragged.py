"""Ragged arrays: many sequences in one flat array, so that a long one does not widen the rest."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np


class Packed(NamedTuple):
    """A `Ragged` as a pytree of NumPy or JAX arrays, which can be passed into `jit`."""

    values: Any
    starts: Any
    lengths: Any

    def padded(self, indices: Any, width: int) -> Any:
        """Returns the chosen sequences as [*indices.shape, width], truncated or padded with zeros.

        The index -1 gives a row of zeros.
        """
        if not len(self.values):
            return np.zeros((*indices.shape, width), self.values.dtype)
        places = np.arange(width).reshape((1,) * indices.ndim + (width,))
        is_real = (places < self.lengths[indices][..., None]) & (indices >= 0)[..., None]
        values = self.values.take(self.starts[indices][..., None] + places, mode="clip")
        return values * is_real.astype(values.dtype)


@dataclasses.dataclass(frozen=True)
class Ragged:
    """Sequences of different lengths, stored end to end."""

    values: np.ndarray  # [sum of the lengths]
    lengths: np.ndarray  # [sequences]

    @classmethod
    def of(cls, sequences: Sequence[Sequence[int]]) -> Self:
        values = np.fromiter(itertools.chain.from_iterable(sequences), np.int32)
        return cls(values, np.fromiter(map(len, sequences), int))

    @classmethod
    def of_text(cls, words: Sequence[str]) -> Self:
        """Returns each word as a sequence of Unicode code points."""
        values = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.int32)
        return cls(values, np.fromiter(map(len, words), int))

    @classmethod
    def grouping(cls, owners: np.ndarray, count: int) -> Self:
        """Groups indices by value: sequence i, of at least `count`, lists where `owners == i`."""
        return cls(np.argsort(owners, kind="stable"), np.bincount(owners, minlength=count))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Concatenates the sequences of several ragged arrays."""
        values, lengths = zip(*((part.values, part.lengths) for part in parts), strict=True)
        return cls(np.concatenate(values), np.concatenate(lengths))

    def __len__(self) -> int:
        return len(self.lengths)

    @functools.cached_property
    def longest(self) -> int:
        return int(self.lengths.max(initial=0))

    @functools.cached_property
    def starts(self) -> np.ndarray:
        """The offset in `values` at which each sequence starts."""
        return np.cumsum(self.lengths) - self.lengths

    @functools.cached_property
    def owners(self) -> np.ndarray:
        """For each value, the index of the sequence that it belongs to."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def places(self, indices: np.ndarray) -> np.ndarray:
        """Returns the offsets in `values` of the chosen sequences, one sequence after another."""
        lengths = self.lengths[indices]
        shifts = self.starts[indices] - (np.cumsum(lengths) - lengths)
        return np.arange(lengths.sum()) + np.repeat(shifts, lengths)

    def take(self, indices: np.ndarray) -> Self:
        """Returns the sequences at these indices."""
        return type(self)(self.values[self.places(indices)], self.lengths[indices])

    def holding(self, values: np.ndarray) -> Self:
        """Returns sequences of the same lengths with other values."""
        return type(self)(values, self.lengths)

    def after(self, first: int) -> Self:
        """Returns the sequences with `first` put in front of each."""
        return type(self)(np.insert(self.values, self.starts, first), self.lengths + 1)

    def mirrored(self) -> Self:
        """Reverses each sequence except for its last value, which stays last."""
        last = (self.starts + self.lengths - 1)[self.owners]
        places = np.arange(len(self.values))
        mirror = self.starts[self.owners] + last - 1 - places
        return self.holding(self.values[np.where(places == last, places, mirror)])

    @property
    def packed(self) -> Packed:
        return Packed(self.values, self.starts, self.lengths)

    def padded(self, indices: np.ndarray, width: int) -> np.ndarray:
        """Returns the chosen sequences as a rectangular array; see `Packed.padded`."""
        return self.packed.padded(indices, width)
