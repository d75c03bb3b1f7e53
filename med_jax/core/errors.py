"""The error that users see, and the wording that messages share."""

import contextlib
import contextvars
import os
from collections.abc import Iterator, Sequence

MOST_LISTED = 10
_IN_COMMAND = contextvars.ContextVar("in_command", default=False)


class UserError(Exception):
    """A mistake in the input or the settings. The message names the place and the remedy."""


def error_at(path: str | os.PathLike[str], line: int, problem: str) -> UserError:
    return UserError(f"{path}, line {line}: {problem}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], total: int | None = None, most: int = MOST_LISTED) -> str:
    """The first few items, and how many more there are, of these or of `total`."""
    shown = ", ".join(map(str, items[:most]))
    hidden = (total or len(items)) - most
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown


@contextlib.contextmanager
def naming_flags() -> Iterator[None]:
    """Inside the block, `option` names command-line flags and not Python arguments."""
    token = _IN_COMMAND.set(True)
    try:
        yield
    finally:
        _IN_COMMAND.reset(token)


def option(name: str, value: str | None = None, *, python: str | None = None) -> str:
    """An option as this caller writes it: `--sheet=verbs` in a command, `sheet='verbs'` in Python.

    Args:
        python: the argument's name in Python, where it differs from the flag's.
    """
    if _IN_COMMAND.get():
        return f"--{name}={value}" if value else f"--{name}"
    return f"{python or name}={value!r}" if value else f"`{python or name}`"
