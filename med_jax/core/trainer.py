"""An ensemble in training: its state on the devices, and the steps that advance it."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import NamedTuple

import jax
import numpy as np

from med_jax.core import ensemble
from med_jax.core.ensemble import Group, Tree
from med_jax.core.settings import TrainingSettings
from med_jax.core.update import Loss, TrainState, build_optimizer, build_train_step, member_keys

# Long enough for a member's weights to stay in a core's cache, short enough to share cores evenly.
_STEPS_PER_TURN = 10


@dataclasses.dataclass(frozen=True)
class Task:
    """What a model tells the training loop. Only the last two see the member axis.

    Attributes:
        initialize: random key -> weights.
        batch: (member, step) -> NumPy arrays, of the same shapes for every member.
        evaluate: weights of all members -> figures to show and record.
        milestones: for some steps, what to do with the weights of all members once they are
            reached. It is done before any later checkpoint, and may be done again after a crash.
    """

    settings: TrainingSettings
    initialize: Callable[[jax.Array], Tree]
    loss: Loss
    batch: Callable[[int, int], Tree]
    evaluate: Callable[[Tree], Mapping[str, float]] | None = None
    milestones: Mapping[int, Callable[[Tree], None]] = dataclasses.field(default_factory=dict)

    def initial_state(self, member: int | jax.Array) -> TrainState:
        weights = self.initialize(member_keys(self.settings.seed, member)[0])
        return TrainState(weights, build_optimizer(self.settings).init(weights))


class _Runner(NamedTuple):
    group: Group
    state: TrainState
    losses: tuple[np.ndarray, ...] = ()


class Trainer:
    """Advances all members from `state`, a NumPy tree with a member axis, or from the start."""

    def __init__(self, task: Task, state: TrainState | None = None) -> None:
        size = task.settings.ensemble_size
        if state is None:
            # Not under vmap, where the orthogonal initialiser can hang on several CPU devices.
            state = ensemble.stack(list(map(jax.jit(task.initial_state), range(size))))
        self._task = task
        self._train_step = build_train_step(task.loss, task.settings)
        self._groups = ensemble.plan_groups(size)
        self._parts = ensemble.scatter(state, self._groups)

    def state(self) -> TrainState:
        return ensemble.gather(self._parts)

    def advance(self, steps: range) -> np.ndarray:
        """Takes these steps, and returns their losses as [members, steps]."""
        runners = ensemble.take_turns(
            self._take_turn,
            [_Runner(*pair) for pair in zip(self._groups, self._parts, strict=True)],
            [steps[at : at + _STEPS_PER_TURN] for at in range(0, len(steps), _STEPS_PER_TURN)],
        )
        self._parts = [runner.state for runner in runners]
        return ensemble.gather([np.stack(runner.losses, axis=1) for runner in runners])

    def _take_turn(self, runner: _Runner, steps: range) -> _Runner:
        group, state, earlier = runner
        members = np.array(group.members, np.int32)
        losses = []
        for step in steps:
            batch = ensemble.stack([self._task.batch(member, step) for member in group.members])
            state, loss = self._train_step(state, batch, members, np.int32(step))
            losses.append(loss)
        return _Runner(group, state, (*earlier, *jax.device_get(losses)))
