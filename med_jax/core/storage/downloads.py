"""Fetches public data from its publishers' repositories."""

import dataclasses
import io
import logging
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from med_jax.core.errors import UserError, listed
from med_jax.core.io import files
from med_jax.core.io.foreign import foreign_format
from med_jax.core.io.paths import STANDARD_STREAM, plain_or_gzipped
from med_jax.core.io.progress_bar import progress_bar
from med_jax.core.io.text import Text
from med_jax.core.settings import OUTPUT, Settings, setting

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 60


@dataclasses.dataclass(frozen=True, kw_only=True)
class DownloadOptions(Settings):
    """Flags of the `download` commands."""

    sets: str | None = setting(None, "What to fetch, separated by commas; without it, a list.")
    data_dir: str = setting("data", "The folder to fetch into.", path=OUTPUT)
    mirror: str = setting(
        "https://raw.githubusercontent.com", "The server of OWNER/REPOSITORY/REVISION/PATH."
    )


class Repository(NamedTuple):
    """The files to fetch from one GitHub repository.

    Attributes:
        name: OWNER/REPOSITORY.
        credit: whom to credit for the data.
        licence: the terms that the repository itself states.
        paths: for each local file name, its source as COMMIT/PATH.
    """

    name: str
    credit: str
    licence: str
    paths: Mapping[str, str]

    def __str__(self) -> str:
        return f"  {self.credit}: {self.licence}\n    https://github.com/{self.name}"


def download(
    catalogue: Mapping[str, Sequence[Repository]],
    options: DownloadOptions,
    check: Callable[[Path, Text], object],
) -> list[str]:
    """Prints the licences, fetches the files that are missing, and returns the sets' names.

    Args:
        check: raises `UserError` unless a text is of the kind that this path should hold.
    """
    names = [name.strip() for name in options.sets.split(",")] if options.sets else []
    if unknown := [name for name in names if name not in catalogue]:
        raise UserError(f"There is no set {listed(unknown)}. Choose from {', '.join(catalogue)}.")
    if not options.mirror.startswith(("https://", "http://")):
        raise UserError(f"--mirror must start with https:// or http://, unlike {options.mirror!r}.")
    lines = [line for name in names or catalogue for line in (name, *map(str, catalogue[name]))]
    files.write_lines(STANDARD_STREAM, lines)
    server = options.mirror.rstrip("/")
    wanted = {
        Path(options.data_dir, name): f"{server}/{source.name}/{path}"
        for source in (source for name in names for source in catalogue[name])
        for name, path in source.paths.items()
    }
    missing = [path for path in wanted if _is_missing(plain_or_gzipped(path))]
    with progress_bar(len(missing), "file", visible=bool(missing)) as bar:
        for path in missing:
            _fetch(wanted[path], path, check)
            bar.update()
    if names:
        logger.info("The files are in %s.", options.data_dir)
    return names


def _is_missing(path: Path) -> bool:
    """Whether a file has to be fetched: it is absent, or is a web page saved in its place."""
    if not path.exists():
        return True
    start = next(files.byte_blocks(path, math.inf), b"").decode(errors="replace")
    return foreign_format(Text(start)) == "HTML"


def _fetch(url: str, path: Path, check: Callable[[Path, Text], object]) -> None:
    """Downloads one file, and saves it only if it passes `check`."""
    import pooch

    try:
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, chunk_size=2**16)
        downloader(url, content := io.BytesIO(), None)
        text = Text(content.getvalue().decode("utf-8-sig"))
        if name := foreign_format(text):
            raise UserError(f"the server sent {name} in place of the data")
        check(path, text)
    except (OSError, ValueError, UserError) as error:
        raise UserError(
            f"Cannot fetch {url} ({error}). Run the same command again to go on, or save the file "
            f"as {path} yourself."
        ) from None
    path.parent.mkdir(parents=True, exist_ok=True)
    files.write_bytes(path, content.getvalue())
