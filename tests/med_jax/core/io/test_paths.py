"""Odd paths, names that promise a format, standard streams, and who may read what is written."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import debias
import med_jax
from med_jax.data.examples import Answer
from tests.helpers import BRIEF, SAMPLES, STORED, assert_refused, flat, toy_rows, write_rows

GOLD = SAMPLES / "spanish-gold.txt"


@pytest.fixture
def table(tmp_path):
    return write_rows(tmp_path / "table.tsv", toy_rows(4))


@pytest.fixture
def shell(tmp_path, table):
    def run(line):
        propose = f"{sys.executable} -m med_jax propose --train=table.tsv"
        command = ["bash", "-c", line.format(propose=propose)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


@pytest.mark.parametrize("name", ["Thesis [2026]", "a\\b", "**"])
def test_a_model_can_be_trained_under_any_path(deb, tmp_path, name):
    assert deb("train", gold=GOLD, model_dir=tmp_path / name / "m", **BRIEF).status == 0
    assert debias.Tagger.load(tmp_path / name / "m").tag("el")
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_checkpoint_whose_merge_was_skipped_opens(tmp_path):
    folder = shutil.copytree(STORED / "tagger", tmp_path / "[m]")
    (weights,) = folder.glob("checkpoints/*/weights")
    shutil.rmtree(weights / "d")
    (weights / "manifest.ocdbt").unlink()
    repaired, whole = (flat(debias.Tagger.load(f).weights) for f in (folder, STORED / "tagger"))
    np.testing.assert_array_equal(repaired, whole)


def test_a_checkpoint_that_cannot_be_read_back_is_no_success(python, tmp_path):
    skip_merge = (
        "import glob, runpy; glob.glob = lambda *_, **__: [];"
        "runpy.run_module('debias', run_name='__main__')"
    )
    flags = [f"--{name}={value}" for name, value in BRIEF.items()]
    run = python("-c", skip_merge, "train", f"--gold={GOLD}", f"--model_dir={tmp_path}", *flags)
    assert run.returncode == 1
    assert all(part in run.stderr for part in ("Skipping merge", "Cannot save"))
    assert not any(part in run.stderr for part in ("disk space", "Traceback", "The model is in"))


def test_a_tilde_is_the_home_folder(deb, table, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    assert deb("train", gold=GOLD, model_dir="~/m", **BRIEF).status == 0
    assert debias.Tagger.load("~/m").tags
    med_jax.read_table("~/table.tsv").write("~/out.tsv", [[]] * 12)
    assert (tmp_path / "out.tsv").exists()
    assert not list((tmp_path / "here").iterdir())


@pytest.mark.parametrize("output", ["/dev/stdout", "/dev/fd/1"])
def test_a_log_that_is_appended_to_is_kept(shell, table, file, output):
    log = file("log", "earlier\n")
    assert shell(f"{{propose}} --input=table.tsv --output={output} >> log").returncode == 0
    assert log.read_text() == "earlier\n" + table.read_text()


def test_standard_output_never_grows_the_input(shell, table):
    before = table.read_text()
    assert "would replace an input" in shell("{propose} --input=table.tsv >> table.tsv").stderr
    assert table.read_text() == before


def test_closed_streams_and_link_loops_give_no_traceback(shell, table, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for line, phrase in [
        ("--input=- <&-", "Standard input is closed"),
        ("--input=table.tsv >&-", "Standard output is closed"),
        ("--input=table.tsv --output=loop", "loop of links"),
        ("--input=table.tsv --output=loop/out", "loop of links"),
    ]:
        run = shell(f"{{propose}} {line}")
        (message,) = run.stderr.splitlines()
        assert (run.returncode, phrase in message) == (1, True)
    assert shell("{propose} --input=table.tsv 2>&-").stdout == table.read_text()


@pytest.mark.parametrize("name", ["x.conllu", "x.json", "x.html", "x.xls", "x.ODS", "x.json.gz"])
def test_a_name_that_promises_another_format_is_refused(med, deb, table, tmp_path, name):
    output = tmp_path / name
    model, text = STORED / "tagger", SAMPLES / "parallel.es"
    assert_refused(med("propose", train=table, input=table, output=output), "cannot be written as")
    assert_refused(deb("tag", model_dir=model, input=text, output=output), "cannot be written as")
    assert_refused(deb("bias", model_dir=model, output=output), "cannot be written as")
    assert_refused(deb("project", source=GOLD, target=GOLD, output=output), ".jsonl")
    with pytest.raises(med_jax.UserError, match="cannot be written as"):
        med_jax.read_table(table).write(output, [[]] * 12)
    assert not output.exists()


def test_tables_are_written_as_their_names_say(deb, file, tmp_path):
    model = STORED / "tagger"
    deb("tag", model_dir=model, input=file("in", "el perro\n"), output=tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text() == "word\ttag\nel\tDET\nperro\tNOUN\n\n"
    deb("bias", model_dir=model, output=tmp_path / "a.csv")
    assert "projected,DET," in (tmp_path / "a.csv").read_text()
    assert_refused(deb("report", model_dir=model, output=tmp_path / "a.pdf"), ".html")


def open_to_others(*paths):
    entries = [entry for path in paths for entry in (path, *path.rglob("*"))]
    return [entry for entry in entries if entry.stat().st_mode & 0o077]


@pytest.fixture
def usual_umask():
    previous = os.umask(0o022)
    yield
    os.umask(previous)


@pytest.mark.usefixtures("usual_umask")
def test_what_is_made_of_a_private_table_is_private(med, table, file, tmp_path):
    words, model = file("words", "pata\tN;NOM;PL\n"), tmp_path / "model"
    med("propose", train=table, input=words, output=tmp_path / "public")
    assert (tmp_path / "public").stat().st_mode & 0o777 == 0o644
    table.chmod(0o600)
    med_jax.train(table, model, med_jax.Config(**BRIEF, hold_out=False))
    outputs = [tmp_path / name for name in ("forms.xlsx", "public", "written")]
    assert med("predict", model_dir=model, input=words, output=outputs[0]).status == 0
    assert med("propose", train=table, input=words, output=outputs[1]).status == 0
    med_jax.read_table(table).write(outputs[2], [[Answer("x")]] * 12)
    assert (model / "examples.json").exists()
    assert open_to_others(model, *outputs) == []


@pytest.mark.usefixtures("usual_umask")
def test_what_is_made_of_a_private_text_is_private(file, tmp_path):
    (target := file("target", "el perro\nla casa\n")).chmod(0o640)
    sides = map(debias.read_corpus, (file("source", "the|DET dog|NOUN\n" * 2), target))
    projection = debias.project(*sides, links=[[(0, 0), (1, 1)]] * 2)
    projection.write(path := tmp_path / "projected.jsonl")
    assert path.stat().st_mode & 0o777 == 0o640
    path.chmod(0o600)
    gold, config = debias.read_corpus(GOLD), debias.Config(**BRIEF)
    debias.train(gold, tmp_path / "m", config, projection=debias.Projection.read(path))
    assert open_to_others(tmp_path / "m") == []
