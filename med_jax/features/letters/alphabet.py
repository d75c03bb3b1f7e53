"""The alphabet of the letter scheme, and the substitution of known letters for unseen ones."""

import collections
import dataclasses
import functools
from collections.abc import Sequence
from typing import Self

import numpy as np

from med_jax.core.arrays.vocabulary import Vocabulary
from med_jax.core.pickling import PicklesFieldsOnly
from med_jax.data.examples import Example
from med_jax.data.spelling import Spelling
from med_jax.network.inputs import END

_FIRST_LETTER = END + 1


@dataclasses.dataclass(frozen=True)
class Letters(PicklesFieldsOnly):
    """The letters of a model's training data.

    Attributes:
        letters: the alphabet, most frequent letter first.
        stand_ins: the same letters in the order in which they are substituted for unseen ones,
            starting with those that inflection changes least.
        growth: the largest number of letters by which a training form is longer than its source.
    """

    letters: str
    stand_ins: str
    growth: int

    @classmethod
    def of(cls, examples: Sequence[Example], spelling: Spelling) -> Self:
        pairs = [(spelling.respell(query.source), form) for query, form in examples]
        counts = collections.Counter("".join(source + form for source, form in pairs))
        return cls(
            letters="".join(letter for letter, _ in counts.most_common()),
            stand_ins=_rank_stand_ins(pairs, counts),
            growth=max(0, *(len(form) - len(source) for source, form in pairs)),
        )

    @functools.cached_property
    def vocabulary(self) -> Vocabulary[str]:
        return Vocabulary(self.letters, _FIRST_LETTER)

    def encode(self, word: str) -> list[int]:
        return list(map(self.vocabulary.ids.__getitem__, word))

    def decode(self, ids: np.ndarray) -> np.ndarray:
        """Converts ids [..., L] to strings [...]. Only `END` and `PAD` may follow the letters."""
        code_points = np.ascontiguousarray(self._code_points[ids])
        return code_points.view(f"U{ids.shape[-1]}")[..., 0]

    def replace_unseen(self, word: str) -> tuple[str, dict[int, int]]:
        """Swaps each unseen letter for a known one that the network is likely just to copy.

        Returns:
            The new word, and a table for `str.translate` that swaps the letters back.
        """
        if self.vocabulary.ids.keys() >= set(word):
            return word, {}
        unseen = [letter for letter in dict.fromkeys(word) if letter not in self.vocabulary.ids]
        free = (letter for letter in self.stand_ins if letter not in word)
        swaps = {ord(letter): ord(stand_in) for letter, stand_in in zip(unseen, free, strict=False)}
        return word.translate(swaps), {stand_in: letter for letter, stand_in in swaps.items()}

    @functools.cached_property
    def _code_points(self) -> np.ndarray:
        return np.array([0] * _FIRST_LETTER + list(map(ord, self.letters)), np.uint32)


def _rank_stand_ins(pairs: Sequence[tuple[str, str]], counts: collections.Counter[str]) -> str:
    """Sorts the letters by how often inflection adds or removes them, relative to their count."""
    changed = collections.Counter(
        letter for source, form in pairs for letter in set(source) ^ set(form)
    )
    # The constant ranks a common letter that seldom changes above a rare one that never did.
    return "".join(sorted(counts, key=lambda letter: (changed[letter] + 5) / counts[letter]))
