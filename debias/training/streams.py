"""The streams of text that a tagger trains on: gold and projected, each with its own labels.

A stream is all its sentences as one array of word ids, with a gap after each. It is a tuple of
arrays, so that it can be put on a device.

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
# A projected tag loses up to this share of its weight if the word is common in the gold text.
_LEXICON_PRIORITY = 0.8


class Lexicon(NamedTuple):
    """How often each word has each tag in the gold text."""

    entry_of: Any  # [words]: one entry for all spellings of a word, capitalised or not
    counts: Any  # [entries, G]


class GoldStream(NamedTuple):
    """The gold text, as word ids and tag ids. A gap or an untagged word has `NO_TAG`."""

    words: Any  # [tokens]
    tags: Any  # [tokens]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], tagset: Sequence[str], word_ids: WordIds) -> Self:
        return cls(*_encode(sentences, tagset, word_ids))

    @property
    def content(self) -> tuple[np.ndarray, ...]:
        """The arrays to fingerprint, so that a resumed run can check that it has the same data."""
        return self.words, self.tags

    def rows(self, config: Config, *, is_alone: bool) -> int:
        """Returns how many rows of a batch come from this stream."""
        return config.batch_size if is_alone else config.gold_batch_size

    def targets(
        self, places: Array, lexicon: Lexicon, config: Config, other_tokens: int
    ) -> GoldTargets:
        """Returns the targets at `places` [T, B].

        `other_tokens` is the total length of the other streams that the batch draws from.
        """
        is_pooled = config.method == "union" and config.pooled_union and other_tokens
        weight = len(self.words) / other_tokens if is_pooled else 1
        labels = jax.nn.one_hot(self.tags[places], lexicon.counts.shape[1])
        return GoldTargets(labels, jnp.float32(weight))


class ProjectedStream(NamedTuple):
    """The projected text, with the same methods as `GoldStream`.

    A sentence's soft label is the tag frequencies of its source sentence.
    """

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
            soft = self.soft_labels[self.sentence_of[places]]
            labels = jnp.where(unaligned[..., None], soft, labels)
        in_gold = lexicon.counts[lexicon.entry_of[words]]
        trust = 1 - 1 / (in_gold.sum(axis=-1) + 1)
        if config.lexicon_weight:
            labels *= 1 - _LEXICON_PRIORITY * trust[..., None]
        return ProjectedTargets(labels, jnp.sign(in_gold), trust)


Stream = GoldStream | ProjectedStream


def _encode(
    sentences: Sequence[Sentence | ProjectedSentence], tagset: Sequence[str], word_ids: WordIds
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the word ids and tag ids of the sentences, adding new words to `word_ids`."""
    tags = Vocabulary[str | None](tagset).encode(with_gaps(s.tags for s in sentences), NO_TAG)
    return word_ids.extend(with_gaps(s.words for s in sentences)), tags
