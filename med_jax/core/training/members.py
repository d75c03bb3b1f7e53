"""An ensemble in training: its state on the devices, and the steps that advance it."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import jax
import numpy as np

from med_jax.core.runtime import devices, hosts, member_axis
from med_jax.core.runtime.member_axis import Group, Tree
from med_jax.core.settings import TrainingSettings
from med_jax.core.training.feed import Draw, Feed
from med_jax.core.training.step import (
    Loss,
    TrainState,
    Turn,
    build_optimizer,
    build_train_steps,
    member_keys,
)

# Steps in one dispatch. On a CPU, enough for a member's weights to stay in a core's cache, and few
# enough to share the cores evenly.
_CPU_TURN, _ACCELERATOR_TURN = 10, 25


@dataclasses.dataclass(frozen=True)
class Task:
    """What a model tells the training loop. Only the last two see the member axis.

    Attributes:
        initialize: random key -> weights.
        feed: makes the batches, which a finished model never asks for.
        evaluate: weights of all members -> figures to show and record.
        callbacks: for some steps, what to do with the weights of all members once they are
            reached. It is done before any later checkpoint, and may be done again after a crash.
            The last step's is also done whenever a finished model is trained again.
    """

    settings: TrainingSettings
    initialize: Callable[[jax.Array], Tree]
    loss: Loss
    feed: Callable[[], Feed]
    evaluate: Callable[[Tree], Mapping[str, float]] | None = None
    callbacks: Mapping[int, Callable[[Tree], None]] = dataclasses.field(default_factory=dict)

    def initial_state(self, member: int | jax.Array) -> TrainState:
        weights = self.initialize(member_keys(self.settings.seed, member)[0])
        return TrainState(weights, build_optimizer(self.settings).init(weights))

    def state_shapes(self, member_count: int) -> TrainState:
        return member_axis.with_member_axis(jax.eval_shape(self.initial_state, 0), member_count)


class _Runner(NamedTuple):
    group: Group
    state: TrainState
    losses: tuple[jax.Array, ...] = ()


class Trainer:
    """Advances all members from `state`, a NumPy tree with a member axis, or from the start."""

    def __init__(self, task: Task, state: TrainState | None = None) -> None:
        self._size = task.settings.ensemble_size
        self._turn = _CPU_TURN if devices.shares_cores() else _ACCELERATOR_TURN
        groups = member_axis.training_groups(hosts.own_members(self._size))
        # Groups on the same devices share one copy of the data, and one program.
        places = {group.devices: group for group in groups}
        # Compiling the initial weights takes half as long as compiling the steps.
        with ThreadPoolExecutor(1) as pool:
            first = pool.submit(lambda: state or _initial_states(task))
            self.feed = task.feed()
            programs = member_axis.parallel_map(
                functools.partial(self._compile, task), places.values()
            )
            self._programs = dict(zip(places, programs, strict=True))
            self._runners = [_Runner(group, group.take(first.result())) for group in groups]

    def state(self) -> TrainState:
        own = member_axis.gather([runner.state for runner in self._runners])
        return hosts.gather_members(own, self._size)

    def advance(self, steps: range) -> np.ndarray:
        """Takes these steps, and returns their losses as [members, steps]."""
        turns = [steps[at : at + self._turn] for at in range(0, len(steps), self._turn)]
        runners = member_axis.take_turns(self._take_turn, self._runners, turns)
        self._runners = [runner._replace(losses=()) for runner in runners]
        losses = member_axis.gather([np.hstack(runner.losses) for runner in runners])
        return hosts.gather_members(losses[:, : len(steps)], self._size)

    def _compile(self, task: Task, group: Group) -> Callable[..., tuple[TrainState, jax.Array]]:
        steps = build_train_steps(task.loss, self.feed, task.settings, group)
        tables = group.put(self.feed.tables)
        state = task.state_shapes(len(group.members))
        turn = draw_turn(self.feed, group, range(1), self._turn)
        return functools.partial(steps.lower(tables, state, turn).compile(), tables)

    def _take_turn(self, runner: _Runner, steps: range) -> _Runner:
        group, state, earlier = runner
        turn = draw_turn(self.feed, group, steps, self._turn)
        state, losses = self._programs[group.devices](state, turn)
        # An accelerator works on while the host draws the next turn.
        if devices.on_cpu():
            losses.block_until_ready()
        return _Runner(group, state, (*earlier, losses))


def _initial_states(task: Task) -> TrainState:
    # Not under vmap, where the orthogonal initialiser can hang on several CPU devices.
    members = range(task.settings.ensemble_size)
    return member_axis.stack(list(map(jax.jit(task.initial_state), members)))


def draw_turn(feed: Feed, group: Group, steps: range, length: int) -> Turn:
    """A short turn is padded to `length`, to need no program of its own."""

    def draw(member: int) -> Draw:
        draws = [feed.draw(member, step) for step in steps]
        return member_axis.stack(draws + draws[-1:] * (length - len(steps)))

    shapes, choices = member_axis.stack(list(map(draw, group.members)))
    members = np.array(group.members)
    return Turn(shapes[0], choices, members, np.int32(steps.start), np.int32(len(steps)))
