"""The exception for mistakes by users, and helpers for wording its messages."""

import contextlib
import contextvars
import os
from collections.abc import Iterator, Sequence

MOST_LISTED = 10
_IN_COMMAND = contextvars.ContextVar("in_command", default=False)


class UserError(Exception):
    """A mistake in the input or the settings. The message says where it is and how to fix it.

    Example:
        >>> import med_jax
        >>> try:
        ...     med_jax.Config(steps=0)
        ... except med_jax.UserError as error:
        ...     print(error)
        `steps` must be at least 1, not 0.
    """


def error_at(path: str | os.PathLike[str], line: int, problem: str) -> UserError:
    """Returns a `UserError` whose message starts with the file and the line number."""
    return UserError(f"{path}, line {line}: {problem}")


def counted(count: int, noun: str) -> str:
    """Returns a count with its noun in the right number, as in "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], total: int | None = None, most: int = MOST_LISTED) -> str:
    """Joins the first `most` items with commas, and says how many more there are.

    `total` is the full count, if `items` is only the start of a longer list.
    """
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
    """Spells an option for a message: `--sheet=verbs` in a command, `sheet='verbs'` in Python.

    Args:
        python: the argument's name in Python, where it differs from the flag's.
    """
    if _IN_COMMAND.get():
        return f"--{name}={value}" if value else f"--{name}"
    return f"{python or name}={value!r}" if value else f"`{python or name}`"
