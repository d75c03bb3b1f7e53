"""The tagger's training batches: windows from anywhere on the rings of gold and projected text.

So a batch has no padding, however long the sentences are.

Axes: T position, B row, F kind of feature.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from debias.loss import Batch
from debias.streams import GAP
from debias.training_set import NO_TAG, Tables, TrainingSet
from med_jax.core.feed import Draw, Feed

# For a word that gold knows well, a projected tag loses this share of its weight.
_LEXICON_PRIORITY = 0.8


class _Choices(NamedTuple):
    """Gold rows come first. A stage on gold alone leaves the rest unused."""

    starts: Any  # [B]: each window's place on its ring
    hidden: Any  # [T, B, F]: the features that are read as unknown


class WindowFeed(Feed):
    """A shape is a number of projected rows."""

    row_axis = 1

    def __init__(self, data: TrainingSet) -> None:
        config = self._config = data.config
        self._features, self.tables = data.features, data.tables
        self._gold_size = len(data.tables.gold_words)
        self._projected_size = len(data.tables.projected_words)
        gold_rows = config.gold_batch_size if self._projected_size else config.batch_size
        self._gold_rows = gold_rows if self._gold_size else 0
        self.shapes = [config.batch_size if self._projected_size else 0]
        if self._gold_size and self._projected_size and config.gold_stage:
            self.shapes.append(0)

    def draw(self, member: int, step: int) -> Draw:
        config = self._config
        assert config.steps is not None
        rng = np.random.default_rng([config.seed, member, step])
        shape = len(self.shapes) - 1 if step < config.gold_stage * config.steps else 0
        gold = rng.integers(max(1, self._gold_size), size=self._gold_rows)
        projected = rng.integers(max(1, self._projected_size), size=self.shapes[shape])
        starts = np.append(gold, projected)
        hidden = self._features.to_hide((config.window, len(starts)), config.word_dropout, rng)
        if spare := self.shapes[0] - len(projected):
            starts, hidden = (
                np.pad(starts, (0, spare)),
                np.pad(hidden, [(0, 0), (0, spare), (0, 0)]),
            )
        return Draw(shape, _Choices(starts, hidden))

    def assemble(self, tables: Tables, choices: _Choices, shape: int) -> Batch:
        config, row_count = self._config, self._gold_rows + shape
        places = choices.starts[None, :row_count] + np.arange(config.window)[:, None]
        gold = places[:, : self._gold_rows] % max(1, self._gold_size)
        projected = places[:, self._gold_rows :] % max(1, self._projected_size)
        projected_words = tables.projected_words[projected]
        words = jnp.hstack([tables.gold_words[gold], projected_words])

        tag_ids = tables.projected_tags[projected]
        labels = jax.nn.one_hot(tag_ids, tables.soft_labels.shape[1])
        if config.soft_labels:
            unaligned = (tag_ids == NO_TAG) & (projected_words != GAP)
            soft = tables.soft_labels[tables.sentence_of[projected]]
            labels = jnp.where(unaligned[..., None], soft, labels)
        in_gold = tables.lexicon[tables.entry_of[projected_words]]
        trust = 1 - 1 / (in_gold.sum(axis=-1) + 1)
        if config.lexicon_weight:
            labels *= 1 - _LEXICON_PRIORITY * trust[..., None]
        pooled = config.method == "union" and config.pooled_union and shape
        unknown = np.arange(self._features.kinds, dtype=np.int32)[None, None]
        return Batch(
            features=jnp.where(choices.hidden[:, :row_count], unknown, tables.features[words]),
            is_word=words != GAP,
            classes=tables.classes[words],
            gold=jax.nn.one_hot(tables.gold_tags[gold], tables.lexicon.shape[1]),
            gold_weight=jnp.float32(self._gold_size / self._projected_size if pooled else 1),
            projected=labels,
            allowed=jnp.sign(in_gold),
            trust=trust,
        )
