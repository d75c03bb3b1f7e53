"""Odd values, pandas and NumPy columns, pickles and worker processes."""

import pickle

import numpy as np
import pandas as pd
import pytest

from debias import Tagger
from med_jax import Inflector, UserError
from tests.helpers import STORED

PLURAL = "N;NOM;PL"
MISSING = [None, float("nan"), np.float32("nan"), pd.NA]


@pytest.fixture(scope="module")
def inflector():
    return Inflector.load(STORED / "edits")


@pytest.fixture(scope="module")
def tagger():
    return Tagger.load(STORED / "tagger")


@pytest.mark.parametrize("value", MISSING)
def test_a_missing_value_gets_no_answer_and_shifts_nothing(inflector, tagger, value):
    queries = [(value, PLURAL), value, ("late", value), ("late", PLURAL)]
    assert inflector.inflect_batch(queries) == ["", "", "", "lateler"]
    assert inflector.complete([(("late", PLURAL), value)])[0].form == "lateler"
    assert tagger.tag_batch([value, "el perro"]) == [[], ["DET", "NOUN"]]
    with pytest.raises(UserError, match="empty"):
        inflector.inflect(value, PLURAL)
    with pytest.raises(UserError, match="strings for words"):
        tagger.tag_batch([["El", value, "perro"], ["La", "niña", "canta", "."]])


@pytest.mark.parametrize(
    "value", [{"lemma": "late", "tag": PLURAL}, 7.5, b"late", {"late", PLURAL}]
)
def test_an_odd_value_is_refused(inflector, tagger, value):
    for call in (
        lambda: inflector.inflect(value, PLURAL),
        lambda: inflector.inflect_batch([("late", PLURAL), value]),
        lambda: inflector.inflect_batch(value),
        lambda: inflector.nbest([("late", PLURAL)], value),
        lambda: inflector.paradigm(value),
        lambda: inflector.complete([value]),
        lambda: tagger.tag(value),
        lambda: tagger.tag(["el", value]),
        lambda: Tagger.load(value),
    ):
        with pytest.raises(UserError):
            call()


def test_columns_of_pandas_and_numpy_work(inflector, tagger):
    frame = pd.DataFrame({"lemma": ["late", None, "nate"], "tag": [PLURAL] * 3}, index=[5, 3, 1])
    for queries in (frame, frame.to_numpy(), zip(frame.lemma, frame.tag, strict=True)):
        assert inflector.inflect_batch(queries) == ["lateler", "", "nateler"]
    assert inflector.inflect_batch(np.array([["late", PLURAL]])) == ["lateler"]
    words = ["el", "perro"]
    for sentences in (pd.Series(["el perro"]), np.array([words]), [pd.Series(words, index=[4, 2])]):
        assert tagger.tag_batch(sentences) == [["DET", "NOUN"]]


def test_models_that_have_been_used_pickle(inflector, tagger):
    answers, tags = inflector.nbest([("late", PLURAL)], 1), tagger.tag("el perro")
    assert pickle.loads(pickle.dumps(inflector)).nbest([("late", PLURAL)], 1) == answers
    assert pickle.loads(pickle.dumps(tagger)).tag("el perro") == tags


WORKERS = f"""
import multiprocessing
from debias import Tagger
from med_jax import Inflector, UserError

if __name__ == "__main__":
    inflector, tagger = Inflector.load("{STORED}/edits"), Tagger.load("{STORED}/tagger")
    calls = [(inflector.inflect, "late", "{PLURAL}"), (tagger.tag, "el")]
    for method, more in (("spawn", []), ("fork", [(Tagger.load, "{STORED}/tagger")])):
        with multiprocessing.get_context(method).Pool(1) as pool:
            for function, *arguments in calls + more:
                try:
                    print(pool.apply_async(function, arguments).get(60))
                except UserError as error:
                    print(error)
"""


def test_a_spawned_worker_answers_and_a_forked_one_fails_at_once(python, file):
    form, tags, *refusals = python(file("workers.py", WORKERS)).stdout.splitlines()
    assert (form, tags) == ("lateler", "[('el', 'DET')]")
    assert ['get_context("spawn")' in message for message in refusals] == [True] * 3
