"""A language in which only a word's other forms show which of two classes it belongs to."""

import dataclasses
import random

import pytest

from med_jax import PRESETS, train
from med_jax.data.examples import Answer, Example, Query
from med_jax.data.paradigms import Paradigms
from med_jax.data.spelling import Spelling
from med_jax.data.tagset import Tagset
from med_jax.inference.analogy import Analogies
from tests.helpers import toy_rows, write_rows

ENDINGS = {"N;NOM;PL": ("n", "ri"), "N;DAT;PL": ("nu", "rim"), "N;GEN;PL": ("nt", "ra")}


def tables(lemmas, seed):
    rng = random.Random(seed)
    return [
        (lemma, lemma + endings[kind], tag)
        for lemma, kind in ((lemma, rng.randrange(2)) for lemma in lemmas)
        for tag, endings in ENDINGS.items()
    ]


@pytest.fixture(scope="module")
def language(tmp_path_factory):
    folder, lemmas = tmp_path_factory.mktemp("classes"), [row[0] for row in toy_rows(120)[::3]]
    config = dataclasses.replace(PRESETS["default"], steps=200, ensemble_size=2, hold_out=False)
    data = write_rows(folder / "train.tsv", tables(lemmas[:100], 0))
    return folder / "model", train(data, folder / "model", config), tables(lemmas[100:], 1)


def test_a_given_form_decides_the_rest_of_its_table(language, med, tmp_path):
    folder, inflector, gold = language
    rows = [(lemma, form if tag == "N;DAT;PL" else "", tag) for lemma, form, tag in gold]
    result = med("paradigm", model_dir=folder, input=write_rows(tmp_path / "in.tsv", rows))
    assert result.out.splitlines() == list(map("\t".join, gold))

    informed = inflector.complete([((lemma, tag), form) for lemma, form, tag in rows])
    assert [answer.form for answer in informed] == [form for _, form, _ in gold]
    assert informed[1].probability is None
    blind = [answers[0] for answers in inflector.nbest([(row[0], row[2]) for row in gold], 1)]
    assert sum(answer.form == row[1] for answer, row in zip(blind, gold, strict=True)) < 50
    assert sum(a.probability for a in blind[::3]) < sum(a.probability for a in informed[::3])


def test_the_part_of_speech_is_that_of_similar_words():
    rows = [("singen", "V;PST"), ("lachen", "V.PTCP"), ("Haus", "N;PL"), ("Hund", "N;GEN")]
    examples = [Example(Query(*row), "x") for row in rows]
    cells = Paradigms(examples, Tagset.of(examples), Spelling.of(examples)).cells
    assert [query.tag for query in cells("bringen")] == ["V.PTCP", "V;PST"]
    assert [query.tag for query in cells("Hand")] == ["N;GEN", "N;PL"]
    assert [query.tag for query in cells("bringen", pos="n")] == ["N;GEN", "N;PL"]


def test_a_cell_that_always_equals_another_follows_it_however_irregular():
    plurals = {"Hund": "Hunde", "Frau": "Frauen", "Kind": "Kinder", "Auto": "Autos"}
    examples = [Example(Query(w, tag), plurals[w]) for w in plurals for tag in ("NOM", "ACC")]
    examples += [Example(Query(word, "SG"), word) for word in plurals]
    query, guess = Query("Mann", "ACC"), Answer("Mannen", 0.4)

    def revised(tag, form):
        given = [Example(Query("Mann", tag), form)]
        return Analogies(examples, Tagset.of(examples), Spelling.of(examples), given).revise(
            query, guess
        )

    assert revised("NOM", "Männer") == ("Männer", 0.8)
    assert revised("SG", "Mann") == guess
