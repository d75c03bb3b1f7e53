"""Fetches public data from its publishers' repositories."""

import dataclasses
import http.client
import logging
import urllib.request
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from med_jax.core import files
from med_jax.core.bars import progress_bar
from med_jax.core.errors import UserError, listed
from med_jax.core.settings import Settings, setting

logger = logging.getLogger(__name__)

_SECONDS_OF_SILENCE = 60


@dataclasses.dataclass(frozen=True, kw_only=True)
class DownloadOptions(Settings):
    sets: str | None = setting(None, "What to fetch, separated by commas; without it, a list.")
    data_dir: str = setting("data", "The folder to fetch into.")
    mirror: str = setting(
        "https://raw.githubusercontent.com", "The server of OWNER/REPOSITORY/REVISION/PATH."
    )


class Source(NamedTuple):
    repository: str
    credit: str
    licence: str
    paths: Mapping[str, str]  # for each file to make, its path in the repository
    revision: str = "HEAD"

    def __str__(self) -> str:
        return f"  {self.credit}: {self.licence}\n    https://github.com/{self.repository}"


def download(catalogue: Mapping[str, Sequence[Source]], options: DownloadOptions) -> list[str]:
    """Prints the licences, fetches the files that are missing, and returns the sets' names."""
    names = [name.strip() for name in options.sets.split(",")] if options.sets else []
    if unknown := [name for name in names if name not in catalogue]:
        raise UserError(f"There is no set {listed(unknown)}. Choose from {', '.join(catalogue)}.")
    if not options.mirror.startswith(("https://", "http://")):
        raise UserError(f"--mirror must start with https:// or http://, unlike {options.mirror!r}.")
    lines = [line for name in names or catalogue for line in (name, *map(str, catalogue[name]))]
    files.write_lines(files.STANDARD_STREAM, lines)
    server = options.mirror.rstrip("/")
    wanted = {
        Path(options.data_dir, name): f"{server}/{source.repository}/{source.revision}/{path}"
        for source in (source for name in names for source in catalogue[name])
        for name, path in source.paths.items()
    }
    missing = [path for path in wanted if not files.plain_or_gzipped(path).exists()]
    with progress_bar(len(missing), "file", visible=bool(missing)) as bar:
        for path in missing:
            _fetch(wanted[path], path)
            bar.update()
    if names:
        logger.info("The files are in %s.", options.data_dir)
    return names


def _fetch(url: str, path: Path) -> None:
    try:
        with urllib.request.urlopen(url, timeout=_SECONDS_OF_SILENCE) as response:
            content = response.read()
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise UserError(
            f"Cannot fetch {url} ({error}). Run the same command again to go on, or save the file "
            f"as {path} yourself."
        ) from None
    path.parent.mkdir(parents=True, exist_ok=True)
    with files.byte_writer(path) as write:
        write(content)
