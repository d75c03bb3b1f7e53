import math

import numpy as np
import pytest

from med_jax.inference.calibration import Calibration, Estimate
from med_jax.training import holdout

ESTIMATE = Estimate(50, 1, 100, from_dev=True)


def test_fitting_recovers_the_true_chances():
    rng = np.random.default_rng(0)
    odds = rng.normal(1, 3, 20_000)
    right = rng.random(len(odds)) < 1 / (1 + np.exp(1 - 0.4 * odds))
    fitted = Calibration.fit(-np.log1p(np.exp(-odds)), right, ESTIMATE)
    assert (fitted.slope, fitted.intercept) == pytest.approx((0.4, -1), abs=0.05)


@pytest.mark.parametrize("rows", [0, 3])
def test_a_few_rows_move_the_usual_calibration_little(rows):
    fitted = Calibration.fit([-0.5] * rows, [False] * rows, ESTIMATE)
    assert fitted.probabilities([-0.5]) == pytest.approx(
        Calibration().probabilities([-0.5]), abs=0.15
    )


def test_probabilities_never_rise_or_exceed_one_in_all():
    first, *rest = Calibration(1, 2).probabilities([math.log(p) for p in (0.4, 0.5, 0.1)])
    assert first > rest[0] > rest[1]
    assert first + sum(rest) == pytest.approx(1)
    assert Calibration().probabilities([0.0, -20])[0] < 1


def test_the_margin_is_wider_where_a_words_forms_fail_together():
    right = [True] * 50 + [False] * 50
    apart, together = (
        holdout.estimate_accuracy(right, np.arange(100) // size, from_dev=False) for size in (1, 10)
    )
    assert apart.accuracy == together.accuracy == 50
    assert apart.margin == pytest.approx(10, abs=0.3)
    assert together.margin > 30


def test_too_few_words_are_not_held_out():
    assert set(holdout.assign_folds(np.arange(40) // 10, 6, seed=0)) == {holdout.NO_FOLD}


def test_more_data_raises_the_odds_of_estimate_and_probabilities_alike():
    grown = Calibration(1, 0, ESTIMATE).with_more_data(1.5)
    assert grown.estimate.accuracy == pytest.approx(60)
    assert grown.probabilities([math.log(0.5)]) == pytest.approx([0.6])
