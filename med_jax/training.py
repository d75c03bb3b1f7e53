"""Training MED: its batches, and what it measures of itself, handed to the shared loop."""

import dataclasses
import functools
import itertools
import logging
from collections.abc import Sequence
from pathlib import Path

import jax
import numpy as np

from med_jax import holdout
from med_jax.calibration import Calibration
from med_jax.config import PRESETS, Config
from med_jax.core import hosts, loop
from med_jax.core.ensemble import Tree
from med_jax.core.errors import counted
from med_jax.core.files import PathLike
from med_jax.core.trainer import Task
from med_jax.description import Description
from med_jax.evaluation import are_right
from med_jax.examples import Example
from med_jax.feed import InflectionFeed
from med_jax.inflector import Inflector
from med_jax.linking import link_paradigms
from med_jax.model import batch_loss, build_model, initial_weights
from med_jax.screening import check_vocabulary, screen
from med_jax.tables import Table, read_table
from med_jax.tag_spelling import unify_case

logger = logging.getLogger(__name__)


def build_task(description: Description, folds: np.ndarray | None = None) -> Task:
    model = build_model(description)
    initialize, loss = (functools.partial(part, model) for part in (initial_weights, batch_loss))
    return Task(description.config, initialize, loss, lambda: InflectionFeed(description, folds))


def train(
    data: Table | PathLike,
    model_dir: PathLike,
    config: Config = PRESETS["default"],
    *,
    dev: Table | PathLike | None = None,
    show_progress: bool = True,
) -> Inflector:
    """Trains an ensemble in `model_dir`, or resumes it there, and returns it.

    `dev` is never trained on and chooses no answer: it calibrates the probabilities, and shows what
    accuracy to expect. Without it, words that are held out for a while do the same.
    """
    table, folder = _as_table(data), Path(model_dir)
    check_vocabulary(table)
    examples = unify_case(table.examples())
    dev_examples = _as_table(dev).examples() if dev else []
    folds = holdout.assign_folds(link_paradigms(examples), config.ensemble_size, config.seed)
    if dev or (folds == holdout.NO_FOLD).all():
        config = dataclasses.replace(config, hold_out=False)
    description = Description.of(examples, table.layout, config)
    _check_dev(dev_examples, description)
    logger.info("Read %s as %s.", counted(len(examples), "example"), ",".join(table.layout))

    def score_dev(weights: Tree) -> dict[str, float]:
        return {"dev_accuracy": Inflector(description, weights).score(dev_examples).accuracy}

    def calibrate_on_dev(weights: Tree) -> None:
        _calibrate([(Inflector(description, weights), dev_examples)], from_dev=True).write(folder)

    def calibrate_on_folds(weights: Tree) -> None:
        trials = _fold_trials(description, weights, folds)
        held_share = sum(len(held) for _, held in trials) / len(trials) / len(examples)
        _calibrate(trials, from_dev=False).with_more_data(1 / (1 - held_share)).write(folder)

    task = build_task(description, folds)
    if dev and (steps := description.config.steps):
        task = dataclasses.replace(task, evaluate=score_dev, milestones={steps: calibrate_on_dev})
    elif restart := description.config.restart_step:
        task = dataclasses.replace(task, milestones={restart: calibrate_on_folds})
    weights = loop.train(task, folder, *description.to_store(), show_progress=show_progress)
    inflector = Inflector(description, weights, Calibration.read(folder))
    if hosts.is_first():
        silent = "No words were held out. To learn what accuracy to expect, give --dev."
        logger.info("%s", inflector.estimate or silent)
    return inflector


def _as_table(data: Table | PathLike) -> Table:
    return data if isinstance(data, Table) else read_table(data)


def _check_dev(dev: Sequence[Example], description: Description) -> None:
    screen([example.query for example in dev], description.symbols)
    trained = {example.query for example in description.examples}
    if overlap := sum(example.query in trained for example in dev):
        logger.warning(
            "Dev accuracy will be too high: the training data also has %s of %d.",
            *(counted(overlap, "dev row"), len(dev)),
        )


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
