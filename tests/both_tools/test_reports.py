import json
import re
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest

from med_jax import Inflector, read_table
from med_jax.data.examples import Example, Query
from med_jax.reports.page import attention_maps
from tests.helpers import STORED, assert_refused, toy_rows, write_rows

HOSTILE = "<script>alert(1)</script><b>&amp;"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = "".join(self.texts)

    def handle_starttag(self, name, attributes):
        self.elements.append((name, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    def assert_self_contained_and_inert(self):
        assert {"script", "b", "link", "a"}.isdisjoint(name for name, _ in self.elements)
        (source,) = [found["src"] for _, found in self.elements if "src" in found]
        assert source.startswith("data:image/png")
        assert HOSTILE in self.texts


def with_metrics(name, tmp_path):
    folder = shutil.copytree(STORED / name, tmp_path / "<b>model")
    (folder / "metrics.jsonl").write_text('{"step": 1, "loss": 2}\n{"step": 2, "loss": 1}\n')
    return folder


@pytest.mark.parametrize("name", ["edits", "letters"])
def test_an_inflectors_page_agrees_with_evaluate(med, tmp_path, name):
    rows = [
        (row.query.source, row.form, row.query.tag)
        for row in read_table(STORED / f"{name}.tsv").rows
    ]
    gold = write_rows(
        tmp_path / "gold", [*rows, ("pata", HOSTILE, "N;NOM;PL"), ("שלום", "x", "N;GEN;PL")]
    )
    model, output = with_metrics(name, tmp_path), tmp_path / "report.html"
    assert med("report", model_dir=model, gold=gold, output=output).status == 0
    page = Page(output)
    page.assert_self_contained_and_inert()
    med("predict", model_dir=model, input=gold, output=tmp_path / "forms")
    scores = json.loads(med("evaluate", "--json", gold=gold, predictions=tmp_path / "forms").out)
    assert f"{scores['accuracy']:.1f}% of {len(rows) + 2} rows" in page.text
    assert "<bdi>שלום</bdi>" in output.read_text(encoding="utf-8")
    assert [name for name, _ in page.elements].count("figure") == 6

    assert med("report", model_dir=STORED / name, output=output).status == 0
    assert ("Attention" in Page(output).texts, "Accuracy by tag" in Page(output).texts) == (
        True,
        False,
    )
    assert_refused(med("report", model_dir=model, gold=gold, output=gold), "would replace an input")


@pytest.mark.parametrize(
    ("name", "written", "read"),
    [
        ("edits", "+u +◌̈ p a t a </w>", "OUT=GEN OUT=N OUT=SG p a t a </w>"),
        ("letters", "ü p a t a </w>", "<w> OUT=N OUT=GEN OUT=SG p a t a </w>"),
    ],
)
def test_attention_is_a_distribution_over_what_is_labelled(name, written, read):
    longer = Example(Query(toy_rows(1)[0][0] * 3, "N;NOM;PL"), "patalar")
    (found, weights), _ = attention_maps(
        Inflector.load(STORED / name), [Example(Query("pata", "N;GEN;SG"), "üpata"), longer]
    )
    assert (found.written, found.read) == (written.split(), read.split())
    assert weights.shape == (len(found.written), len(found.read))
    np.testing.assert_allclose(weights.sum(axis=1), 1, rtol=1e-5)
    if name == "edits":
        assert [found.read[column] for _, column in found.cursor] == [*"pppata", "</w>"]


def test_a_taggers_page(deb, tmp_path):
    gold, output = tmp_path / "gold.txt", tmp_path / "report.html"
    gold.write_text(f"el|DET {HOSTILE}|ODD perro|_\n", encoding="utf-8")
    result = deb("report", model_dir=with_metrics("tagger", tmp_path), gold=gold, output=output)
    assert (result.status, "never gives the tags ODD" in result.err) == (0, True)
    page = Page(output)
    page.assert_self_contained_and_inert()
    assert re.search(r"\D50\.0% of 2 words", page.text)
    assert {"Confusions", "The bias matrix A"} <= set(page.texts)
