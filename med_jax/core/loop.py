"""The training loop: resume, advance, evaluate, save."""

import contextlib
import itertools
import logging
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import jax
import numpy as np

from med_jax.core import devices
from med_jax.core.checkpoints import Checkpoints, with_member_axis
from med_jax.core.errors import UserError, counted
from med_jax.core.folder import DESCRIPTION, Description, claim, refuse_other_model
from med_jax.core.progress import Progress
from med_jax.core.trainer import Task, Trainer
from med_jax.core.update import TrainState

logger = logging.getLogger(__name__)

_STEPS_PER_REPORT = 100
_EVALUATIONS = 10
_LEAST_STEPS_PER_EVALUATION = 500
_SECONDS_PER_SAVE = 30


def train(
    task: Task,
    folder: Path,
    description: Description,
    extras: Mapping[str, object],
    *,
    show_progress: bool,
) -> None:
    """Trains to the last step, from the folder's checkpoint if it has one."""
    steps, size = task.settings.steps, task.settings.ensemble_size
    assert steps is not None
    # Without taking the lock, so that many runs can rely on one finished model.
    if (folder / DESCRIPTION).exists():
        refuse_other_model(folder, description)
        if Checkpoints(folder).latest_step() == steps:
            logger.info("%s is already trained to step %d.", folder, steps)
            return
    with claim(folder, description, extras):
        checkpoints = Checkpoints(folder, writable=True)
        start = checkpoints.latest_step() or 0
        if start == steps:  # another run has just finished it
            return
        logger.info("Training %s (%s).", counted(size, "member"), devices.describe_devices())
        state = None
        if start:
            logger.info("Resuming from step %d.", start)
            like = with_member_axis(jax.eval_shape(task.initial_state, 0), size)
            state = TrainState(
                *(checkpoints.restore(start, *item) for item in like._asdict().items())
            )
        trainer = Trainer(task, state)
        with contextlib.closing(Progress(folder, start, steps, visible=show_progress)) as progress:
            _run(task, trainer, range(start, steps), checkpoints, progress)


def _run(
    task: Task, trainer: Trainer, steps: range, checkpoints: Checkpoints, progress: Progress
) -> None:
    per_evaluation = max(_LEAST_STEPS_PER_EVALUATION, steps.stop // _EVALUATIONS)
    per_evaluation -= per_evaluation % _STEPS_PER_REPORT
    stops = {*range(0, steps.stop, _STEPS_PER_REPORT), steps.start, steps.stop, *task.milestones}
    saved_at = time.monotonic()
    with _deferred_interrupt() as interrupted:
        for first, step in itertools.pairwise(
            sorted(stop for stop in stops if stop >= steps.start)
        ):
            finished = step == steps.stop
            metrics = {"loss": float(trainer.advance(range(first, step)).mean())}
            _check_finite(metrics["loss"], step)
            if task.evaluate and (finished or step % per_evaluation == 0):
                metrics.update(task.evaluate(trainer.state().weights))
            if step in task.milestones:
                task.milestones[step](trainer.state().weights)
            progress.show(step, metrics)
            progress.record(step, metrics)
            stopping = interrupted.is_set() and not finished
            if finished or stopping or time.monotonic() - saved_at > _SECONDS_PER_SAVE:
                state = trainer.state()
                _check_finite(state.weights, step)
                # A finished model has no use for the optimiser, which is two thirds of the size.
                checkpoints.save(step, {"weights": state.weights} if finished else state._asdict())
                saved_at = time.monotonic()
            if stopping:
                raise KeyboardInterrupt(f"Saved step {step}. Run the same command to resume.")


def _check_finite(tree: object, step: int) -> None:
    if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(tree)):
        raise UserError(
            f"Training diverged before step {step}; any earlier checkpoint is intact. "
            "Train in a new folder with a lower --learning_rate."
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
