"""Shows and records the progress of a training run."""

import contextlib
import json
import time
from collections.abc import Mapping
from pathlib import Path

from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.record_writer import RecordWriter
from tensorboardX.summary import scalar

from med_jax.core.errors import UserError
from med_jax.core.io import files
from med_jax.core.io.progress_bar import progress_bar
from med_jax.core.storage.folder import METRICS, read_metrics


class Progress:
    """Reports metrics to a progress bar, `metrics.jsonl` and TensorBoard, from step `start` on."""

    def __init__(self, folder: Path, start: int, steps: int, *, visible: bool) -> None:
        self._path = folder / METRICS
        # A killed run may have recorded steps that are about to be repeated.
        self._lines = [json.dumps(row) for row in read_metrics(folder) if row["step"] <= start]
        # Not SummaryWriter, whose thread dies on a full disk and leaves the run waiting for it.
        events = folder.resolve() / "tensorboard" / f"events.out.tfevents.{time.time_ns()}"
        events.parent.mkdir(exist_ok=True)
        self._writer = RecordWriter(str(events))
        self._events = [
            Event(wall_time=time.time(), file_version="brain.Event:2"),
            Event(step=start + 1, session_log=SessionLog(status=SessionLog.START)),
        ]
        self._shown: dict[str, str] = {}
        self._bar = progress_bar(steps, "step", visible=visible, initial=start)

    def record(self, step: int, metrics: Mapping[str, float]) -> None:
        self._shown.update({name: f"{value:.4g}" for name, value in metrics.items()})
        self._bar.set_postfix(self._shown, refresh=False)
        self._bar.update(step - self._bar.n)
        self._lines.append(json.dumps({"step": step, **metrics}))
        files.write_lines(self._path, self._lines)
        self._events += [
            Event(wall_time=time.time(), step=step, summary=scalar(name, value))
            for name, value in metrics.items()
        ]
        try:
            for event in self._events:
                self._writer.write(event.SerializeToString())
            self._writer.flush()
        except OSError as error:
            raise UserError(f"Cannot write in {self._path.parent}: {error.strerror}.") from None
        self._events = []

    def close(self) -> None:
        self._bar.close()
        # An error here has been reported by `record`.
        with contextlib.suppress(OSError):
            self._writer.close()
