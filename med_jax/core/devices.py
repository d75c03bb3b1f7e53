"""The hardware in use, and the cache of programs compiled for it."""

import contextlib
import os

import jax
import platformdirs


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def shares_cores() -> bool:
    """Whether the one device is a CPU. Several CPU devices are used as accelerators would be."""
    return on_cpu() and jax.local_device_count() == 1


def describe_devices() -> str:
    devices, processes = jax.local_devices(), jax.process_count()
    own = f"{len(devices)} x {devices[0].device_kind}"
    own = f"{core_count()}-core CPU" if shares_cores() else own
    return f"{processes} processes, this one with {own}" if processes > 1 else own


def enable_compilation_cache() -> None:
    """Keeps compiled programs between runs. For commands: it changes JAX's global settings."""
    if jax.config.values["jax_compilation_cache_dir"] is not None:
        return
    folder = platformdirs.user_cache_path("med-jax") / "xla"
    # Without a writable home, as in many containers, commands just compile each time.
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        # Whoever can write to the cache can run code as this user.
        folder.chmod(0o700)
        jax.config.update("jax_compilation_cache_dir", str(folder))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
