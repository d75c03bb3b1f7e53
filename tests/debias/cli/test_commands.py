"""The commands and the Python API, on the demo's sample."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from debias import Tagger, UserError
from tests.helpers import SAMPLES, assert_refused, compilations

GOLD, TEST = SAMPLES / "spanish-gold.txt", SAMPLES / "spanish-test.txt"
CHAIN = ("-m", "debias", "run", "--flagfile=launch/flags/demo-tagger.flags", "--steps=200")


@pytest.fixture(scope="module")
def chain(tmp_path_factory, python):
    work = tmp_path_factory.mktemp("chain")
    run = python(*CHAIN, f"--work_dir={work}")
    assert run.returncode == 0, run.stderr
    return SimpleNamespace(work=work, model=work / "model", projected=work / "projected.jsonl")


@pytest.fixture(scope="module")
def tagger(chain):
    return Tagger.load(chain.model)


def test_translations_teach_the_words_that_gold_lacks(chain, deb, tmp_path):
    model = shutil.copytree(chain.model, tmp_path / "moved")
    assert deb("tag", model_dir=model, input=TEST, output=tmp_path / "out").status == 0
    result = deb("evaluate", "--json", gold=TEST, predictions=tmp_path / "out", train=GOLD)
    unknown = json.loads(result.out)["unknown"]
    assert unknown["count"] > 60
    assert unknown["accuracy"] > 95


def test_the_chain_repeats_no_finished_step_and_mixes_no_inputs(chain, python):
    before = {path: path.stat().st_mtime_ns for path in chain.work.rglob("*.json*")}
    again = python(*CHAIN, f"--work_dir={chain.work}")
    assert (again.returncode, again.stderr.count("already")) == (0, 3)
    changed = python(*CHAIN, f"--work_dir={chain.work}", "--keep=0.5")
    assert changed.returncode == 1
    assert "made from other files or settings" in changed.stderr
    assert before == {path: path.stat().st_mtime_ns for path in before}


def test_raw_text_is_tagged_with_probabilities(chain, deb, file, tmp_path):
    text = file("text", "El perro duerme.\n\nElla canta hoy.\n")
    result = deb("tag", model_dir=chain.model, input=text, probabilities=tmp_path / "p")
    assert result.out.splitlines() == [
        "El|DET perro|NOUN duerme|VERB .|PUNCT",
        "",
        "Ella|PRON canta|VERB hoy|ADV .|PUNCT",
    ]
    first, empty, _ = map(json.loads, (tmp_path / "p").read_text().splitlines())
    assert [next(iter(p)) for p in first["probabilities"]] == ["DET", "NOUN", "VERB", "PUNCT"]
    assert sum(first["probabilities"][1].values()) == pytest.approx(1, abs=0.01)
    assert empty == {"words": [], "probabilities": []}


def test_the_python_api(tagger):
    expected = [("Un", "DET"), ("gato", "NOUN"), ("come", "VERB"), (".", "PUNCT")]
    assert tagger.tag("Un gato come.") == expected
    with compilations() as events:
        assert tagger.tag_batch([["gato"] * 90, []])[1] == tagger.tag("") == []
    assert not events
    with pytest.raises(UserError, match="list of sentences"):
        tagger.tag_batch("Un gato come.")


def test_a_is_shown_as_a_table_and_a_heat_map(chain, deb, tagger, tmp_path):
    result = deb("bias", model_dir=chain.model, heat_map=tmp_path / "a.png")
    header, *rows = (line.split() for line in result.out.splitlines())
    by_tag = {row[0]: np.array(row[1:], float) for row in rows}
    assert header[1 + by_tag["NOUN"].argmax()] == "NOUN"
    assert list(by_tag) == tagger.tags
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert_refused(deb("bias", model_dir=chain.work / "source_model"), "has no A")


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_another_tagset_needs_no_flag_and_a_map_names_the_tags_it_lacks(
    chain, deb, file, tmp_path, preset
):
    renamed = GOLD.read_text().replace("|NOUN", "|N").replace("|PRON", "|N").replace("|DET", "|D")
    flags = {"gold": file("gold", renamed), "projected": chain.projected, "preset": preset}
    tag_map = file("map", "N nominal\nD nominal\nVERB verbal\n")
    result = deb("train", **flags, model_dir=tmp_path / "m", steps=20, tag_map=tag_map)
    assert "lacks these tags of" in result.err
    assert "PUNCT" in result.err
    tagger = Tagger.load(tmp_path / "m")
    assert {"nominal", "verbal", "PUNCT"} <= set(tagger.tags)
    assert "N" not in tagger.tags
    rows, columns = tagger.bias_matrix().values.shape
    assert rows < columns
    assert tagger.probabilities(["El perro"])[0].sum(axis=1) == pytest.approx([1, 1])


def test_training_that_cannot_work_is_refused(chain, deb, file, tmp_path):
    model_dir = tmp_path / "m"
    assert_refused(deb("train", gold=GOLD, method="union", model_dir=model_dir), "--projected")
    assert_refused(deb("train", gold=SAMPLES / "parallel.es", model_dir=model_dir), "has no tags")
    other = {"gold": file("gold", "el|D perro|N"), "projected": chain.projected}
    assert_refused(deb("train", **other, method="union", model_dir=model_dir), "one tagset", "D, N")
    bad_map = file("map", "N NOUN\nN VERB\n")
    assert_refused(deb("train", **other, tag_map=bad_map, model_dir=model_dir), "map, line 2")
    assert not model_dir.exists()


def test_each_tool_refuses_the_others_model(chain, med):
    assert_refused(med("predict", model_dir=chain.model, input=GOLD), "a model for `debias`")


def test_hand_worked_scores(deb, file):
    files = {
        "gold": file("gold", "a|N b|PN c|V\nd|V e|_"),
        "predictions": file("predictions", "a\tPN\nb\tN\nc\tN\n\nd\tV\ne\tV"),
        "tag_map": file("map", "N NOUN\nPN NOUN\nV VERB"),
        "train": file("train", "c|V d|V"),
    }
    assert json.loads(deb("evaluate", "--json", **files).out) == {
        "accuracy": 75,
        "count": 4,
        "known": {"accuracy": 50, "count": 2},
        "unknown": {"accuracy": 100, "count": 2},
        "by_tag": {
            "NOUN": {"precision": 200 / 3, "recall": 100, "f1": 80, "count": 2},
            "VERB": {"precision": 100, "recall": 50, "f1": 200 / 3, "count": 2},
        },
        "confusions": [{"gold": "VERB", "predicted": "NOUN", "count": 1}],
    }
    assert deb("evaluate", **files).out.splitlines()[-1].split() == ["1", "VERB,", "NOUN"]


def test_predictions_for_other_words_are_refused(deb, file):
    gold = file("gold", "a|N b|N\nc|V")
    assert_refused(
        deb("evaluate", gold=gold, predictions=file("p", "a|N b|N\nx|V")), "line 2", "'x'"
    )
    assert_refused(deb("evaluate", gold=gold, predictions=file("p", "a|N b|N")), "2 words", "has 3")
