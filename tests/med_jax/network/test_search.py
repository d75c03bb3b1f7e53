import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from med_jax.core.arrays.batching import PAD
from med_jax.core.runtime import member_axis
from med_jax.inference.ensemble import decode_batch
from med_jax.network.inputs import END, START, Inputs
from med_jax.network.search import search
from tests.helpers import in_float64, pad, random_sequences, random_weights, tiny_model
from tests.reference import med as reference

MODEL = tiny_model()
LETTERS = range(END + 1, MODEL.sizes.target)
SOURCES = random_sequences(MODEL.sizes.source, [2, 5, 3, 4])


def members():
    weights = [random_weights(MODEL, seed, scale=0.9) for seed in range(3)]
    for member in weights:
        member["decoder"]["alphabet_bias"][END] += 1.5
    return weights


def decode(weights, limit, beam_size):
    source = member_axis.stack([Inputs(pad(SOURCES, len(SOURCES) + 1, 9))] * len(weights))
    limits = np.array([limit] * len(SOURCES) + [0], np.int32)
    found = decode_batch(MODEL, member_axis.stack(weights), source, limits, limit + 2, beam_size)
    return jax.device_get(found)


def unpadded(letters):
    return [letter for letter in letters.tolist() if letter != PAD]


def test_greedy_search_of_vmapped_members_equals_a_loop_over_the_equations():
    weights = members()
    letters, scores = decode(weights, limit=8, beam_size=1)
    for (m, member), (b, source) in itertools.product(enumerate(weights), enumerate(SOURCES)):
        member, output = in_float64(member), [START]
        while output[-1] != END and len(output) <= 8:
            row = reference.log_probabilities(member, source, output)[-1]
            output.append(max([*LETTERS, END] if output[1:] else LETTERS, key=row.__getitem__))
        assert unpadded(letters[m, 0, b]) == output[1:]
        ended = output[-1] == END
        expected = reference.log_probability(member, source, output) if ended else -np.inf
        assert scores[m, 0, b] == pytest.approx(expected, abs=1e-4)
    real = scores[:, 0, : len(SOURCES)]
    assert np.isfinite(real).any()
    assert np.isinf(real).any()


def test_a_beam_wide_enough_finds_every_form_in_order():
    weights = members()[:1]
    forms = [[*form, END] for n in (1, 2) for form in itertools.product(LETTERS, repeat=n)]
    letters, scores = decode(weights, limit=3, beam_size=40)
    for b, source in enumerate(SOURCES):
        member = in_float64(weights[0])
        expected = sorted(
            ((reference.log_probability(member, source, [START, *form]), form) for form in forms),
            reverse=True,
        )
        assert [unpadded(x) for x in letters[0, : len(forms), b]] == [form for _, form in expected]
        np.testing.assert_allclose(scores[0, : len(forms), b], [s for s, _ in expected], atol=1e-4)
        assert np.all(scores[0, len(forms) :, b] == -np.inf)


def test_a_narrow_beam_reports_its_forms_true_scores():
    weights = members()
    letters, scores = decode(weights, limit=8, beam_size=3)
    found = np.argwhere(np.isfinite(scores))
    assert len(found) > 10
    for m, k, b in found:
        target = [START, *unpadded(letters[m, k, b])]
        expected = reference.log_probability(in_float64(weights[m]), SOURCES[b], target)
        assert scores[m, k, b] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("beam_size", [1, 2])
def test_search_stops_when_every_word_has_ended(beam_size):
    calls = []

    def step(letters_left, previous):
        jax.debug.callback(lambda: calls.append(1))
        end = jnp.where(letters_left[:, 0] > 0, -50.0, 50.0)
        logits = jnp.zeros((len(previous), 5)).at[:, END].set(end)
        return letters_left - 1, jax.nn.log_softmax(logits)

    run = jax.jit(lambda state: search(step, state, jnp.array([99, 99]), 99, beam_size))
    letters, _ = run(jnp.array([[2.0], [4.0]]))
    jax.effects_barrier()
    assert [len(unpadded(np.asarray(word))) for word in letters[0]] == [3, 5]
    assert len(calls) == 5
