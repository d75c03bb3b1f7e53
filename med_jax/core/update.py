"""The training step: written for one member, then vmapped, looped and jitted."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from med_jax.core.ensemble import Group, Tree
from med_jax.core.feed import Draw, Feed
from med_jax.core.settings import TrainingSettings

# (weights, batch, random key) -> scalar
Loss = Callable[[Tree, Tree, jax.Array], jax.Array]

_WARM_UP_SHARE = 0.03
_RESTART_HEIGHT = 0.5


class TrainState(NamedTuple):
    weights: Tree
    optimizer: Tree


class Turn(NamedTuple):
    """Some steps of some members."""

    draws: Draw  # shapes [steps], and choices [steps, members, ...]
    members: Any  # [members]
    first: Any  # []: the number of the first step
    length: Any  # []: how many of the draws to use


def build_optimizer(settings: TrainingSettings) -> optax.GradientTransformation:
    assert settings.steps is not None
    rate = _schedule(settings.schedule, settings.learning_rate, settings.steps)
    if restart := settings.restart_step:
        first = _schedule(settings.schedule, settings.learning_rate, restart)
        peak = _RESTART_HEIGHT * settings.learning_rate
        second = _schedule(settings.schedule, peak, settings.steps - restart)
        rate = optax.join_schedules([first, second], [restart])
    rules = {
        "adamw": optax.adamw(rate, b2=0.98, weight_decay=settings.weight_decay or 0),
        "adadelta": optax.adadelta(rate, rho=0.95, eps=1e-6),
        "sgd": optax.sgd(rate),
    }
    return optax.chain(optax.clip_by_global_norm(settings.clip_norm), rules[settings.optimizer])


def _schedule(name: str, peak: float, steps: int) -> optax.Schedule:
    warm_up = int(_WARM_UP_SHARE * steps)
    if name == "cosine":
        return optax.warmup_cosine_decay_schedule(peak / 10, peak, warm_up, steps)
    if name == "linear":
        rise = optax.linear_schedule(peak / 10, peak, max(1, warm_up))
        fall = optax.linear_schedule(peak, 0, steps - warm_up)
        return optax.join_schedules([rise, fall], [warm_up])
    return optax.constant_schedule(peak)


def member_keys(seed: int, member: int | jax.Array) -> tuple[jax.Array, jax.Array]:
    """A member's keys for its initial weights and for its training noise."""
    initial, noise = jax.random.split(jax.random.fold_in(jax.random.key(seed), member))
    return initial, noise


def build_train_steps(loss: Loss, feed: Feed, settings: TrainingSettings, group: Group) -> Any:
    """Returns `(tables, state, turn) -> (state, losses [steps, members])`, as one dispatch.

    It consumes its `state` [members, ...]. Clipping is inside the `vmap`, so that one member's
    large gradient does not shrink the others'.
    """
    optimizer = build_optimizer(settings)

    def gradient_in(
        shape: Any, tables: Tree, weights: Tree, choices: Tree, key: jax.Array
    ) -> tuple[jax.Array, Tree]:
        batch = group.share_rows(feed.assemble(tables, choices, shape), feed.row_axis)
        with jax.default_matmul_precision(settings.precision):
            return jax.value_and_grad(loss)(weights, batch, key)

    def train_step(
        tables: Tree, state: TrainState, draw: Draw, member: jax.Array, step: jax.Array
    ) -> tuple[TrainState, jax.Array]:
        key = jax.random.fold_in(member_keys(settings.seed, member)[1], step)
        branches = [functools.partial(gradient_in, shape) for shape in feed.shapes]
        value, gradient = jax.lax.switch(
            draw.shape, branches, tables, state.weights, draw.choices, key
        )
        updates, optimizer_state = optimizer.update(gradient, state.optimizer, state.weights)
        return TrainState(optax.apply_updates(state.weights, updates), optimizer_state), value

    # Members share the shape, or the switch would run all its branches.
    step_all = jax.vmap(train_step, in_axes=(None, 0, Draw(None, 0), 0, None))

    def train_steps(tables: Tree, state: TrainState, turn: Turn) -> tuple[TrainState, jax.Array]:
        def advance(index: int, carried: tuple[TrainState, jax.Array]) -> tuple[Any, jax.Array]:
            draw = jax.tree.map(lambda leaf: leaf[index], turn.draws)
            state, values = step_all(tables, carried[0], draw, turn.members, turn.first + index)
            return state, carried[1].at[index].set(values)

        losses = jnp.zeros((len(turn.draws.shape), len(turn.members)))
        return jax.lax.fori_loop(0, turn.length, advance, (state, losses))

    whole = group.sharding()
    return jax.jit(train_steps, donate_argnums=1, in_shardings=whole, out_shardings=whole)
