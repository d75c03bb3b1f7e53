"""Training MED: its loss, its batches and its score on dev, handed to the shared loop."""

import functools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from med_jax.config import PRESETS, Config
from med_jax.core import batching, loop
from med_jax.core.ensemble import Tree
from med_jax.core.errors import counted
from med_jax.core.files import PathLike
from med_jax.core.trainer import Task
from med_jax.description import Description
from med_jax.examples import Example
from med_jax.inflector import Inflector, build_model
from med_jax.model import Med, initial_weights
from med_jax.screening import screen
from med_jax.symbols import Symbols
from med_jax.tables import Table, read_table
from med_jax.tree_model import TreeModel

logger = logging.getLogger(__name__)


class Batch(NamedTuple):
    source: np.ndarray  # [B, S]
    target: np.ndarray  # [B, T + 1]: `START`, letters, `END`


def batch_loss(model: Med, weights: Tree, batch: Batch, key: jax.Array) -> jax.Array:
    """Cross-entropy, summed over letters and averaged over the batch's examples."""
    logits = model.apply(
        {"params": weights}, batch.source, batch.target[:, :-1], rngs={"dropout": key}
    )
    wanted = batch.target[:, 1:].T
    labels = jax.nn.one_hot(wanted, model.target_symbols)
    labels = optax.smooth_labels(labels, model.config.label_smoothing)
    is_real = wanted != batching.PAD
    total = jnp.where(is_real, optax.softmax_cross_entropy(logits, labels), 0).sum()
    return total / is_real[0].sum(dtype=total.dtype)


def build_task(
    description: Description, examples: Sequence[Example], dev: Sequence[Example] = ()
) -> Task:
    config, symbols, model = description.config, description.symbols, build_model(description)
    assert config.steps is not None
    sides = (
        [symbols.encode_source(example.query)[0] for example in examples],
        [symbols.encode_target(example.form) for example in examples],
    )
    lengths = np.array([list(map(len, side)) for side in sides]).T
    order = batching.TrainingOrder(lengths, config.batch_size, config.steps, config.seed)

    def batch(member: int, step: int) -> Batch:
        chosen = order.select(member, step)
        return Batch(
            *(
                batching.pad([side[index] for index in chosen.indices], chosen.rows, width)
                for side, width in zip(sides, chosen.widths, strict=True)
            )
        )

    def evaluate(weights: Tree) -> dict[str, float]:
        return {"dev_accuracy": Inflector(description, weights).score(dev).accuracy}

    return Task(
        settings=config,
        initialize=functools.partial(initial_weights, model),
        loss=functools.partial(batch_loss, model),
        batch=batch,
        evaluate=evaluate if dev else None,
    )


def train(
    data: Table | PathLike,
    model_dir: PathLike,
    config: Config = PRESETS["default"],
    *,
    dev: Table | PathLike | None = None,
    show_progress: bool = True,
) -> Inflector:
    """Trains an ensemble in `model_dir`, or resumes it there, and returns it.

    `dev` is scored as training goes on. It has no effect on the model.
    """
    table = _as_table(data)
    examples = table.examples()
    dev_examples = _as_table(dev).examples() if dev else []
    symbols = Symbols.from_examples(examples)
    _check_dev(dev_examples, examples, symbols)
    description = Description(config.sized_for(len(examples)), symbols, table.layout)
    logger.info("Read %s as %s.", counted(len(examples), "example"), ",".join(table.layout))
    task = build_task(description, examples, dev_examples)
    extras = TreeModel.from_examples(examples, symbols).to_store()
    stored = description.to_store(examples)
    loop.train(task, Path(model_dir), stored, extras, show_progress=show_progress)
    return Inflector.load(model_dir)


def _as_table(data: Table | PathLike) -> Table:
    return data if isinstance(data, Table) else read_table(data)


def _check_dev(dev: Sequence[Example], examples: Sequence[Example], symbols: Symbols) -> None:
    screen([example.query for example in dev], symbols)
    trained = {example.query for example in examples}
    if overlap := sum(example.query in trained for example in dev):
        logger.warning(
            "Dev accuracy will be too high: the training data also has %s of %d.",
            *(counted(overlap, "dev row"), len(dev)),
        )
