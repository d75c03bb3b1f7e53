import json

import pytest

from med_jax import read_table
from tests.helpers import write_rows


@pytest.fixture
def evaluate(med, tmp_path):
    def run(gold, predictions, *flags):
        return med(
            "evaluate",
            *flags,
            gold=write_rows(tmp_path / "gold", gold),
            predictions=write_rows(tmp_path / "predictions", predictions),
        )

    return run


def test_hand_worked_scores(evaluate):
    gold = [("a", "as", "N;PL"), ("b", "bees", "N;PL"), ("c", "cd", "V;PST"), ("d", "dd", "V;PST")]
    guesses = [("c", "cd", "V;PST"), ("b", "bs", "N;PL"), ("b", "bees", "N;PL"), gold[0]]
    result = evaluate(gold, guesses, "--json")
    scores = json.loads(result.out)
    assert scores.pop("by_tag")["N;PL"] == {
        "accuracy": 50,
        "levenshtein": 1,
        "normalized_levenshtein": 0.25,
        "mean_reciprocal_rank": 0.75,
        "count": 2,
    }
    assert scores == {
        "accuracy": 50,
        "levenshtein": 1,
        "normalized_levenshtein": 0.375,
        "mean_reciprocal_rank": 0.625,
        "count": 4,
        "missing": 1,
        "calibration_error": None,
        "confident_accuracy": None,
    }
    assert "line 4" in result.err
    last_row = evaluate(gold, guesses).out.splitlines()[-1]
    assert last_row.split() == ["50.00", "1.000", "0.500", "0.500", "2", "V;PST"]


def test_either_of_two_gold_forms_is_right_in_any_unicode_spelling(evaluate):
    gold = [("bär", "bärs", "N;GEN"), ("bär", "bären", "N;GEN")]
    result = evaluate(gold, [("ba\u0308r", "ba\u0308ren", "N; GEN")], "--json")
    assert json.loads(result.out)["accuracy"] == 100


def test_predictions_for_other_words_are_refused(evaluate):
    result = evaluate([("a", "as", "N;PL")], [("b", "bs", "N;PL")])
    assert result.status == 1
    assert "answers none of the rows" in result.err


def test_equals_the_official_2017_scorer(med, shared):
    folder = shared / "data" / "conll2017"
    gold, guesses = "german-uncovered-test.gz", "german-high-baseline-guesses.gz"
    scores = json.loads(
        med("evaluate", "--json", gold=folder / gold, predictions=folder / guesses).out
    )
    assert (round(scores["accuracy"], 2), round(scores["levenshtein"], 2)) == (82.30, 0.59)


def test_equals_the_official_2016_scorer(med, shared, tmp_path):
    gold = shared / "data" / "sigmorphon2016" / "german-task2-dev.gz"
    rows = [(q.source_tag, q.source, q.tag, q.source) for q in read_table(gold).queries]
    copied = write_rows(tmp_path / "copied", rows)
    scores = json.loads(med("evaluate", "--json", gold=gold, predictions=copied).out)
    names = ["accuracy", "levenshtein", "normalized_levenshtein", "mean_reciprocal_rank"]
    assert [round(scores[name], 6) for name in names] == [8.3125, 1.77875, 0.179072, 0.083125]


def test_hand_worked_calibration(evaluate):
    gold = [(word, f"{word}s", "N;PL") for word in "abcde"]
    guesses = ["as 0.95", "bs 0.95", "x 0.55", "ds 0.55", "x 0.1"]
    rows = [
        (row[0], g.split()[0], "N;PL", g.split()[1]) for row, g in zip(gold, guesses, strict=True)
    ]
    scores = json.loads(evaluate(gold, rows, "--json").out)
    assert scores["calibration_error"] == pytest.approx((2 * 5 + 2 * 5 + 10) / 5)
    assert scores["confident_accuracy"] == pytest.approx(75)
    assert evaluate(gold, rows).out.endswith("most confident 80%: 75.00.\n")


def test_a_last_short_batch_counts_row_for_row(evaluate):
    gold = [(f"w{n}", f"w{n}s", "N;PL") for n in range(21)]
    result = evaluate(gold, [*gold[:20], ("w20", "x", "N;PL")], "--json")
    assert round(json.loads(result.out)["accuracy"], 2) == 95.24


def test_tags_match_in_another_case_or_order_unless_gold_tells_them_apart(evaluate):
    gold = [("a", "as", "N;PL"), ("b", "b1", "V;S"), ("b", "b2", "V;s")]
    guesses = [("a", "as", "pl;n"), ("b", "b2", "V;S"), ("b", "b2", "V;s")]
    assert json.loads(evaluate(gold, guesses, "--json").out)["accuracy"] == pytest.approx(200 / 3)
