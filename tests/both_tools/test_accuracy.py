"""Floors for the default recipes, on data that is irregular enough to show harm.

Each is about three points under the lowest of seeds 0, 1 and 2, since other hardware rounds
differently, which acts like another seed.
"""

import debias
import med_jax
from tests.helpers import FIXTURES


def test_the_default_inflector_keeps_its_accuracy(tmp_path):
    inflector = med_jax.train(FIXTURES / "german-train.tsv", tmp_path / "model")
    scores = inflector.score(med_jax.read_table(FIXTURES / "german-test.tsv").examples())
    assert scores.count == 230
    # The seeds give 80.4 to 82.2; relatives=0 gives 74.3.
    assert scores.accuracy >= 77.5


def test_the_default_tagger_keeps_its_accuracy(tmp_path):
    gold, english, spanish = (
        debias.read_corpus(FIXTURES / name)
        for name in ("spanish-gold.txt", "parallel.en", "parallel.es")
    )
    tagger = debias.train(gold, tmp_path / "model", projection=debias.project(english, spanish))
    right = []
    for line in (FIXTURES / "spanish-test.txt").read_text(encoding="utf-8").splitlines():
        wanted = [tuple(token.split("|")) for token in line.split()]
        given = tagger.tag([word for word, _ in wanted])
        right += [ours == theirs for ours, theirs in zip(given, wanted, strict=True)]
    assert len(right) == 435
    # The seeds give 92.0 to 93.3; the gold text alone gives 83.0.
    assert 100 * sum(right) / len(right) >= 89
