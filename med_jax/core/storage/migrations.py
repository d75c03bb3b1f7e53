"""Upgrades files that an earlier release stored to the current format version."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from med_jax.core.errors import UserError
from med_jax.core.io.paths import PathLike

Stored = dict[str, Any]
Migration = Callable[[Stored], Stored]


def current_version(migrations: Sequence[Migration]) -> int:
    return len(migrations) + 1


def migrate(
    path: PathLike, content: Stored, version: int, migrations: Sequence[Migration]
) -> Stored:
    """Returns a stored file's JSON content in the current format. The file is not changed.

    Args:
        version: the file's format version, from 1.
        migrations: the steps from version 1 to 2, from 2 to 3, and so on.
    """
    if version > (newest := current_version(migrations)):
        raise UserError(
            f"{path} has format version {version}, and this release reads up to {newest}. "
            "Upgrade med-jax."
        )
    return functools.reduce(lambda older, step: step(older), migrations[version - 1 :], content)
