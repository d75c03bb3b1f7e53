"""The error that users see, and the wording that messages share."""

import os
from collections.abc import Sequence

MOST_LISTED = 10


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
