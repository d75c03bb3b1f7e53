"""However an input is cut into pieces and shards, the output is that of the whole."""

import gzip

import openpyxl
import pytest

from debias import Tagger
from debias.pipeline import tagging
from med_jax import Inflector, config
from med_jax.core.io import chunks, files
from tests.helpers import ROOT, assert_refused, toy_rows, write_rows, write_workbook

STORED = ROOT / "tests" / "stored" / "1"
ROWS = toy_rows(14)
HEADER = ("lemma", "form", "tag")


def joined(rows, mark="\t", end="\n"):
    return "".join(mark.join(row) + end for row in rows)


TABLES = {
    "plain.tsv": joined([*ROWS[:30], ("short",), (), *ROWS[30:], ("a", "", "N;ODD")]).encode(),
    "titled.tsv": joined([("Nouns",), (), HEADER, *ROWS[:25], HEADER, *ROWS[25:]]).encode(),
    "no-forms.gz": gzip.compress(joined([row[::2] for row in ROWS], end="\r").encode(), mtime=0),
    "excel.txt": joined(ROWS, end="\r\n").encode("utf-16"),
    "quotes.tsv": joined([('"pa', "", "N;GEN;PL"), *ROWS, ('"pa"', "", "N;GEN;PL")]).encode(),
    "lined-up.txt": joined([*ROWS, ("pa ta", "pa tas", "N;GEN;PL")], "   ").encode(),
    "notes.csv": joined(
        [(*HEADER, "note"), *((*row, '"a,\n\nb"') for row in ROWS)], ",", "\r\n"
    ).encode("utf-8-sig"),
}
SENTENCES = [["el", "perro", "duerme", ",", "hoy"][: 1 + n % 5] for n in range(24)]
WORD_ROWS = [row for words in SENTENCES for row in [*((word, "X") for word in words), ()]]
TEXTS = {
    "raw.txt": joined([*SENTENCES[:20], (), (), *SENTENCES[20:]], " ").encode(),
    "pipes.txt": joined([[f"{word}|X" for word in words] for words in SENTENCES], " ").encode(),
    "columns.txt": joined([("word", "tag"), *WORD_ROWS]).encode(),
    "no-tags.txt": joined([("n", "word", "note"), *(r and ("1", *r) for r in WORD_ROWS)]).encode(),
    "columns.csv": joined([[f'"{c}"' for c in r] or ["", ""] for r in WORD_ROWS], ",").encode(),
    "a.conllu": joined(
        [
            row
            for words in SENTENCES
            for row in [["# note"], *([str(n), w, *"_" * 8] for n, w in enumerate(words, 1)), []]
        ],
        end="\r\n",
    ).encode("utf-16"),
}


@pytest.fixture
def cut_small(monkeypatch):
    def cut():
        monkeypatch.setattr(chunks, "HEAD_LINES", 18)
        monkeypatch.setattr(files, "_BLOCK", 7)
        monkeypatch.setattr(config, "_FORMS_PER_RUN", 5)
        monkeypatch.setattr(tagging, "_CHUNK_LINES", 4)

    return cut


def warnings_of(result):
    return [line for line in result.err.splitlines() if "line/s" not in line and line.strip()]


def assert_cutting_changes_nothing(run, output, cut_small):
    def content(**flags):
        result = run(output=output, **flags)
        assert result.status == 0, result.err
        return output.read_bytes(), warnings_of(result)

    whole, warnings = content()
    for is_cut in (False, True):
        if is_cut:
            cut_small()
            assert content() == (whole, warnings)
        for count in (2, 7):
            shards = [content(shard=f"{number}/{count}")[0] for number in range(count)]
            assert b"".join(shards) == whole
            assert 0 < min(map(len, shards)) <= max(map(len, shards)) < 1.6 * len(whole) / count


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("output", ["out", "out.csv"])
def test_a_table(med, tmp_path, cut_small, name, output):
    (tmp_path / name).write_bytes(TABLES[name])
    flags = {"train": write_rows(tmp_path / "train", toy_rows(9)), "input": tmp_path / name}
    assert_cutting_changes_nothing(
        lambda **more: med("propose", **flags, **more), tmp_path / output, cut_small
    )


@pytest.fixture
def tag(deb, monkeypatch, tagger):
    monkeypatch.setattr(Tagger, "restore", lambda *_: tagger)
    return lambda **flags: deb("tag", model_dir=STORED / "tagger", **flags)


@pytest.fixture(scope="module")
def tagger():
    return Tagger.load(STORED / "tagger")


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("output", ["out", "out.csv"])
def test_a_text(tag, tmp_path, cut_small, name, output):
    (tmp_path / name).write_bytes(TEXTS[name])
    assert_cutting_changes_nothing(
        lambda **more: tag(input=tmp_path / name, **more), tmp_path / output, cut_small
    )


def test_workbooks(med, tag, tmp_path, cut_small):
    table = write_workbook(tmp_path / "table.xlsx", forms=[["Nouns"], HEADER, *ROWS])
    text = write_workbook(tmp_path / "text.xlsx", words=[("word", "tag"), *WORD_ROWS])

    def outputs():
        med("propose", train=table, input=table, output=tmp_path / "1.xlsx")
        tag(input=text, output=tmp_path / "2.xlsx")
        return [list(openpyxl.load_workbook(tmp_path / f"{n}.xlsx").active.values) for n in (1, 2)]

    whole = outputs()
    assert whole[0][2:] == ROWS
    cut_small()
    assert outputs() == whole


def test_predictions_with_their_probabilities_and_a_bar(med, tmp_path, cut_small):
    flags = {"model_dir": STORED / "edits", "input": write_rows(tmp_path / "in", ROWS), "nbest": 2}
    whole = med("predict", **flags)
    cut_small()
    cut = med("predict", **flags)
    assert [row.split("\t")[:3] for row in cut.out.splitlines()] == [
        row.split("\t")[:3] for row in whole.out.splitlines()
    ]
    assert all(float(row.split("\t")[3]) >= 0 for row in cut.out.splitlines())
    assert ("42/42" in cut.err, "42/42" in whole.err) == (True, False)


def test_a_late_fault_names_its_line_and_leaves_no_output(med, tag, tmp_path, cut_small):
    cut_small()
    train, path, output = write_rows(tmp_path / "train", ROWS), tmp_path / "in", tmp_path / "out"
    path.write_bytes(joined(ROWS, end="\r\n").encode() + "ä\t\tN;PL\n".encode("cp1252"))
    assert_refused(med("propose", train=train, input=path), "line 43: this is not utf-8")
    path.write_bytes(TEXTS["pipes.txt"] + b"el|X perro\n")
    result = tag(input=path, output=output)
    assert (result.status, "line 25: 'perro' is not word|TAG" in result.err) == (1, True)
    assert sorted(tmp_path.iterdir()) == [path, train]


def test_a_pipe_is_answered_before_it_ends(python, med, tmp_path):
    train = write_rows(tmp_path / "train", ROWS)
    propose = f"-m med_jax propose --train={train} --input=-"
    pipeline = f"yes 'pata\tN;NOM;PL' | {{sys.executable}} {propose}"
    start = "import subprocess, sys; subprocess.run(f{!r}, shell=True)".format
    assert python("-c", start(f"{pipeline} | head -n 1"), timeout=60).stdout.startswith(
        "pata\tpata"
    )
    assert (
        "--shard needs a file" in python("-c", start(f"{pipeline} --shard=0/2"), timeout=60).stderr
    )
    assert_refused(med("propose", train=train, input=train, shard="2/2"), "from 0 to N-1")


def test_python_takes_only_what_it_needs_from_an_endless_input(tagger, cut_small):
    def endless(item):
        while True:
            yield item

    cut_small()
    inflector, query = Inflector.load(STORED / "edits"), ("pata", "N;NOM;PL")
    assert next(inflector.stream(endless(query))).form == inflector.inflect(*query)
    assert next(tagger.stream(endless(["el", "perro"]))) == tagger.tag_batch(["el perro"])[0]
