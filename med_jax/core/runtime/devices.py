"""Queries about the CPU cores and JAX devices in use."""

import functools
import os

import jax

from med_jax.core.errors import UserError


def core_count() -> int:
    """Returns the number of CPU cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def shares_cores() -> bool:
    """Whether the only device is a CPU, so that members run in threads on its cores.

    Several CPU devices are used as accelerators would be.
    """
    return on_cpu() and jax.local_device_count() == 1


def describe_devices() -> str:
    devices, processes = jax.local_devices(), jax.process_count()
    own = f"{len(devices)} x {devices[0].device_kind}"
    own = f"{core_count()}-core CPU" if shares_cores() else own
    return f"{processes} processes, this one with {own}" if processes > 1 else own


def claim_process() -> None:
    """Refuses to run in a process forked from one that used JAX. Call it before using a device.

    JAX's threads do not survive a fork, so the child would hang.
    """
    if _first_process_id() != os.getpid():
        raise UserError(
            "A model cannot run in a process that was forked after one was loaded or trained. "
            'Start the workers with multiprocessing.get_context("spawn"), and pass them the model '
            "or its folder."
        )


@functools.cache
def _first_process_id() -> int:
    return os.getpid()
