import dataclasses
import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from med_jax.core.runtime import member_axis
from med_jax.core.training.feed import Draw, Feed
from med_jax.core.training.members import draw_turn
from med_jax.core.training.step import TrainState, build_optimizer, build_train_steps
from med_jax.network.loss import batch_loss
from tests.helpers import TINY, as_batch, flat, random_sequences, random_weights, tiny_model
from tests.reference import med as reference


def batch_of(seed):
    return as_batch(random_sequences(11, [3, 1, 5], seed), random_sequences(6, [2, 4, 1], seed))


class NumberedBatches(Feed):
    """Two shapes in turn, with the same content but for padding."""

    tables = member_axis.stack([batch_of(seed) for seed in range(30)])
    shapes = (0, 2)

    def draw(self, member, step):
        return Draw(step % 2, 10 * member + step)

    def assemble(self, tables, choices, shape):
        return jax.tree.map(lambda table: jnp.pad(table[choices], [(0, 0), (0, shape)]), tables)


@functools.cache
def steps_for(config):
    loss = functools.partial(batch_loss, tiny_model(config))
    return build_train_steps(loss, NumberedBatches(), config, member_axis.training_groups([0])[0])


def train(config, weights, members, steps=3):
    """The weights of `members`, trained together in one dispatch."""
    optimizer, feed = build_optimizer(config), NumberedBatches()
    state = member_axis.stack([TrainState(weights[m], optimizer.init(weights[m])) for m in members])
    turn = draw_turn(feed, member_axis.Group(members, ()), range(3), 4)
    state, _ = steps_for(config)(feed.tables, state, turn._replace(length=np.int32(steps)))
    return [jax.tree.map(lambda x, i=i: np.array(x[i]), state.weights) for i in range(len(members))]


@pytest.fixture
def weights():
    return [random_weights(tiny_model(), seed) for seed in range(3)]


def test_the_papers_step_is_clipped_adadelta(weights):
    gradient = jax.jit(jax.grad(functools.partial(batch_loss, tiny_model())))
    path = [train(TINY, weights, [0, 1, 2], steps)[0] for steps in range(4)]
    gradients = [flat(gradient(path[n], batch_of(n), jax.random.key(0))) for n in range(3)]
    assert np.linalg.norm(gradients[0]) > 1
    expected = reference.clipped_adadelta(flat(weights[0]).astype(float), gradients)
    np.testing.assert_allclose(flat(path[3]), expected, atol=1e-6)


def test_vmapped_members_equal_a_loop_over_them(weights):
    config = dataclasses.replace(TINY, dropout=0.3, label_smoothing=0.1)
    together = train(config, weights, [0, 1, 2])
    for member in range(3):
        (alone,) = train(config, weights, [member])
        np.testing.assert_allclose(flat(together[member]), flat(alone), atol=1e-5)
        assert np.abs(flat(alone) - flat(weights[member])).max() > 1e-3


@pytest.mark.parametrize("factor", [30, np.nan])
def test_one_members_gradient_does_not_reach_the_others(weights, factor):
    calm = train(TINY, weights, [0, 1, 2])
    weights[1] = jax.tree.map(lambda leaf: leaf * np.float32(factor), weights[1])
    disturbed = train(TINY, weights, [0, 1, 2])
    np.testing.assert_array_equal(flat(calm[::2]), flat(disturbed[::2]))
