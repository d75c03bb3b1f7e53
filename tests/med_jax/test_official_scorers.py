"""The expected values are what each shared task's `evalm.py` prints for these files."""

import pytest

from med_jax import evaluate, read_table
from tests.helpers import FIXTURES


def scores_for(year):
    gold, guesses = (read_table(FIXTURES / f"{year}-{part}.tsv") for part in ("gold", "guesses"))
    return evaluate(gold, guesses)


def test_ranked_guesses_score_as_in_sigmorphon_2016():
    scores = scores_for(2016)
    assert scores.accuracy / 100 == pytest.approx(0.363636363636)
    assert scores.levenshtein == pytest.approx(1.54545454545)
    assert scores.normalized_levenshtein == pytest.approx(0.468181818182)
    assert scores.mean_reciprocal_rank == pytest.approx(0.484848484848)


def test_single_and_missing_guesses_score_as_in_conll_sigmorphon_2017():
    scores = scores_for(2017)
    assert round(scores.accuracy, 2) == 38.46
    assert round(scores.levenshtein, 2) == 1.31
