"""Sentences as one array of word ids, with a gap after each."""

import collections
import itertools
from collections.abc import Iterable, Sequence

import numpy as np

GAP = 0


class WordIds:
    """Numbers words as they come."""

    def __init__(self) -> None:
        self._ids: dict[str | None, int] = collections.defaultdict(itertools.count(1).__next__)
        self._ids[None] = GAP

    @property
    def words(self) -> list[str]:
        """The word of each id; the gap's is empty."""
        return [word or "" for word in self._ids]

    def stream(self, sentences: Iterable[Sequence[str | None]]) -> np.ndarray:
        return np.fromiter(map(self._ids.__getitem__, with_gaps(sentences)), np.int32)


def with_gaps(sentences: Iterable[Sequence[str | None]]) -> Iterable[str | None]:
    return itertools.chain.from_iterable((*sentence, None) for sentence in sentences)
