"""The training step: written for one member, then vmapped and jitted."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import optax

from med_jax.core.ensemble import Tree
from med_jax.core.settings import TrainingSettings

# (weights, batch, random key) -> scalar
Loss = Callable[[Tree, Tree, jax.Array], jax.Array]

_WARM_UP_SHARE = 0.03
_RESTART_HEIGHT = 0.5


class TrainState(NamedTuple):
    weights: Tree
    optimizer: Tree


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


def build_train_step(
    loss: Loss, settings: TrainingSettings
) -> Callable[..., tuple[TrainState, jax.Array]]:
    """Returns `(state, batch, members, step) -> (state, losses)`, which consumes its `state`.

    All but `step` have a leading member axis. Clipping is inside the `vmap`, so that one member's
    large gradient does not shrink the others'.
    """
    optimizer = build_optimizer(settings)

    def train_step(
        state: TrainState, batch: Tree, member: jax.Array, step: jax.Array
    ) -> tuple[TrainState, jax.Array]:
        key = jax.random.fold_in(member_keys(settings.seed, member)[1], step)
        with jax.default_matmul_precision(settings.precision):
            value, gradient = jax.value_and_grad(loss)(state.weights, batch, key)
        updates, optimizer_state = optimizer.update(gradient, state.optimizer, state.weights)
        return TrainState(optax.apply_updates(state.weights, updates), optimizer_state), value

    return jax.jit(jax.vmap(train_step, in_axes=(0, 0, 0, None)), donate_argnums=0)
