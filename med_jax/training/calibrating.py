"""Calibrates a model's probabilities, and estimates its accuracy, on rows it was not trained on."""

import dataclasses
import itertools
from collections.abc import Sequence

import jax
import numpy as np

from med_jax.config import Search
from med_jax.core.runtime.member_axis import Tree
from med_jax.data.examples import Example
from med_jax.data.linking import link_paradigms
from med_jax.evaluation import are_right
from med_jax.inference.calibration import Calibration
from med_jax.inflector import Inflector
from med_jax.saved_model import SavedModel
from med_jax.training import holdout

Trial = tuple[Inflector, Sequence[Example]]


def fold_trials(saved: SavedModel, weights: Tree, folds: np.ndarray) -> list[Trial]:
    """Pairs each fold's examples with an inflector that has never seen them.

    That inflector has only the members that held the fold out, and takes no hints from the fold.
    """
    trials: list[Trial] = []
    for fold in range(folds.max() + 1):
        held = list(itertools.compress(saved.examples, folds == fold))
        rest = list(itertools.compress(saved.examples, folds != fold))
        members = slice(fold * holdout.MEMBERS_PER_FOLD, (fold + 1) * holdout.MEMBERS_PER_FOLD)
        theirs = jax.tree.map(lambda leaf, members=members: leaf[members], weights)
        trials.append((Inflector(dataclasses.replace(saved, examples=rest), theirs), held))
    return trials


def calibrate(trials: Sequence[Trial], *, from_dev: bool) -> Calibration:
    """Fits a calibration to the answers that each trial's inflector gives for its examples.

    `from_dev` records whether the examples are dev data rather than held-out training rows.
    """
    gold = [example for _, examples in trials for example in examples]
    ranked = []
    for inflector, examples in trials:
        ranked += inflector.predictor.candidates([example.query for example in examples], Search())
    right = are_right(gold, [candidates[0].form if candidates else "" for candidates in ranked])
    estimate = holdout.estimate_accuracy(right, link_paradigms(gold), from_dev=from_dev)
    scores = [candidates[0].score for candidates in ranked if candidates]
    return Calibration.fit(scores, list(itertools.compress(right, ranked)), estimate)
