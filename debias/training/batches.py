"""The tagger's training batches: windows of fixed length from the gold and projected streams.

A window starts anywhere and wraps around at the end of its stream, so a batch needs no padding,
however long the sentences are.

Axes: T position, B row, F kind of feature.
"""

import itertools
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np

from debias.features.word_ids import GAP
from debias.network.loss import Batch
from debias.training.streams import GoldStream
from debias.training.training_set import Tables, TrainingSet
from med_jax.core.training.feed import Draw, Feed


class _Choices(NamedTuple):
    """The random choices for one batch. In a stage on gold alone, the last rows are padding."""

    starts: Any  # [B]: where each window starts in its stream
    hidden: Any  # [T, B, F]: the features that are read as unknown


class WindowFeed(Feed):
    """Draws and assembles batches of windows. A batch's shape is its row count for each stream."""

    row_axis = 1

    def __init__(self, data: TrainingSet) -> None:
        config = self._config = data.config
        self._features, self.tables, streams = data.features, data.tables, data.tables.streams
        self._sizes = [len(stream.words) for stream in streams]
        is_alone = np.count_nonzero(self._sizes) == 1
        rows = tuple(s.rows(config, is_alone=is_alone) if len(s.words) else 0 for s in streams)
        gold_rows = tuple(n * isinstance(s, GoldStream) for s, n in zip(streams, rows, strict=True))
        self.shapes = [rows, gold_rows] if config.gold_stage and not is_alone else [rows]

    def draw(self, member: int, step: int) -> Draw:
        """Draws the windows and word dropout, which depend only on the seed, member and step."""
        config = self._config
        assert config.steps is not None
        rng = np.random.default_rng([config.seed, member, step])
        shape = len(self.shapes) - 1 if step < config.gold_stage * config.steps else 0
        streams = zip(self._sizes, self.shapes[shape], strict=True)
        starts = np.concatenate([rng.integers(size, size=rows) for size, rows in streams if rows])
        hidden = self._features.to_hide((config.window, len(starts)), config.word_dropout, rng)
        if spare := sum(self.shapes[0]) - len(starts):
            starts = np.pad(starts, (0, spare))
            hidden = np.pad(hidden, [(0, 0), (0, spare), (0, 0)])
        return Draw(shape, _Choices(starts, hidden))

    def assemble(self, tables: Tables, choices: _Choices, shape: tuple[int, ...]) -> Batch:
        """Looks up the features and targets of the chosen windows."""
        windows = choices.starts[None, :] + np.arange(self._config.window)[:, None]
        tokens, done, parts, targets = sum(itertools.compress(self._sizes, shape)), 0, [], []
        for stream, size, rows in zip(tables.streams, self._sizes, shape, strict=True):
            if rows:
                places, done = windows[:, done : done + rows] % size, done + rows
                parts.append(stream.words[places])
                targets.append(stream.targets(places, tables.lexicon, self._config, tokens - size))
        words = jnp.hstack(parts)
        unknown = np.arange(self._features.kinds, dtype=np.int32)[None, None]
        features = jnp.where(choices.hidden[:, :done], unknown, tables.features[words])
        return Batch(features, words != GAP, tables.classes[words], targets)
