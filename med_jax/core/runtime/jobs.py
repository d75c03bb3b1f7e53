"""Runs many independent jobs, each in its own process and on its own share of the hardware.

A job's results are kept in the work folder, so that only unfinished jobs run again.
"""

import contextlib
import dataclasses
import json
import logging
import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from med_jax.core.cli.commands import run_reporting
from med_jax.core.errors import UserError, counted, listed
from med_jax.core.io import files
from med_jax.core.io.chunks import Shard
from med_jax.core.settings import OUTPUT, Settings, required, setting
from med_jax.core.storage.folder import reading

logger = logging.getLogger(__name__)

Figures = dict[str, float]

# A process needs over a gigabyte, and one ensemble keeps this many cores busy.
_CORES_PER_PROCESS = 4
_PROCESSES = multiprocessing.get_context("spawn")


@dataclasses.dataclass(frozen=True, kw_only=True)
class JobOptions(Settings):
    """Flags of the commands that train many models."""

    work_dir: str = required("The folder for models, logs and scores.", path=OUTPUT)
    shard: str = setting("0/1", "I/N runs the I-th of N shares of the models, from 0.")
    processes: int | None = setting(
        None, "Models trained at once; by default, one for each GPU or few cores.", at_least=1
    )


class Job(NamedTuple):
    """One unit of work, such as training and scoring a model.

    Attributes:
        work: returns the job's results by name. It must be picklable.
        origin: a fingerprint of all that the results depend on. If it changes, the job runs again.
    """

    name: str
    work: Callable[[], Figures]
    origin: str


class Outcome(NamedTuple):
    """The results of the finished jobs by job name, and the names of the jobs that failed."""

    figures: dict[str, Figures]  # includes jobs that other shards finished
    failed: list[str]

    def require_success(self) -> None:
        if self.failed:
            raise UserError(
                f"These failed: {listed(self.failed)}. Mend them and run the same command again."
            )


class _Slot(NamedTuple):
    """The cores and GPUs that one process may use. An empty list means no restriction."""

    cores: list[int]
    gpus: list[str]


def run_jobs(jobs: Sequence[Job], options: JobOptions) -> Outcome:
    """Runs this shard's unfinished jobs. One that fails or is killed does not stop the others."""
    folder, shard = Path(options.work_dir), Shard.parse(options.shard)
    folder.mkdir(parents=True, exist_ok=True)
    waiting = [job for job in jobs[shard.number :: shard.total] if _result(folder, job) is None]
    free = _plan_slots(options.processes, len(waiting)) if waiting else []
    running: dict[Any, tuple[Job, _Slot, Any]] = {}
    failed = []
    with _forwarding_interrupts(running):
        while waiting or running:
            while waiting and free:
                job, slot = waiting.pop(0), free.pop()
                logger.info("%s: started; its log is %s.log.", job.name, folder / job.name)
                process = _PROCESSES.Process(target=_run_job, args=(job, slot, folder))
                process.start()
                running[process.sentinel] = job, slot, process
            for sentinel in multiprocessing.connection.wait(running):
                job, slot, process = running.pop(sentinel)
                process.join()
                free.append(slot)
                if process.exitcode:
                    failed.append(job.name)
                    logger.warning("%s", _failure_message(folder, job, process.exitcode))
                else:
                    logger.info("%s: done; %d to go.", job.name, len(waiting) + len(running))
    stored = {job.name: _result(folder, job) for job in jobs}
    return Outcome({name: found for name, found in stored.items() if found is not None}, failed)


@contextlib.contextmanager
def _forwarding_interrupts(running: dict[Any, tuple[Job, _Slot, Any]]) -> Iterator[None]:
    """Passes Ctrl-C and SIGTERM on to the jobs, and waits while they save."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
        for *_, process in running.values():
            process.terminate()
        for *_, process in running.values():
            process.join()


def _result(folder: Path, job: Job) -> Figures | None:
    """Returns a job's stored results, or None if there are none or they are out of date."""
    if not (path := folder / f"{job.name}.json").exists():
        return None
    with reading(path):
        content = json.loads(path.read_bytes())
        return content["figures"] if content["origin"] == job.origin else None


def _failure_message(folder: Path, job: Job, status: int) -> str:
    if status < 0:
        return f"{job.name}: killed by signal {-status}. If memory ran out, lower --processes."
    log = folder / f"{job.name}.log"
    last = "".join(log.read_text("utf-8", "replace").splitlines()[-1:] if log.exists() else [])
    return f"{job.name}: failed: {last.removeprefix(f'{job.name}: ')}"


def _plan_slots(wanted: int | None, job_count: int) -> list[_Slot]:
    """Divides the cores or GPUs among the processes that are to run at once.

    The hardware is queried in a child process, since JAX holds an accelerator until it exits.
    """
    with _PROCESSES.Pool(1) as pool:
        platform, count, description = pool.apply(_survey)
    usual = {"cpu": min(count, max(2, count // _CORES_PER_PROCESS)), "gpu": count}.get(platform, 1)
    processes = min(wanted or usual, job_count, 1 if platform == "tpu" else count)
    logger.info("Running %s, %d at a time (%s).", counted(job_count, "job"), processes, description)
    if platform == "gpu":
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        gpus = visible.split(",") if visible else list(map(str, range(count)))
        return [_Slot([], share.tolist()) for share in np.array_split(gpus, processes)]
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    return [_Slot(share.tolist(), []) for share in np.array_split(cores, processes)]


def _survey() -> tuple[str, int, str]:
    """Returns JAX's platform, the number of cores or accelerators, and a description of them."""
    import jax

    from med_jax.core.runtime import devices

    count = devices.core_count() if devices.on_cpu() else jax.local_device_count()
    return jax.default_backend(), count, devices.describe_devices()


def _run_job(job: Job, slot: _Slot, folder: Path) -> None:
    """Runs a job in a child process, with standard error sent to its log, and stores its results.

    The child leaves the process group, so that Ctrl-C reaches it only through its parent. A second
    signal would stop it without saving.
    """
    if hasattr(os, "setpgrp"):
        os.setpgrp()
    if slot.cores:
        os.sched_setaffinity(0, slot.cores)
    if slot.gpus:
        os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(slot.gpus)
    with (folder / f"{job.name}.log").open("ab") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())

    def work() -> None:
        from med_jax.core.runtime.compilation_cache import enable_compilation_cache

        enable_compilation_cache()
        content = {"origin": job.origin, "figures": job.work()}
        files.write_lines(folder / f"{job.name}.json", [json.dumps(content)])

    sys.exit(run_reporting(job.name, work))
