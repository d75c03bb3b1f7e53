"""The streams of text that a tagger trains on. Each is a ring of word ids with its own labels.

A stream is a tuple of arrays, with a gap after each sentence, so that it can be put on a device.

Axes: T position, B row, G gold tag, P projected tag.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from debias.config import Config
from debias.data.corpus import Sentence
from debias.data.projection import ProjectedSentence
from debias.features.word_ids import GAP, WordIds, with_gaps
from debias.network.loss import GoldTargets, ProjectedTargets
from med_jax.core.arrays.vocabulary import Vocabulary

NO_TAG = -1
# For a word that gold knows well, a projected tag loses this share of its weight.
_LEXICON_PRIORITY = 0.8


class Lexicon(NamedTuple):
    """The tags that gold text gives each word."""

    entry_of: Any  # [words]: one entry for all spellings of a word, capitalised or not
    counts: Any  # [entries, G]


class GoldStream(NamedTuple):
    words: Any  # [tokens]
    tags: Any  # [tokens]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], tagset: Sequence[str], word_ids: WordIds) -> Self:
        return cls(*_encode(sentences, tagset, word_ids))

    @property
    def content(self) -> tuple[np.ndarray, ...]:
        """The arrays by which a resumed run knows that it has the same data."""
        return self.words, self.tags

    def rows(self, config: Config, *, is_alone: bool) -> int:
        """How many rows of a batch are from this stream."""
        return config.batch_size if is_alone else config.gold_batch_size

    def targets(
        self, places: Array, lexicon: Lexicon, config: Config, other_tokens: int
    ) -> GoldTargets:
        """The targets at `places` [T, B]. The batch's other streams have `other_tokens` in all."""
        is_pooled = config.method == "union" and config.pooled_union and other_tokens
        weight = len(self.words) / other_tokens if is_pooled else 1
        return GoldTargets(
            jax.nn.one_hot(self.tags[places], lexicon.counts.shape[1]), jnp.float32(weight)
        )


class ProjectedStream(NamedTuple):
    words: Any  # [tokens]
    tags: Any  # [tokens]
    sentence_of: Any  # [tokens]
    soft_labels: Any  # [sentences, P]

    @classmethod
    def of(
        cls, sentences: Sequence[ProjectedSentence], tagset: Sequence[str], word_ids: WordIds
    ) -> Self:
        lengths = [len(sentence.words) + 1 for sentence in sentences]
        seen = [[s.source_counts.get(tag, 0) for tag in tagset] for s in sentences]
        frequencies = np.array(seen, np.float32).reshape(len(sentences), len(tagset))
        return cls(
            *_encode(sentences, tagset, word_ids),
            sentence_of=np.repeat(np.arange(len(sentences), dtype=np.int32), lengths),
            soft_labels=frequencies / frequencies.sum(axis=1, keepdims=True),
        )

    @property
    def content(self) -> tuple[np.ndarray, ...]:
        return self.words, self.tags, self.soft_labels

    def rows(self, config: Config, *, is_alone: bool) -> int:
        return config.batch_size

    def targets(
        self, places: Array, lexicon: Lexicon, config: Config, other_tokens: int
    ) -> ProjectedTargets:
        words, tags = self.words[places], self.tags[places]
        labels = jax.nn.one_hot(tags, self.soft_labels.shape[1])
        if config.soft_labels:
            unaligned = (tags == NO_TAG) & (words != GAP)
            labels = jnp.where(
                unaligned[..., None], self.soft_labels[self.sentence_of[places]], labels
            )
        in_gold = lexicon.counts[lexicon.entry_of[words]]
        trust = 1 - 1 / (in_gold.sum(axis=-1) + 1)
        if config.lexicon_weight:
            labels *= 1 - _LEXICON_PRIORITY * trust[..., None]
        return ProjectedTargets(labels, jnp.sign(in_gold), trust)


Stream = GoldStream | ProjectedStream


def _encode(
    sentences: Sequence[Sentence | ProjectedSentence], tagset: Sequence[str], word_ids: WordIds
) -> tuple[np.ndarray, np.ndarray]:
    tags = Vocabulary[str | None](tagset).encode(with_gaps(s.tags for s in sentences), NO_TAG)
    return word_ids.extend(with_gaps(s.words for s in sentences)), tags
