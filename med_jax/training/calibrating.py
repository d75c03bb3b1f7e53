"""Fits a model's probabilities, and measures its accuracy, on rows that it has not seen."""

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


def fold_trials(
    saved: SavedModel, weights: Tree, folds: np.ndarray
) -> list[tuple[Inflector, Sequence[Example]]]:
    """Each fold, with an inflector of only the members and the known forms that are free of it."""
    trials: list[tuple[Inflector, Sequence[Example]]] = []
    for fold in range(folds.max() + 1):
        held = list(itertools.compress(saved.examples, folds == fold))
        rest = list(itertools.compress(saved.examples, folds != fold))
        members = slice(fold * holdout.MEMBERS_PER_FOLD, (fold + 1) * holdout.MEMBERS_PER_FOLD)
        theirs = jax.tree.map(lambda leaf, members=members: leaf[members], weights)
        trials.append((Inflector(dataclasses.replace(saved, examples=rest), theirs), held))
    return trials


def calibrate(
    trials: Sequence[tuple[Inflector, Sequence[Example]]], *, from_dev: bool
) -> Calibration:
    gold = [example for _, examples in trials for example in examples]
    ranked = [
        candidates
        for inflector, examples in trials
        for candidates in inflector.predictor.candidates(
            [example.query for example in examples], Search()
        )
    ]
    right = are_right(gold, [candidates[0].form if candidates else "" for candidates in ranked])
    estimate = holdout.estimate_accuracy(right, link_paradigms(gold), from_dev=from_dev)
    scored = [
        (found[0].score, is_right) for found, is_right in zip(ranked, right, strict=True) if found
    ]
    return Calibration.fit([score for score, _ in scored], [hit for _, hit in scored], estimate)
