"""Holds more items than fit in memory, to be read through several times."""

import contextlib
import itertools
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Generic, TypeVar

import numpy as np

Item = TypeVar("Item")


class Spool(Generic[Item]):
    """The first batch of items stays in memory, and later ones go to a private temporary file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._first, self._starts = file, list[Item](), list[int]()

    def extend(self, items: list[Item]) -> None:
        if not self._first:
            self._first = items
            return
        self._starts.append(self._file.seek(0, 2))
        pickle.dump(items, self._file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[Item]:
        return itertools.chain(
            self._first, itertools.chain.from_iterable(map(self._load, self._starts))
        )

    def _load(self, start: int) -> list[Item]:
        self._file.seek(start)
        return pickle.load(self._file)


@contextlib.contextmanager
def spool() -> Iterator[Spool]:
    with tempfile.TemporaryFile() as file:
        yield Spool(file)


def hashes(items: Iterable[object]) -> np.ndarray:
    """Eight bytes that stand for each item, so that millions can be compared."""
    return np.fromiter(map(hash, items), np.int64)


def count_distinct(values: np.ndarray) -> int:
    """Sorts `values` in place."""
    values.sort()
    return int(np.count_nonzero(values[1:] != values[:-1])) + bool(len(values))


def with_several_values(keys: np.ndarray, values: np.ndarray, most: int) -> set[int]:
    """Up to `most` of the keys that come with different values: those that come first."""
    order = np.argsort(keys, kind="stable")
    differs = (np.diff(keys[order]) == 0) & (np.diff(values[order]) != 0)
    distinct, first = np.unique(keys[np.sort(order[:-1][differs])], return_index=True)
    return set(distinct[np.argsort(first)[:most]].tolist())
