"""Keeps what is made from a user's files no more readable than those files are."""

import contextlib
import contextvars
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from med_jax.core.io.paths import STANDARD_STREAM, PathLike, local_path

_SOURCES = contextvars.ContextVar[tuple[os.stat_result, ...]]("sources", default=())


@contextlib.contextmanager
def derived_from(sources: Iterable[PathLike]) -> Iterator[None]:
    """Files written inside the block are closed to whoever may not read one of `sources`.

    Only plain files count: a pipe's permissions say nothing of the data in it.
    """
    found = []
    for source in sources:
        with contextlib.suppress(OSError):
            found.append(os.fstat(0) if source == STANDARD_STREAM else local_path(source).stat())
    plain = [status for status in found if stat.S_ISREG(status.st_mode)]
    token = _SOURCES.set((*_SOURCES.get(), *plain))
    try:
        yield
    finally:
        _SOURCES.reset(token)


def withheld_bits(group: int) -> int:
    """The permission bits that a file of this group must not have."""
    bits = 0
    for source in _SOURCES.get():
        if not source.st_mode & stat.S_IROTH:
            is_shared = source.st_mode & stat.S_IRGRP and source.st_gid == group
            bits |= stat.S_IRWXO if is_shared else stat.S_IRWXO | stat.S_IRWXG
    return bits


def restrict(path: Path) -> None:
    """Takes the withheld permissions from a file, or from a folder and all that is in it."""
    for entry in [path, *(path.rglob("*") if path.is_dir() else ())]:
        # A shared model may be another user's, and some file systems have no permissions.
        with contextlib.suppress(OSError):
            status = entry.stat()
            if status.st_mode & (bits := withheld_bits(status.st_gid)):
                entry.chmod(stat.S_IMODE(status.st_mode) & ~bits)
