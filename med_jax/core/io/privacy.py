"""Keeps output files from being readable by people who cannot read the input files."""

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
    """Makes files written inside the block inaccessible to anyone who cannot read a source.

    Only regular files count: a pipe's permissions say nothing about the data in it.
    """
    plain = []
    for source in sources:
        with contextlib.suppress(OSError):
            status = os.fstat(0) if source == STANDARD_STREAM else local_path(source).stat()
            if stat.S_ISREG(status.st_mode):
                plain.append(status)
    token = _SOURCES.set((*_SOURCES.get(), *plain))
    try:
        yield
    finally:
        _SOURCES.reset(token)


def withheld_bits(group: int) -> int:
    """Returns the permission bits that an output file owned by this group must not have."""
    bits = 0
    for source in _SOURCES.get():
        if not source.st_mode & stat.S_IROTH:
            is_shared = source.st_mode & stat.S_IRGRP and source.st_gid == group
            bits |= stat.S_IRWXO if is_shared else stat.S_IRWXO | stat.S_IRWXG
    return bits


def restrict(path: Path) -> None:
    """Removes the `withheld_bits` from a file, or from a folder and everything in it."""
    for entry in [path, *(path.rglob("*") if path.is_dir() else ())]:
        # A shared model may be another user's, and some file systems have no permissions.
        with contextlib.suppress(OSError):
            status = entry.stat()
            if status.st_mode & (bits := withheld_bits(status.st_gid)):
                entry.chmod(stat.S_IMODE(status.st_mode) & ~bits)
