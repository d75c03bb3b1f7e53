"""Tags carried over word links (Fang & Cohn 2016)."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from debias.data.tokenizer import Tokenizer
from med_jax.core.io.paths import PathLike


class ProjectedSentence(NamedTuple):
    """A word whose tag is None has a soft label: the source sentence's tag frequencies."""

    words: list[str]
    tags: list[str | None]
    source_counts: dict[str, int]
    quality: float  # the share of both sides' words that have a link


@dataclasses.dataclass(frozen=True)
class ProjectedText:
    """Projected sentences.

    Attributes:
        origin: a fingerprint of the inputs, for resuming `debias run`.
        sources: the files that the words are from. What is made of them is no more readable.
    """

    sentences: list[ProjectedSentence]
    origin: str = ""
    sources: tuple[PathLike, ...] = dataclasses.field(default=(), compare=False)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        sentences = [sentence for part in parts for sentence in part.sentences]
        return cls(sentences, sources=tuple(path for part in parts for path in part.sources))

    @property
    def tagset(self) -> set[str]:
        return set().union(*(sentence.source_counts for sentence in self.sentences))

    def best(self, share: float) -> Self:
        """This share of the sentences, those best aligned, in their own order."""
        ranked = sorted(range(len(self.sentences)), key=lambda n: -self.sentences[n].quality)
        kept = sorted(ranked[: max(1, round(share * len(ranked)))])
        return dataclasses.replace(self, sentences=[self.sentences[n] for n in kept])

    def renamed(self, rename: Callable[[str], str]) -> Self:
        rename = functools.cache(rename)

        def convert(sentence: ProjectedSentence) -> ProjectedSentence:
            counts: collections.Counter[str] = collections.Counter()
            for tag, count in sentence.source_counts.items():
                counts[rename(tag)] += count
            tags = [tag and rename(tag) for tag in sentence.tags]
            return sentence._replace(tags=tags, source_counts=dict(counts))

        return dataclasses.replace(self, sentences=list(map(convert, self.sentences)))

    def split_like(self, tokenizer: Tokenizer) -> Self:
        """Splits the words that `tokenizer` would. The parts have no link, so no tag."""

        def convert(sentence: ProjectedSentence) -> ProjectedSentence:
            splits = list(map(tokenizer.split, sentence.words))
            if all(len(parts) == 1 for parts in splits):
                return sentence
            tags = [
                tag if len(parts) == 1 else None
                for tag, parts in zip(sentence.tags, splits, strict=True)
                for _ in parts
            ]
            return sentence._replace(words=list(itertools.chain(*splits)), tags=tags)

        return dataclasses.replace(self, sentences=list(map(convert, self.sentences)))
