"""Manages the folder in which JAX caches compiled programs between runs."""

import contextlib
import re
import warnings
from pathlib import Path
from typing import Any

import jax
import platformdirs

_MOST_BYTES = 256_000_000
_UNREADABLE_ENTRY = re.compile(r"Error reading persistent compilation cache entry for '(.+?)':")


def enable_compilation_cache() -> None:
    """Turns on JAX's persistent cache. It changes global settings, so only commands call it."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        folder = platformdirs.user_cache_path("med-jax") / "xla"
        # Without a writable home, as in many containers, commands just compile each time.
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            # Whoever can write to the cache can run code as this user.
            folder.chmod(0o700)
            jax.config.update("jax_compilation_cache_dir", str(folder))
            jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
            _trim(folder)
    _replace_unreadable_entries()


def _trim(folder: Path) -> None:
    """Deletes the least recently used entries until the cache is within its size limit.

    JAX's own limit would stop all writing once an entry lacks its time stamp, as after a kill.
    """
    entries = [(path.stat(), path) for path in folder.iterdir()]
    entries.sort(key=lambda entry: max(entry[0].st_atime, entry[0].st_mtime), reverse=True)
    room = _MOST_BYTES
    for status, path in entries:
        if (room := room - status.st_size) < 0:
            path.unlink(missing_ok=True)


def _replace_unreadable_entries() -> None:
    """Deletes a cache entry whenever JAX warns that it is unreadable.

    JAX recompiles after such a warning, but does not overwrite the damaged file.
    """
    show = warnings.showwarning

    def delete_or_show(message: Warning | str, *details: Any) -> None:
        if not (match := _UNREADABLE_ENTRY.match(str(message))):
            return show(message, *details)
        # The warning names the function, and not which of its shapes is meant.
        with contextlib.suppress(OSError):
            for path in Path(jax.config.values["jax_compilation_cache_dir"]).iterdir():
                if path.name.startswith(f"{match[1]}-"):
                    path.unlink(missing_ok=True)
        return None

    warnings.filterwarnings("always", _UNREADABLE_ENTRY.pattern)
    warnings.showwarning = delete_or_show  # type: ignore[assignment]
