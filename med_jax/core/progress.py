"""What a training run shows and records."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

from tensorboardX import SummaryWriter
from tqdm import tqdm

from med_jax.core import files

METRICS = "metrics.jsonl"


class Progress:
    """A bar on standard error, `metrics.jsonl`, and TensorBoard events, from step `start` on."""

    def __init__(self, folder: Path, start: int, steps: int, *, visible: bool) -> None:
        self._path = folder / METRICS
        # A killed run may have recorded steps that are about to be repeated.
        self._lines = [
            line
            for line in (files.read_lines(self._path) if self._path.exists() else [])
            if json.loads(line)["step"] <= start
        ]
        self._events = SummaryWriter(str(folder / "tensorboard"), purge_step=start + 1)
        self._shown: dict[str, str] = {}
        self._bar = tqdm(
            total=steps,
            initial=start,
            unit="step",
            smoothing=0.1,
            dynamic_ncols=True,
            disable=not visible,
            # A cluster's log file keeps every redrawing.
            mininterval=0.1 if sys.stderr.isatty() else 30,
            miniters=1,
        )

    def show(self, step: int, metrics: Mapping[str, float]) -> None:
        self._shown.update({name: f"{value:.4g}" for name, value in metrics.items()})
        self._bar.set_postfix(self._shown, refresh=False)
        self._bar.update(step - self._bar.n)

    def record(self, step: int, metrics: Mapping[str, float]) -> None:
        self._lines.append(json.dumps({"step": step, **metrics}))
        files.write_lines(self._path, self._lines)
        for name, value in metrics.items():
            self._events.add_scalar(name, value, step)
        self._events.flush()

    def close(self) -> None:
        self._bar.close()
        self._events.close()
