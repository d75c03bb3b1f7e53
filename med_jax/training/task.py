"""Training MED: its batches, and what it measures of itself, handed to the shared loop."""

import dataclasses
import functools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from med_jax.config import PRESETS, Config
from med_jax.core.errors import counted, option
from med_jax.core.io import privacy
from med_jax.core.io.paths import PathLike, local_path
from med_jax.core.runtime import devices, hosts
from med_jax.core.runtime.member_axis import Tree
from med_jax.core.storage.folder import DESCRIPTION, read_description, settings_to_resume
from med_jax.core.training import loop
from med_jax.core.training.members import Task
from med_jax.data.examples import Example
from med_jax.data.linking import link_paradigms
from med_jax.data.shortfalls import warn_of_unknown_subtags
from med_jax.data.table import Table
from med_jax.data.tag_spelling import unify_case
from med_jax.data.validation import training_examples
from med_jax.formats.reading import read_table
from med_jax.inference.calibration import Calibration
from med_jax.inflector import Inflector
from med_jax.network.loss import batch_loss
from med_jax.network.model import initial_weights
from med_jax.saved_model import KIND, SavedModel
from med_jax.training import holdout
from med_jax.training.batches import InflectionFeed
from med_jax.training.calibrating import calibrate, fold_trials

logger = logging.getLogger(__name__)


def build_task(saved: SavedModel, folds: np.ndarray | None = None) -> Task:
    model = saved.scheme.network()
    initialize, loss = (functools.partial(part, model) for part in (initial_weights, batch_loss))
    return Task(saved.config, initialize, loss, lambda: InflectionFeed(saved, folds))


def train(
    data: Table | PathLike | Sequence[Table | PathLike],
    model_dir: PathLike,
    config: Config = PRESETS["default"],
    *,
    dev: Table | PathLike | None = None,
    show_progress: bool = True,
) -> Inflector:
    """Trains an ensemble in `model_dir`, or resumes it there, and returns it.

    Args:
        data: a table or its path, or a list of them.
        dev: never trained on, and chooses no answer: it calibrates the probabilities, and shows
            what accuracy to expect, also of a model that is already trained. Without it, words
            that are held out for a while do the same.
    """
    devices.claim_process()
    tables = list(map(_as_table, data if isinstance(data, list | tuple) else [data]))
    folder = local_path(model_dir)
    examples = unify_case(training_examples(tables))
    dev_examples = [] if dev is None else _as_table(dev).examples()
    config = settings_to_resume(folder, KIND, config)
    folds = holdout.assign_folds(link_paradigms(examples), config.ensemble_size, config.seed)
    if (dev_examples and not _has_held_out(folder)) or (folds == holdout.NO_FOLD).all():
        config = dataclasses.replace(config, hold_out=False)
    saved = SavedModel.of(examples, tables[0].layout, config)
    dev_examples = _new_rows(dev_examples, saved)
    layouts = dict.fromkeys(",".join(table.layout) for table in tables)
    logger.info("Read %s as %s.", counted(len(examples), "example"), " and ".join(layouts))

    def score_dev(weights: Tree) -> dict[str, float]:
        return {"dev_accuracy": Inflector(saved, weights).score(dev_examples).accuracy}

    def calibrate_on_dev(weights: Tree) -> None:
        calibrate([(Inflector(saved, weights), dev_examples)], from_dev=True).write(folder)

    def calibrate_on_folds(weights: Tree) -> None:
        trials = fold_trials(saved, weights, folds)
        held_share = sum(len(held) for _, held in trials) / len(trials) / len(examples)
        calibrate(trials, from_dev=False).with_more_data(1 / (1 - held_share)).write(folder)

    callbacks = {}
    if restart := saved.config.restart_step:
        callbacks[restart] = calibrate_on_folds
    if dev_examples and (steps := saved.config.steps):
        callbacks[steps] = calibrate_on_dev
    task = dataclasses.replace(
        build_task(saved, folds),
        evaluate=score_dev if dev_examples else None,
        callbacks=callbacks,
    )
    with privacy.derived_from(table.path for table in tables):
        weights = loop.train(task, folder, *saved.to_store(), show_progress=show_progress)
    inflector = Inflector(saved, weights, Calibration.read(folder))
    if hosts.is_first():
        advice = (
            "No words were held out. "
            f"To learn what accuracy to expect, give {option('dev')} new ones."
        )
        logger.info("%s", inflector.estimate or advice)
    return inflector


def _as_table(data: Any) -> Table:
    return data if isinstance(data, Table) else read_table(data)


def _has_held_out(folder: Path) -> bool:
    """Whether the folder has a run that began without dev, and so must keep its schedule."""
    return (folder / DESCRIPTION).exists() and read_description(folder, KIND).settings["hold_out"]


def _new_rows(dev: Sequence[Example], saved: SavedModel) -> list[Example]:
    warn_of_unknown_subtags([example.query for example in dev], saved.tagset)
    new, seen = saved.split_seen(dev)
    if seen:
        logger.warning(
            "The training data also has %s of %d, which will not be scored.",
            *(counted(len(seen), "dev row"), len(dev)),
        )
    return new
