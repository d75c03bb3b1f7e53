"""The training step: written for one member, then vmapped, looped and jitted."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from med_jax.core.runtime.member_axis import Group, Tree, over_members
from med_jax.core.settings import TrainingSettings
from med_jax.core.training.feed import Feed

# (weights, batch, random key) -> scalar
Loss = Callable[[Tree, Tree, jax.Array], jax.Array]

_WARM_UP_SHARE = 0.03
_RESTART_HEIGHT = 0.5


class TrainState(NamedTuple):
    """The weights and the optimiser state, of one member or stacked for several."""

    weights: Tree
    optimizer: Tree


class Turn(NamedTuple):
    """The inputs for one call of the compiled program: consecutive steps of a group of members."""

    shapes: Any  # [steps]: indices into `Feed.shapes`
    choices: Tree  # [members, steps, ...]
    members: Any  # [members]
    first: Any  # []: the number of the first step
    length: Any  # []: how many of the steps to take


def build_optimizer(settings: TrainingSettings) -> optax.GradientTransformation:
    """Returns the optimiser for one member, with gradient clipping and its schedule."""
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
    """Returns a learning-rate schedule. Unless constant, it warms up to `peak` and decays to 0."""
    warm_up = int(_WARM_UP_SHARE * steps)
    if name == "cosine":
        return optax.warmup_cosine_decay_schedule(peak / 10, peak, warm_up, steps)
    if name == "linear":
        rise = optax.linear_schedule(peak / 10, peak, max(1, warm_up))
        fall = optax.linear_schedule(peak, 0, steps - warm_up)
        return optax.join_schedules([rise, fall], [warm_up])
    return optax.constant_schedule(peak)


def member_keys(seed: int, member: int | jax.Array) -> tuple[jax.Array, jax.Array]:
    """Returns a member's random keys for its initial weights and for its training noise."""
    initial, noise = jax.random.split(jax.random.fold_in(jax.random.key(seed), member))
    return initial, noise


def build_train_steps(loss: Loss, feed: Feed, settings: TrainingSettings, group: Group) -> Any:
    """Returns a jitted function `(tables, state, turn) -> (state, losses [members, steps])`.

    The function donates its `state` [members, ...], which cannot be used again. Clipping is inside
    the `vmap`, so that one member's large gradient does not shrink the others'.
    """
    optimizer = build_optimizer(settings)

    def gradient_in(
        shape: Any, tables: Tree, weights: Tree, choices: Tree, key: jax.Array
    ) -> tuple[jax.Array, Tree]:
        batch = group.share_rows(feed.assemble(tables, choices, shape), feed.row_axis)
        with jax.default_matmul_precision(settings.precision):
            return jax.value_and_grad(loss)(weights, batch, key)

    def train_steps(tables: Tree, state: TrainState, turn: Turn) -> tuple[TrainState, jax.Array]:
        # Members share the shapes, or under `vmap` the switch would run all its branches.
        branches = [functools.partial(gradient_in, shape, tables) for shape in feed.shapes]

        def of_member(state: TrainState, choices: Tree, member: jax.Array) -> Any:
            def advance(index: int, carried: tuple[TrainState, jax.Array]) -> Any:
                (weights, optimizer_state), losses = carried
                key = jax.random.fold_in(member_keys(settings.seed, member)[1], turn.first + index)
                chosen = jax.tree.map(lambda leaf: leaf[index], choices)
                value, gradient = jax.lax.switch(turn.shapes[index], branches, weights, chosen, key)
                # optax mixes its integer step count with floats, which strict promotion refuses.
                with jax.numpy_dtype_promotion("standard"):
                    updates, optimizer_state = optimizer.update(gradient, optimizer_state, weights)
                state = TrainState(optax.apply_updates(weights, updates), optimizer_state)
                return state, losses.at[index].set(value)

            return jax.lax.fori_loop(0, turn.length, advance, (state, jnp.zeros(len(turn.shapes))))

        return over_members(of_member, state, turn.choices, turn.members)

    whole = group.sharding()
    return jax.jit(train_steps, donate_argnums=1, in_shardings=whole, out_shardings=whole)
