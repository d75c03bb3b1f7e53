"""Repeated flags, and flag files."""

import pytest

import debias
from med_jax import Inflector
from tests.helpers import BRIEF, assert_refused, toy_rows, write_rows


def test_training_tables_add_up(med, tmp_path):
    rows = toy_rows(4)
    first = write_rows(tmp_path / "a", rows[:6])
    second = write_rows(tmp_path / "b", [(lemma, tag, form) for lemma, form, tag in rows[6:]])
    flags = {"train": second, "model_dir": tmp_path / "m", **BRIEF}
    assert med("train", f"--train={first}", "--nohold_out", **flags).status == 0
    assert len(Inflector.load(tmp_path / "m").saved.examples) == 12
    untagged = write_rows(tmp_path / "c", [("a", "b")])
    assert_refused(med("train", f"--train={untagged}", **flags), "Only one of", "tag column")


def test_gold_texts_add_up(deb, file, tmp_path):
    first, second = file("a", "el|det perro|noun"), file("b", "un|det ben|clf come|verb")
    assert (
        deb("train", f"--gold={first}", gold=second, model_dir=tmp_path / "m", **BRIEF).status == 0
    )
    assert debias.Tagger.load(tmp_path / "m").tags == ["DET", "NOUN", "clf", "verb"]


@pytest.mark.parametrize("flag", ["gold", "predictions"])
def test_any_other_repeated_file_is_refused(med, deb, flag):
    for run in (med, deb):
        result = run("evaluate", f"--{flag}=first", gold="a", predictions="b")
        assert_refused(result, f"--{flag} is given more than once", "first")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_flag_overrides_a_flag_file(med, tmp_path, encoding):
    table, flags = write_rows(tmp_path / "é", toy_rows(2)), tmp_path / "flags"
    flags.write_text(f"# note\r\n--train=missing\r\n\r\n--input={table}\r\n", encoding)
    for order in (1, -1):
        arguments = [f"--flagfile={flags}", f"--train={table}"][::order]
        assert med("propose", *arguments).out == table.read_text()


def test_a_flag_file_that_includes_itself_is_refused(med, file, tmp_path):
    flags = file("flags", f"--flagfile={tmp_path / 'flags'}")
    assert_refused(med("check", flagfile=flags), "includes itself")
