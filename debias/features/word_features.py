"""The features of a word: itself, its shape, prefixes and suffixes. Their embeddings are summed."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
import regex

from debias.data.tokenizer import standardize
from med_jax.core.arrays.vocabulary import Vocabulary

_PREFIXES, _SUFFIXES = (1, 2, 3, 4), (1, 2, 3, 4, 5)
_MOST_PER_KIND = 50_000
_WORD, _SHAPE, _LAST_TWO_LETTERS = 0, 1, 2 + len(_PREFIXES) + _SUFFIXES.index(2)
_WORD_CLASSES, _ENDING_CLASSES = 150, 104
# The word classes are: common words, common endings, any other word, and the gap after a sentence.
CLASS_COUNT = _WORD_CLASSES + _ENDING_CLASSES + 2
_LETTER_KINDS = (regex.compile(r"\p{Lu}"), "A"), (regex.compile(r"[\p{L}\p{M}]"), "a")


@functools.cache
def _character_class(character: str) -> str:
    if character.isdigit():
        return "0"
    return next((name for pattern, name in _LETTER_KINDS if pattern.match(character)), character)


def word_shape(word: str) -> str:
    """Returns a word's character classes, without repeats: "McDonald's" gives "AaAa'a"."""
    if word.isalpha() and word[1:].islower():
        return "Aa" if word[0].isupper() else "a"
    return "".join(kind for kind, _ in itertools.groupby(map(_character_class, word)))[:8]


def _values(words: Iterable[str], subwords: bool) -> list[list[str]]:
    """Returns, for each kind of feature, its value for each word."""
    standard = list(map(standardize, words))
    if not subwords:
        return [standard]
    lower = list(map(str.lower, standard))
    return [
        lower,
        list(map(word_shape, standard)),
        *([word[:length] for word in lower] for length in _PREFIXES),
        *([word[-length:] for word in lower] for length in _SUFFIXES),
    ]


@dataclasses.dataclass(frozen=True)
class Features:
    """The vocabulary of word features.

    Attributes:
        known: for each kind of feature, its known values, commonest first. Id k stands for any
            unknown value of kind k.
    """

    known: list[list[str]]

    @classmethod
    def from_counts(
        cls, gold: Mapping[str, int], projected: Mapping[str, int], subwords: bool, least_count: int
    ) -> Self:
        """Keeps all features of gold words, and those seen `least_count` times in the others."""
        weights = collections.Counter(projected)
        weights.update({word: least_count * count for word, count in gold.items()})
        known = []
        for values in _values(weights, subwords):
            counts: collections.Counter[str] = collections.Counter()
            for value, weight in zip(values, weights.values(), strict=True):
                counts[value] += weight
            known.append([v for v, n in counts.most_common(_MOST_PER_KIND) if n >= least_count])
        return cls(known)

    @property
    def kinds(self) -> int:
        return len(self.known)

    @property
    def count(self) -> int:
        """The number of feature ids, including those for unknown values."""
        return self.vocabulary.next_id

    def encode(self, words: Sequence[str]) -> np.ndarray:
        """Returns the feature ids [words, kinds] of these words."""
        columns = [
            self.vocabulary.encode(zip(itertools.repeat(kind), values), unknown=kind)
            for kind, values in enumerate(_values(words, self.kinds > 1))
        ]
        return np.stack(columns, axis=1)

    def to_hide(self, shape: Sequence[int], rate: float, rng: np.random.Generator) -> np.ndarray:
        """Draws a dropout mask [*shape, kinds]: true at this rate, but never for a word's shape."""
        dropped = rng.random((*shape, self.kinds), np.float32) < rate
        return dropped & (np.arange(self.kinds) != _SHAPE)

    def classes(self, ids: np.ndarray) -> np.ndarray:
        """Maps feature ids [words, kinds] to word classes [words], for predicting neighbours.

        A few classes are much cheaper to predict than words. The last one is reserved for the gap.
        """

        def ranks(kind: int, count: int, otherwise: np.ndarray | int, first: int) -> np.ndarray:
            rank = ids[:, kind] - self.kinds - sum(map(len, self.known[:kind]))
            return np.where((rank >= 0) & (rank < count), first + rank, otherwise)

        rest: np.ndarray | int = CLASS_COUNT - 2
        if self.kinds > 1:
            rest = ranks(_LAST_TWO_LETTERS, _ENDING_CLASSES, rest, _WORD_CLASSES)
        return ranks(_WORD, _WORD_CLASSES, rest, 0).astype(np.int32)

    @functools.cached_property
    def vocabulary(self) -> Vocabulary[tuple[int, str]]:
        """The id of each (kind, value)."""
        features = ((kind, value) for kind, values in enumerate(self.known) for value in values)
        return Vocabulary(features, first_id=self.kinds)
