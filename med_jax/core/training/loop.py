"""The training loop: resume, advance, evaluate, save."""

import contextlib
import functools
import itertools
import logging
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np

from med_jax.core.errors import UserError, counted, option
from med_jax.core.io import privacy
from med_jax.core.runtime import devices, hosts
from med_jax.core.runtime.member_axis import Tree
from med_jax.core.storage import folder as model_folder
from med_jax.core.storage.checkpoints import Checkpoints
from med_jax.core.training.members import Task, Trainer
from med_jax.core.training.progress import Progress
from med_jax.core.training.step import TrainState

logger = logging.getLogger(__name__)

_STEPS_PER_REPORT = 100
_EVALUATIONS = 10
_LEAST_STEPS_PER_EVALUATION = 500
_SECONDS_PER_SAVE = 30


def train(
    task: Task,
    folder: Path,
    description: model_folder.Description,
    extras: Mapping[str, object],
    *,
    show_progress: bool,
) -> Tree:
    """Trains to the last step, resuming from any checkpoint, and returns all members' weights.

    Args:
        extras: the content of further JSON files to store in the folder, by name.
    """
    steps, size = task.settings.steps, task.settings.ensemble_size
    assert steps is not None
    _require_same_model(description)
    hosts.own_members(size)  # Refuses too many processes before the folder is locked.
    checkpoints = Checkpoints(folder)

    def begin() -> np.int32:
        """Returns the step to start from. A finished model is not locked, so runs can share it."""
        if (folder / model_folder.DESCRIPTION).exists():
            model_folder.refuse_other_model(folder, description, task.settings)
            privacy.restrict(folder)
        if checkpoints.latest_step() != steps:
            held.enter_context(model_folder.claim(folder, description, task.settings, extras))
            # Orbax and TensorBoard create files with default permissions.
            held.callback(privacy.restrict, folder)
        return np.int32(checkpoints.latest_step() or 0)

    def restore(name: str, like: Tree) -> Tree:
        return hosts.from_first(lambda: checkpoints.restore(start, name, like), like)

    with contextlib.ExitStack() as held:
        start, state = int(hosts.from_first(begin, np.int32(0))), None
        if start:
            like = task.state_shapes(size)
            weights = restore("weights", like.weights)
            if start == steps:
                logger.info("%s is already trained to step %d.", folder, steps)
                if at_the_end := task.callbacks.get(steps):
                    hosts.from_first(lambda: at_the_end(weights))
                return weights
            logger.info("Resuming from step %d.", start)
            state = TrainState(weights, restore("optimizer", like.optimizer))
        logger.info("Training %s (%s).", counted(size, "member"), devices.describe_devices())
        trainer, progress = Trainer(task, state), None
        if hosts.is_first():
            progress = Progress(folder, start, steps, visible=show_progress)
            held.callback(progress.close)
        _run(task, trainer, range(start, steps), Checkpoints(folder, writable=True), progress)
        return trainer.state().weights


def _require_same_model(description: model_folder.Description) -> None:
    """Refuses to train unless all processes have the same data and settings."""
    digest = model_folder.fingerprint([description.kind, description.settings, description.data])
    if len(np.unique(hosts.from_each(np.frombuffer(digest.encode(), np.uint8)), axis=0)) > 1:
        raise UserError("The processes differ in their data or settings. Give them all the same.")


def _run(
    task: Task, trainer: Trainer, steps: range, checkpoints: Checkpoints, progress: Progress | None
) -> None:
    """Takes the steps, pausing to record metrics, evaluate, run callbacks and save."""
    per_evaluation = max(_LEAST_STEPS_PER_EVALUATION, steps.stop // _EVALUATIONS)
    per_evaluation -= per_evaluation % _STEPS_PER_REPORT
    stops = {*range(0, steps.stop, _STEPS_PER_REPORT), steps.start, steps.stop, *task.callbacks}

    def record(step: int, loss: float, state: Any, *, evaluating: bool, saving: bool) -> None:
        assert progress is not None
        metrics = {"loss": loss}
        if evaluating and task.evaluate:
            metrics.update(task.evaluate(state.weights))
        if step in task.callbacks:
            task.callbacks[step](state.weights)
        progress.record(step, metrics)
        if saving:
            _check_finite(state.weights, step)
            # A finished model has no use for the optimiser, which is two thirds of the size.
            finished = step == steps.stop
            checkpoints.save(step, {"weights": state.weights} if finished else state._asdict())

    saved_at = time.monotonic()
    with _deferred_interrupt() as interrupted:
        for first, step in itertools.pairwise(sorted(s for s in stops if s >= steps.start)):
            loss = float(trainer.advance(range(first, step)).mean())
            _check_finite(loss, step)
            finished = step == steps.stop
            reasons = [interrupted.is_set(), time.monotonic() - saved_at > _SECONDS_PER_SAVE]
            stopping, overdue = hosts.from_each(np.array(reasons)).any(axis=0)
            saving = finished or stopping or overdue
            evaluating = bool(task.evaluate) and (finished or step % per_evaluation == 0)
            state = trainer.state() if saving or evaluating or step in task.callbacks else None
            hosts.from_first(
                functools.partial(record, step, loss, state, evaluating=evaluating, saving=saving)
            )
            saved_at = time.monotonic() if saving else saved_at
            if stopping and not finished:
                raise KeyboardInterrupt(f"Saved step {step}. Run the same command to resume.")


def _check_finite(tree: object, step: int) -> None:
    if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(tree)):
        raise UserError(
            f"Training diverged before step {step}; any earlier checkpoint is intact. "
            f"Train in a new folder with a lower {option('learning_rate')}."
        )


@contextlib.contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Turns the first Ctrl-C or SIGTERM into an event, so that the loop can save first."""
    event = threading.Event()
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    previous = {number: signal.getsignal(number) for number in numbers}

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def defer(*_: object) -> None:
        event.set()
        restore()

    for number in numbers:
        signal.signal(number, defer)
    try:
        yield event
    finally:
        restore()
