import dataclasses

import jax
import numpy as np
import pytest

from med_jax import PRESETS
from med_jax.network.inputs import Sizes
from med_jax.network.letter_decoder import LetterDecoder
from med_jax.network.loss import batch_loss
from med_jax.network.model import Med, initial_weights, start_decoding
from tests.helpers import (
    TINY,
    as_batch,
    assert_gradient,
    flat,
    in_float64,
    numerical_slope,
    random_sequences,
    random_weights,
    tiny_model,
)
from tests.reference import med as reference

KEY = jax.random.key(0)
loss_and_gradient = jax.jit(jax.value_and_grad(batch_loss, argnums=1), static_argnums=0)


def examples(model, source_lengths=(3, 1, 5), target_lengths=(2, 4, 1)):
    return (
        random_sequences(model.sizes.source, source_lengths),
        random_sequences(model.sizes.target, target_lengths, seed=1),
    )


@pytest.mark.parametrize("source_symbols", [11, 200], ids=["small table", "large table"])
def test_loss_and_every_weights_gradient_follow_the_equations(source_symbols):
    model = Med(TINY, Sizes(source_symbols, 6), LetterDecoder)
    weights, (sources, targets) = random_weights(model), examples(model)
    loss, gradient = loss_and_gradient(model, weights, as_batch(sources, targets), KEY)
    assert loss == pytest.approx(reference.loss(in_float64(weights), sources, targets), rel=1e-5)

    assert_gradient(gradient, lambda w: reference.loss(w, sources, targets), weights)


def test_loss_and_gradient_follow_the_equations_at_the_papers_size():
    model = Med(PRESETS["paper"], Sizes(110, 61), LetterDecoder)
    weights = random_weights(model, scale=0.12)
    sources, targets = examples(model, range(8, 28), range(22, 2, -1))
    loss, gradient = loss_and_gradient(model, weights, as_batch(sources, targets), KEY)
    assert loss == pytest.approx(reference.loss(in_float64(weights), sources, targets), rel=1e-5)
    for direction in map(in_float64, [gradient, random_weights(model, seed=1)]):
        expected = numerical_slope(
            lambda w: reference.loss(w, sources, targets), weights, direction, 1e-8
        )
        assert flat(gradient) @ flat(direction) == pytest.approx(expected, rel=1e-3)


def test_padding_changes_neither_loss_nor_gradient():
    model = tiny_model()
    weights, rows = random_weights(model), examples(model)
    tight = loss_and_gradient(model, weights, as_batch(*rows), KEY)
    loose = loss_and_gradient(model, weights, as_batch(*rows, spare_rows=2, spare_width=4), KEY)
    np.testing.assert_allclose(flat(loose), flat(tight), atol=1e-5)


def test_decoding_steps_follow_the_equations():
    model = tiny_model()
    weights, (sources, targets) = random_weights(model), examples(model, target_lengths=(3, 3, 3))
    batch = as_batch(sources, targets)

    @jax.jit
    def decode(weights):
        step, state = start_decoding(model, weights, batch.inputs)
        return jax.lax.scan(step, state, batch.target.T)[1].swapaxes(0, 1)

    for actual, source, target in zip(decode(weights), sources, targets, strict=True):
        expected = reference.log_probabilities(in_float64(weights), source, target)
        np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_the_paper_starts_from_identities_but_for_the_decoders_recurrence():
    model = Med(PRESETS["paper"], Sizes(110, 61), LetterDecoder)
    weights = jax.jit(initial_weights, static_argnums=0)(model, KEY)
    orthogonal = []
    for path, leaf in jax.tree.leaves_with_path(jax.device_get(weights)):
        if path[0].key == "decoder" and path[1].key.startswith("recurrent"):
            np.testing.assert_allclose(leaf @ leaf.T, np.eye(100), atol=1e-5)
            orthogonal.append(float(leaf[0, 0]))
        else:
            np.testing.assert_array_equal(leaf, np.eye(*leaf.shape) if leaf.ndim == 2 else 0)
    assert len(set(orthogonal)) == 3
    assert weights["decoder"]["output_context"]["kernel"].shape == (200, 100)
    assert weights["decoder"]["widen"].shape == (50, 300)


def test_dropout_depends_on_the_key_and_is_off_without_one():
    model, plain = tiny_model(dataclasses.replace(TINY, dropout=0.5)), tiny_model()
    weights, batch = random_weights(model), as_batch(*examples(model))
    losses = [loss_and_gradient(model, weights, batch, jax.random.key(n))[0] for n in (0, 0, 1)]
    assert losses[0] == losses[1] != losses[2]
    np.testing.assert_array_equal(
        *(jax.jit(m.apply)({"params": weights}, *batch) for m in (model, plain))
    )
