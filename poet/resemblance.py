"""Estimates from their spelling how likely two words are to inflect alike."""

import collections
import itertools
from collections.abc import Iterable, Sequence

import numpy as np

# Terms of a log-weight, fitted once on the dev sets of CoNLL-SIGMORPHON 2017.
_FIRST_LETTERS, _PER_FIRST_LETTER = 4, 0.45
_LAST_LETTERS, _PER_LAST_LETTER = 5, 0.7
_SAME_LAST_VOWEL = 1.45
_WEIGHTS = np.array(
    [_PER_FIRST_LETTER] * _FIRST_LETTERS + [_PER_LAST_LETTER] * _LAST_LETTERS + [_SAME_LAST_VOWEL]
)


def find_vowels(words: Iterable[str]) -> set[str]:
    """Finds the vowels by Sukhotin's algorithm, which assumes they alternate with consonants."""
    text = " ".join(words)
    neighbours: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for (left, right), count in collections.Counter(itertools.pairwise(text)).items():
        if left != right and " " not in (left, right):
            neighbours[left][right] += count
            neighbours[right][left] += count
    # For each letter not yet chosen: its contacts with other such letters, less those with vowels.
    balance = {letter: counts.total() for letter, counts in sorted(neighbours.items())}
    vowels = set()
    while balance and balance[vowel := max(balance, key=balance.__getitem__)] > 0:
        vowels.add(vowel)
        del balance[vowel]
        for letter in neighbours[vowel].keys() & balance.keys():
            balance[letter] -= 2 * neighbours[vowel][letter]
    return vowels


class Resemblance:
    """Compares a word with training words by its beginning, its last letters and its last vowel."""

    def __init__(self, words: Sequence[str], vowels: set[str]) -> None:
        self._vowels = vowels
        self._traits = np.array([self._traits_of(word) for word in words], np.int64)

    def log_weights(self, word: str, among: np.ndarray) -> np.ndarray:
        """Returns a log-weight for each training word in `among`: 0 at best, for `word` itself."""
        return (self._traits[among] != np.array(self._traits_of(word))) @ -_WEIGHTS

    def _traits_of(self, word: str) -> list[int]:
        """Returns hashes of the word's prefixes, last letters and last vowel, as in `_WEIGHTS`."""
        backwards = word[::-1]
        vowel = next((letter for letter in backwards if letter in self._vowels), "")
        return [
            *(hash(word[: length + 1]) for length in range(_FIRST_LETTERS)),
            *(hash(backwards[place : place + 1]) for place in range(_LAST_LETTERS)),
            hash(vowel),
        ]
