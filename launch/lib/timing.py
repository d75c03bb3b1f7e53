"""Timing and reporting code that the benchmarks share."""

import contextlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from med_jax import UserError


def seconds(work: Callable[..., object], *arguments: object) -> float:
    """Calls `work(*arguments)`, and returns the wall-clock time that it took."""
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


class Run(NamedTuple):
    """The times, in seconds, and the memory that a process took."""

    seconds: float
    to_first_output: float
    mebibytes: int  # at the peak


def run_timed(
    arguments: Sequence[object],
    environment: Mapping[str, str] | None = None,
    python: object = sys.executable,
) -> Run:
    """Runs Python in a new process and measures it. Raises `UserError` if the process fails."""
    command, variables = list(map(str, [python, *arguments])), {**os.environ, **(environment or {})}
    start = time.perf_counter()
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, env=variables) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        peak = pool.submit(_peak_memory, process.pid)
        assert process.stdout
        process.stdout.read(1)
        first = time.perf_counter()
        process.communicate()
        if process.returncode:
            log.seek(0)
            raise UserError(f"{' '.join(command)} failed:\n{log.read()[-2000:].decode()}")
        return Run(time.perf_counter() - start, first - start, peak.result() // 1024)


def _peak_memory(pid: int) -> int:
    """Polls a Linux process until it ends, and returns its peak resident memory in KiB.

    `ru_maxrss` would not do, because a child's value starts from its parent's.
    """
    peak = 0
    with contextlib.suppress(OSError):
        while found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            peak = int(found[1])
            time.sleep(0.02)
    return peak


def print_heading(peer: str) -> None:
    print(f"{'':<24}{'ours':>9}{peer:>10}{'ratio':>8}  (each round)")


def report(work: str, rounds: Sequence[tuple[float, float]]) -> None:
    """Prints the medians of (our rate, their rate), and their ratio."""
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    ratios = ", ".join(f"{our_rate / their_rate:.1f}" for our_rate, their_rate in rounds)
    print(f"{work:<24}{ours:>9,.0f}{theirs:>10,.0f}{ours / theirs:>7.1f}x  ({ratios})")


def report_latency(work: str, call: Callable[..., object], arguments: Sequence[tuple]) -> None:
    """Prints percentiles of the time per call. The first call compiles, and is left out."""
    _, *times = (1000 * seconds(call, *each) for each in arguments)
    median, nearly_all = statistics.quantiles(times, n=100, method="inclusive")[49::49]
    print(f"{work}: median {median:.1f} ms, 99% in {nearly_all:.1f}, slowest {max(times):.1f}")
