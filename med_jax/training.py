"""Training MED: its batches, and what it measures of itself, handed to the shared loop."""

import dataclasses
import functools
import itertools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from med_jax import holdout
from med_jax.calibration import Calibration
from med_jax.config import PRESETS, Config
from med_jax.core import devices, hosts, loop, privacy
from med_jax.core.ensemble import Tree
from med_jax.core.errors import counted
from med_jax.core.folder import DESCRIPTION, read_description, settings_to_resume
from med_jax.core.paths import PathLike, local_path
from med_jax.core.trainer import Task
from med_jax.description import KIND, Description
from med_jax.evaluation import are_right
from med_jax.examples import Example
from med_jax.feed import InflectionFeed
from med_jax.inflector import Inflector
from med_jax.linking import link_paradigms
from med_jax.model import batch_loss, build_model, initial_weights
from med_jax.screening import screen, training_examples
from med_jax.tables import Table, read_table
from med_jax.tag_spelling import unify_case

logger = logging.getLogger(__name__)


def build_task(description: Description, folds: np.ndarray | None = None) -> Task:
    model = build_model(description)
    initialize, loss = (functools.partial(part, model) for part in (initial_weights, batch_loss))
    return Task(description.config, initialize, loss, lambda: InflectionFeed(description, folds))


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
    description = Description.of(examples, tables[0].layout, config)
    dev_examples = _new_rows(dev_examples, description)
    layouts = dict.fromkeys(",".join(table.layout) for table in tables)
    logger.info("Read %s as %s.", counted(len(examples), "example"), " and ".join(layouts))

    def score_dev(weights: Tree) -> dict[str, float]:
        return {"dev_accuracy": Inflector(description, weights).score(dev_examples).accuracy}

    def calibrate_on_dev(weights: Tree) -> None:
        _calibrate([(Inflector(description, weights), dev_examples)], from_dev=True).write(folder)

    def calibrate_on_folds(weights: Tree) -> None:
        trials = _fold_trials(description, weights, folds)
        held_share = sum(len(held) for _, held in trials) / len(trials) / len(examples)
        _calibrate(trials, from_dev=False).with_more_data(1 / (1 - held_share)).write(folder)

    milestones = {}
    if restart := description.config.restart_step:
        milestones[restart] = calibrate_on_folds
    if dev_examples and (steps := description.config.steps):
        milestones[steps] = calibrate_on_dev
    task = dataclasses.replace(
        build_task(description, folds),
        evaluate=score_dev if dev_examples else None,
        milestones=milestones,
    )
    with privacy.derived_from(table.path for table in tables):
        weights = loop.train(task, folder, *description.to_store(), show_progress=show_progress)
    inflector = Inflector(description, weights, Calibration.read(folder))
    if hosts.is_first():
        silent = "No words were held out. To learn what accuracy to expect, give --dev new ones."
        logger.info("%s", inflector.estimate or silent)
    return inflector


def _as_table(data: Any) -> Table:
    return data if isinstance(data, Table) else read_table(data)


def _has_held_out(folder: Path) -> bool:
    """Whether the folder has a run that began without dev, and so must keep its schedule."""
    return (folder / DESCRIPTION).exists() and read_description(folder, KIND).settings["hold_out"]


def _new_rows(dev: Sequence[Example], description: Description) -> list[Example]:
    screen([example.query for example in dev], description.symbols)
    new, seen = description.split_seen(dev)
    if seen:
        logger.warning(
            "The training data also has %s of %d, which will not be scored.",
            *(counted(len(seen), "dev row"), len(dev)),
        )
    return new


def _fold_trials(
    description: Description, weights: Tree, folds: np.ndarray
) -> list[tuple[Inflector, Sequence[Example]]]:
    """Each fold, with an inflector of only the members and the known forms that are free of it."""
    trials: list[tuple[Inflector, Sequence[Example]]] = []
    for fold in range(folds.max() + 1):
        held = list(itertools.compress(description.examples, folds == fold))
        rest = list(itertools.compress(description.examples, folds != fold))
        members = slice(fold * holdout.MEMBERS_PER_FOLD, (fold + 1) * holdout.MEMBERS_PER_FOLD)
        theirs = jax.tree.map(lambda leaf, members=members: leaf[members], weights)
        trials.append((Inflector(dataclasses.replace(description, examples=rest), theirs), held))
    return trials


def _calibrate(
    trials: Sequence[tuple[Inflector, Sequence[Example]]], *, from_dev: bool
) -> Calibration:
    gold = [example for _, examples in trials for example in examples]
    ranked = [
        candidates
        for inflector, examples in trials
        for candidates in inflector.candidates([example.query for example in examples])
    ]
    right = are_right(gold, [candidates[0].form if candidates else "" for candidates in ranked])
    estimate = holdout.estimate_accuracy(right, link_paradigms(gold), from_dev=from_dev)
    scored = [
        (found[0].score, is_right) for found, is_right in zip(ranked, right, strict=True) if found
    ]
    return Calibration.fit([score for score, _ in scored], [hit for _, hit in scored], estimate)
