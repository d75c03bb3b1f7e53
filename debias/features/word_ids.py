"""Encodes sentences as one array of word ids, with a separator (the gap) after each sentence."""

import itertools
from collections.abc import Iterable, Sequence

from med_jax.core.arrays.vocabulary import Vocabulary

GAP = 0


class WordIds(Vocabulary[str | None]):
    """Gives words ids in order of appearance. The gap after a sentence is the word None."""

    def __init__(self) -> None:
        super().__init__([None], GAP)

    @property
    def words(self) -> list[str]:
        """The word of each id; the gap's is empty."""
        return [word or "" for word in self.ids]


def with_gaps(sentences: Iterable[Sequence[str | None]]) -> Iterable[str | None]:
    """Chains the sentences together, with None after each."""
    return itertools.chain.from_iterable((*sentence, None) for sentence in sentences)
