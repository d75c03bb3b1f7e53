"""Past a limit, the real command refuses clearly, in a process that has 2 GB."""

import dataclasses
import gzip
import sys

import pytest

from med_jax import Inflector
from med_jax.core.io import files
from med_jax.data.examples import Example, Query
from tests.helpers import STORED, toy_rows

GOOD = "".join("\t".join(row) + "\n" for row in toy_rows(2))
TOO_MUCH = {
    "letters in a word": ("med_jax", lambda: f"{GOOD}a\t{'b' * 10**7}\tN;PL", "line 7: a word has"),
    "subtags": ("med_jax", lambda: f"{GOOD}a\tb\t{'N;' * 65}", "line 7: a tag has 65 subtags"),
    "nesting": ("med_jax", lambda: f"{GOOD}a\tb\t{'N(' * 300}{')' * 300}", "over 8 deep"),
    "columns": ("med_jax", lambda: "a\t" * 10**6 + "a", "1,000,001 columns"),
    "alphabet": (
        "med_jax",
        lambda: "".join(f"{chr(0x4E00 + n)}\ta\tN;PL\n" for n in range(10_000)),
        "10,001 different letters",
    ),
    "subtag vocabulary": (
        "med_jax",
        lambda: "".join(f"a\tb\tN;X{n}\n" for n in range(1000)),
        "1,001 different subtags",
    ),
    "sentence": ("debias", lambda: "a N\n" * 10_001, "line 1: a sentence has 10,001 words"),
    "line": ("debias", lambda: "a|N " * 10**7, "line 1: a line has"),
    "tagset": ("debias", lambda: "".join(f"a|T{n}\n" for n in range(1001)), "1,001 different tags"),
}


def assert_refused_within_the_cap(python, tool, path, phrase):
    flag = "--train" if tool == "med_jax" else "--gold"
    model = path.with_name("model")
    run = python("-m", tool, "train", f"{flag}={path}", f"--model_dir={model}", ulimit="-v 2000000")
    assert run.returncode == 1
    (message,) = run.stderr.splitlines()
    assert phrase in message
    assert len(message) < 500
    assert not model.exists()


@pytest.mark.parametrize("name", TOO_MUCH)
def test_input_past_a_limit_is_refused(python, tmp_path, name):
    tool, content, phrase = TOO_MUCH[name]
    (tmp_path / "data").write_text(content(), encoding="utf-8")
    assert_refused_within_the_cap(python, tool, tmp_path / "data", phrase)


def test_a_file_that_unpacks_past_the_limit_is_refused(python, tmp_path):
    block = 10**7
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a" * block) * (5 * files.MAX_BYTES // block))
    assert_refused_within_the_cap(python, "med_jax", tmp_path / "a.gz", "over the limit of 500 MB")


def large_file(path, line):
    with path.open("w") as stream:
        stream.writelines(map(line.format, range(600_000)))
    return path


def peak_megabytes(python, tool, path):
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1000)"
    )
    return int(python("-c", script, sys.executable, "-m", tool, "check", path).stdout.split()[-1])


@pytest.mark.skipif(sys.platform != "linux", reason="the unit of ru_maxrss differs elsewhere")
@pytest.mark.parametrize(
    ("tool", "line"), [("med_jax", "w{0}\tw{0}s\tN;PL\n"), ("debias", "w{}|N a|V\n")]
)
def test_check_does_not_hold_a_file_in_memory(python, tmp_path, tool, line):
    assert peak_megabytes(python, tool, large_file(tmp_path / "data", line)) < 200


def test_a_file_that_would_not_fit_in_memory_is_refused_before_it_is_parsed(python, tmp_path):
    (tmp_path / "data").write_text("a\tb\tN;PL\n" * 5_000_000)
    assert_refused_within_the_cap(python, "med_jax", tmp_path / "data", "limit for this machine")


def test_a_row_of_flags_is_split_in_linear_time(python):
    script = "from debias import Tokenizer; print(len(Tokenizer().tokenize('🇪🇸🇩🇪' * 10**5)))"
    assert python("-c", script, timeout=30).stdout == "200000\n"


def test_a_lemmas_forms_are_looked_up_without_comparing_each_with_each(monkeypatch):
    stored = Inflector.load(STORED / "edits")
    examples = [Example(Query("pata", f"N;A{n // 50};B{n % 50}"), f"pata{n}") for n in range(2500)]
    saved = dataclasses.replace(stored.saved, examples=examples)
    arranged, arrange = [], saved.tagset.arrange
    monkeypatch.setitem(vars(saved.tagset), "arrange", lambda t: arranged.append(t) or arrange(t))
    answers = Inflector(saved, stored.weights).inflect_batch(query for query, _ in examples)
    assert answers == [form for _, form in examples]
    assert len(arranged) < 20 * len(examples)
