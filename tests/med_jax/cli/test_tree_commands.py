import dataclasses
import unicodedata

import pytest

from med_jax import Inflector
from med_jax.data.examples import Example, Query
from med_jax.data.spelling import Spelling
from tests.helpers import write_rows

TRAIN = [("sagen", "gesagt", "V;PTCP"), ("lachen", "gelacht", "V;PTCP"), ("Tür", "Türen", "N;PL")]


@pytest.fixture
def table(tmp_path):
    return lambda name, rows: write_rows(tmp_path / name, rows)


def test_correct_reports_what_it_changed_and_whether_that_helped(med, table):
    rows = [
        ("fragen", "PTCP;V", "gefrag", "gefragt"),
        ("bringen", "V;PTCP", "gebring", "gebracht"),
        ("Auge", "N;PL", "Augen", "Augen"),
        ("Uhr", "N;PL", "Uhren", "Uhren"),
        ("Ohr", "N;PL", "", "Ohren"),
    ]
    result = med(
        "correct",
        train=table("train", TRAIN),
        predictions=table("predictions", [row[:3] for row in rows]),
        gold=table("gold", [(lemma, tag, form) for lemma, tag, _, form in rows]),
    )
    corrected = [line.split("\t")[2] for line in result.out.splitlines()]
    assert corrected == ["gefragt", "gebringt", "Augeen", "Uhren", ""]
    assert result.err.splitlines()[0] == (
        "line 1: fragen PTCP;V: gefrag → gefragt, by (0,2)[sub(ε,ge), sub(en,t)], seen 2 times, "
        "as in sagen → gesagt"
    )
    assert result.err.endswith("Changed 3 of 5 rows.\n1 helped, 1 hurt, 1 did neither.\n")


def test_correct_writes_its_report_but_never_over_another_file_in_use(med, table, tmp_path):
    files = {"train": table("train", TRAIN), "predictions": table("p", [("Uhr", "Uhre", "N;PL")])}
    assert med("correct", report=tmp_path / "why", **files).status == 0
    assert "Uhre → Uhren" in (tmp_path / "why").read_text(encoding="utf-8")
    assert med("correct", report=files["train"], **files).status == 1
    assert med("correct", report=tmp_path / "new", output=tmp_path / "new", **files).status == 1


def test_a_right_form_in_another_unicode_spelling_is_left_alone(med, table):
    row = [unicodedata.normalize("NFD", cell) for cell in ("Kür", "Küren", "N;PL")]
    result = med("correct", train=table("train", TRAIN), predictions=table("p", [row]))
    assert result.out == "\t".join(row) + "\n"


def test_input_is_spelt_as_the_training_data_is_even_in_no_normal_form():
    typed = "\u0628\u0651\u064e"
    spelling = Spelling.of([Example(Query(typed, "N"), "x" + typed), Example(Query("é", "N"), "e")])
    assert unicodedata.normalize("NFC", typed) != typed
    assert spelling.respell(unicodedata.normalize("NFD", typed + "é")) == typed + "é"


def test_propose_inflects_with_no_network(med, table):
    asked = table("input", [("fragen", "V;PTCP"), ("Uhr", "N;PL")])
    result = med("propose", train=table("train", TRAIN), input=asked)
    assert result.out == "fragen\tgefragt\tV;PTCP\nUhr\tUhren\tN;PL\n"
    result = med("propose", train=table("train", TRAIN[:2]), input=table("in", [("tun", "V;PTCP")]))
    assert "line 1 (no edit tree fits the word)" in result.err


def test_predict_applies_the_trees_of_the_training_data_on_request(toy, med, table):
    files = {"model_dir": toy.model, "input": table("input", [("pata", "N;NOM;PL")])}
    assert "\tpatalar\t" in med("predict", "--poet", **files).out

    # Trees that disagree with the network show whether they were applied.
    trained = Inflector.load(toy.model)
    examples = [Example(Query("kito", "N;NOM;PL"), "kitolam")]
    saved = dataclasses.replace(trained.saved, examples=examples)
    forms = [
        Inflector(saved, trained.weights, poet=poet).inflect("pata", "N;NOM;PL")
        for poet in (False, True)
    ]
    assert forms == ["patalar", "patalam"]
