"""Models and a projection as each format version stored them, with the answers that they gave.

Never make these again: a change that they fail needs a new format version and a migration.
"""

import pytest

from debias import Projection, Tagger, read_corpus
from debias.formats import projection_file
from med_jax import Inflector, read_table
from med_jax.core.storage import folder
from med_jax.core.storage.migrations import current_version
from tests.helpers import ROOT

STORED = ROOT / "tests" / "stored"
VERSIONS = range(1, current_version(folder.MIGRATIONS) + 1)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", ["edits", "letters"])
def test_an_inflector_gives_its_stored_answers(version, name):
    table = read_table(STORED / str(version) / f"{name}.tsv")
    answers = [a for a, *_ in Inflector.load(STORED / str(version) / name).nbest(table.queries, 1)]
    assert [answer.form for answer in answers] == [row.form for row in table.rows]
    expected = [row.probability for row in table.rows]
    assert [answer.probability for answer in answers] == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_tagger_gives_its_stored_answers(version):
    corpus = read_corpus(STORED / str(version) / "tagger.txt")
    tagger = Tagger.load(STORED / str(version) / "tagger")
    assert tagger.tag_batch(corpus.words) == [sentence.tags for sentence in corpus.sentences]
    assert tagger.bias_matrix().values.shape[0] == len(tagger.tags)


@pytest.mark.parametrize("version", range(1, current_version(projection_file.MIGRATIONS) + 1))
def test_a_projection_opens_whole(version):
    assert Projection.read(STORED / f"projection-{version}.jsonl").sentences == [
        (["el", "perro", "duerme"], ["DET", "NOUN", "VERB"], {"DET": 1, "NOUN": 1, "VERB": 1}, 1),
        (["canta", "hoy"], ["VERB", None], {"PRON": 1, "VERB": 1}, 0.5),
    ]
