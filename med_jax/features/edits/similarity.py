"""Finds the words in a list that are spelled similarly to a given word."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from med_jax.core.arrays.ragged import Ragged

_GRAM_LENGTHS = (3, 4)
# An n-gram in more words than this hardly tells them apart, and would make every search slow.
_MOST_WORDS_PER_GRAM = 600
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


class SimilarWords:
    """An index of words, searched by the cosine similarity of their IDF-weighted letter n-grams."""

    def __init__(self, words: Sequence[str]) -> None:
        owners, grams = _grams(words)
        self._grams, columns, counts = np.unique(grams, return_inverse=True, return_counts=True)
        # The last column stands for any n-gram that no word of the list has.
        self._rarity = np.log1p(len(words) / np.append(counts, 1)).astype(np.float32)
        self._is_informative = np.append(counts <= _MOST_WORDS_PER_GRAM, False)
        self._words_by_gram = self._unit_vectors(owners, columns, len(words)).T.tocsr()

    def find(self, words: Sequence[str], least: float) -> tuple[np.ndarray, ...]:
        """Finds all pairs of a given word and an indexed word with a similarity of `least` or more.

        Returns parallel arrays: index in `words`, index in the indexed list, and similarity.
        """
        owners, grams = _grams(words)
        columns = np.searchsorted(self._grams, grams)
        columns[self._grams.take(columns, mode="clip") != grams] = len(self._grams)
        found = self._unit_vectors(owners, columns, len(words)) @ self._words_by_gram
        close = np.flatnonzero(found.data >= least)
        rows = np.searchsorted(found.indptr, close, side="right") - 1
        return rows, found.indices[close], found.data[close]

    def _unit_vectors(
        self, owners: np.ndarray, columns: np.ndarray, count: int
    ) -> sparse.csr_array:
        """Returns each word's normalised n-gram vector, with very common n-grams then dropped."""
        weights = self._rarity[columns]
        weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
        used = self._is_informative[columns]
        entries = weights[used], (owners[used], columns[used])
        return sparse.csr_array(entries, shape=(count, len(self._grams)))


def _grams(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Returns each n-gram's word index and hash. The two edges of a word count as letters."""
    text = Ragged.of_text([f"\n{word}\n" for word in words])
    points = hashes = text.values.astype(np.uint64)
    owners, grams = [], []
    for length in range(2, max(_GRAM_LENGTHS) + 1):
        hashes = hashes[:-1] * _HASH_BASE + points[length - 1 :]
        if length in _GRAM_LENGTHS:
            inside = np.flatnonzero(text.owners[: len(hashes)] == text.owners[length - 1 :])
            owners.append(text.owners[inside])
            grams.append(hashes[inside])
    return np.concatenate(owners), np.concatenate(grams)
