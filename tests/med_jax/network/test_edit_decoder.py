import dataclasses

import jax
import numpy as np
import pytest

from med_jax import PRESETS
from med_jax.core.arrays.batching import Selection
from med_jax.core.runtime import member_axis
from med_jax.data.examples import Example, Query
from med_jax.data.table import REINFLECTION
from med_jax.features.edits.training_set import EditTrainingSet
from med_jax.inference.ensemble import EnsembleDecoder
from med_jax.network.inputs import COPY, END, UNKNOWN
from med_jax.network.loss import batch_loss
from med_jax.saved_model import SavedModel
from med_jax.training.batches import InflectionFeed
from tests.helpers import assert_gradient, in_float64, random_weights
from tests.reference import edits as reference

CONFIG = dataclasses.replace(
    PRESETS["default"], embedding_size=6, hidden_size=5, maxout_size=4, relatives=3, dropout=0.0
)
TABLES = [("hut", "hüte", "hüten", "huts"), ("tan", "getant", "tante", "ton")]
TAGS = ["N;SG", "N;PL", "N;PL;DAT", "N;GEN"]
EXAMPLES = [Example(Query(t[n - 1], TAGS[n], TAGS[n - 1]), t[n]) for t in TABLES for n in range(4)]
SAVED = SavedModel.of(EXAMPLES, REINFLECTION, CONFIG)
MODEL, FEATURIZER = SAVED.scheme.network(), SAVED.scheme.featurizer(EXAMPLES)


def unpadded(batch):
    def real(ids):
        return ids[ids > 0].tolist()

    (source, tags, source_tags, hints), target = batch
    for row in np.flatnonzero(source.any(axis=1)):
        relatives = [
            (real(script), real(own_tags), similarity)
            for script, own_tags, similarity in zip(*(part[row] for part in hints), strict=True)
            if script.any()
        ]
        yield (
            real(source[row]),
            real(tags[row]),
            real(source_tags[row]),
            relatives,
            real(target[row])[1:],
        )


def training_batch(member=0, seed=0, rows=17):
    chosen = Selection(np.arange(16), rows, (9, 16))
    data = EditTrainingSet(FEATURIZER)
    choices = data.choose(chosen, member, np.random.default_rng(seed))
    batch = InflectionFeed(SAVED).assemble(data.tables, choices, data.widths(*chosen.widths))
    return jax.device_get(batch)


def test_loss_and_every_weights_gradient_follow_the_equations():
    weights, batch = random_weights(MODEL), training_batch()
    rows = list(unpadded(batch))
    assert len({len(relatives) for *_, relatives, _ in rows}) > 2
    loss, gradient = jax.jit(jax.value_and_grad(batch_loss, 1), static_argnums=0)(
        MODEL, weights, batch, jax.random.key(0)
    )

    def expected(weights):
        return reference.loss(weights, MODEL.sizes, rows, CONFIG.label_smoothing)

    assert loss == pytest.approx(expected(in_float64(weights)), rel=1e-5)
    assert_gradient(gradient, expected, weights)


@pytest.mark.parametrize("member", [0, 1])
def test_made_up_stems_differ_only_in_letters_that_are_copied(member):
    first, second = (training_batch(member, seed) for seed in (0, 1))
    np.testing.assert_array_equal(first.target, second.target)
    changes = 0
    for (one, *_, script), (other, *_) in zip(unpadded(first), unpadded(second), strict=True):
        for edit, (place, *_) in zip(script, reference.cursors(script), strict=True):
            changes += edit == COPY and one[place] != other[place]
        changes -= sum(a != b for a, b in zip(one, other, strict=True))
    assert changes == 0
    assert (first.inputs.source != second.inputs.source).any()
    assert UNKNOWN in first.inputs.source


def test_a_search_keeps_unknown_letters_and_scores_as_the_rescoring_does():
    members = [random_weights(MODEL, seed, scale=0.4) for seed in range(2)]
    for member in members:
        member["decoder"]["alphabet"]["bias"][[END, COPY]] += 6
    decoder = EnsembleDecoder(MODEL, member_axis.stack(members))
    queries = [Query("hut", "N;PL;DAT", "N;SG"), Query("tжan猫", "N;GEN", "N;PL")]
    encoded = FEATURIZER.encode(queries)
    hypotheses = decoder.hypotheses(encoded, beam_size=3)
    found = [form for of_member in hypotheses[1] for form, score in of_member if np.isfinite(score)]
    assert len(found) == 6
    assert all(form.count("ж") == form.count("猫") == 1 for form in found)

    # A word's copy has one script only that needs no writing, so both must score the same one.
    copies = [query.source for query in queries]
    scores = decoder.scores(encoded, np.arange(2), copies)
    for copy, votes, expected in zip(copies, hypotheses, scores, strict=True):
        searched = [max(score for form, score in of_member if form == copy) for of_member in votes]
        np.testing.assert_allclose(searched, expected, atol=1e-4)
