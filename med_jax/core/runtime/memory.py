"""Estimates the memory needed to parse a whole file, and refuses a file that would not fit."""

import contextlib
from pathlib import Path

from med_jax.core.errors import UserError
from med_jax.core.io.paths import PathLike

# The bytes that reading a text takes, for each of its characters, lines and spaces.
_PER_BYTE, _PER_LINE, _PER_SPACE = 4, 600, 50
_PER_UNPACKED_WORKBOOK_BYTE = 6
_ALWAYS_FITS = 10**8
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def require_room_for_text(path: PathLike, content: str) -> None:
    lines = max(content.count("\n"), content.count("\r"))
    _require(path, _PER_BYTE * len(content) + _PER_LINE * lines + _PER_SPACE * content.count(" "))


def require_room_for_workbook(path: PathLike, unpacked_size: int) -> None:
    _require(path, _PER_UNPACKED_WORKBOOK_BYTE * unpacked_size)


def _require(path: PathLike, needed: int) -> None:
    if needed > _ALWAYS_FITS and needed > (room := _room()):
        raise UserError(
            f"{path} is over the limit for this machine: it needs about {needed / 1e9:.1f} GB of "
            f"memory, and {max(0, room) / 1e9:.1f} are left. Split it."
        )


def _room() -> float:
    """Returns the bytes left under the tightest limit: machine, container or `ulimit -v`."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    rooms = [psutil.virtual_memory().total - used.rss]
    with contextlib.suppress(OSError, ValueError):
        rooms.append(int(_CONTAINER_LIMIT.read_text()) - used.rss)
    if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        rooms.append(cap - used.vms)
    return min(rooms)
