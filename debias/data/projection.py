"""Text whose tags were projected: copied from its translation by word links (Fang & Cohn 2016)."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from debias.data.tokenizer import Tokenizer
from med_jax.core.io.paths import PathLike


class ProjectedSentence(NamedTuple):
    """A target sentence, with tags projected from its source sentence.

    Attributes:
        tags: each word's tag, or None if it got none. Training can give such a word a soft label:
            the tag frequencies of the source sentence.
        source_counts: how often each tag occurs in the source sentence.
        quality: the share of both sentences' words that have a link.
    """

    words: list[str]
    tags: list[str | None]
    source_counts: dict[str, int]
    quality: float


@dataclasses.dataclass(frozen=True)
class ProjectedText:
    """A list of projected sentences, and where they came from.

    Attributes:
        origin: a fingerprint of the inputs, for resuming `debias run`.
        sources: the files that the words are from. Files derived from this text get read
            permissions no wider than theirs.
    """

    sentences: list[ProjectedSentence]
    origin: str = ""
    sources: tuple[PathLike, ...] = dataclasses.field(default=(), compare=False)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Concatenates projections.

        Args:
            parts: the projections.

        Returns:
            One projection with all their sentences, and no `origin`.

        Example:
            >>> from debias import Projection
            >>> projection = Projection.read("runs/tagger/projected.jsonl")
            >>> len(Projection.joined([projection, projection]).sentences)
            600
        """
        sentences = [sentence for part in parts for sentence in part.sentences]
        return cls(sentences, sources=tuple(path for part in parts for path in part.sources))

    @property
    def tagset(self) -> set[str]:
        """The tags that occur in the source sentences."""
        return set().union(*(sentence.source_counts for sentence in self.sentences))

    def best(self, share: float) -> Self:
        """Keeps the best-aligned sentences.

        Args:
            share: the share of the sentences to keep. At least one is kept.

        Returns:
            A projection of those with the highest `quality`, in their original order.

        Example:
            >>> from debias import Projection
            >>> projection = Projection.read("runs/tagger/projected.jsonl")
            >>> len(projection.best(0.1).sentences)
            30
        """
        ranked = sorted(range(len(self.sentences)), key=lambda n: -self.sentences[n].quality)
        kept = sorted(ranked[: max(1, round(share * len(ranked)))])
        return dataclasses.replace(self, sentences=[self.sentences[n] for n in kept])

    def renamed(self, rename: Callable[[str], str]) -> Self:
        """Renames the tags.

        Args:
            rename: gives each tag's new name. It can be a `TagMap`.

        Returns:
            A projection with the new tags.

        Example:
            >>> from debias import Projection
            >>> projection = Projection.read("runs/tagger/projected.jsonl")
            >>> "noun" in projection.renamed(str.lower).tagset
            True
        """
        rename = functools.cache(rename)

        def convert(sentence: ProjectedSentence) -> ProjectedSentence:
            counts: collections.Counter[str] = collections.Counter()
            for tag, count in sentence.source_counts.items():
                counts[rename(tag)] += count
            tags = [tag and rename(tag) for tag in sentence.tags]
            return sentence._replace(tags=tags, source_counts=dict(counts))

        return dataclasses.replace(self, sentences=list(map(convert, self.sentences)))

    def split_like(self, tokenizer: Tokenizer) -> Self:
        """Splits words further, to match the conventions of another text.

        Args:
            tokenizer: the conventions to follow.

        Returns:
            A projection in which the parts of a split word have no tag, as they have no link.

        Example:
            >>> from debias import ProjectedSentence, Projection, Tokenizer
            >>> projection = Projection([ProjectedSentence(["l'eau"], ["NOUN"], {"NOUN": 1}, 1.0)])
            >>> projection.split_like(Tokenizer()).sentences[0].words
            ["l'", 'eau']
        """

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
