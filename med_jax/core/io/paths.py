"""Interprets users' paths, and checks that a result may be written to one."""

import errno
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from med_jax.core.errors import UserError

PathLike = str | os.PathLike[str]

STANDARD_STREAM = "-"
JSON_LINES = (".jsonl", ".ndjson")
# Extensions that imply a format. Any other, as in german.dev or out.txt, allows every format.
_FORMAT_EXTENSIONS = frozenset(
    f".{name}"
    for family in (
        "csv tsv xlsx xlsm xlsb xls ods numbers parquet feather arrow sqlite db npy npz pkl",
        "conllu json jsonl ndjson yaml yml toml xml lift tmx eaf flextext",
        "html htm md tex pdf doc docx odt rtf png jpg jpeg svg",
        "zip tar tgz bz2 xz zst 7z",
    )
    for name in family.split()
)


def local_path(path: PathLike) -> Path:
    """Converts a user's path to a `Path`, expanding `~` to the home folder as a shell does.

    Raises:
        UserError: if it is not a path, or leads into a loop of links.
    """
    if not isinstance(path, str | os.PathLike):
        raise UserError(f"Expected the path of a file or folder, not {type(path).__name__}.")
    # Unlike Path.expanduser, this leaves the name of a file such as ~notes alone.
    local = Path(os.path.expanduser(path))  # noqa: PTH111
    try:
        local.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise UserError(f"{path} leads into a loop of links. Remove the link.") from None
    # Path drops the dot of ./~, which must not become the home folder on a second call.
    return local.absolute() if str(local).startswith("~") else local


def descriptor(path: PathLike) -> int | None:
    """Returns the file descriptor that a path such as /dev/stdout or /dev/fd/3 names, or None."""
    link = local_path(path).absolute()
    while not (link.name.isdecimal() and link.parent.resolve() == Path("/dev/fd").resolve()):
        if not link.is_symlink():
            return None
        link = link.parent / link.readlink()
    return int(link.name)


def is_gzipped(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def extension(path: PathLike) -> str:
    """Returns the extension in lower case, ignoring a final `.gz`."""
    return Path(str(local_path(path)).lower().removesuffix(".gz")).suffix


def plain_or_gzipped(path: Path) -> Path:
    """Returns `path`, with `.gz` added if only that file exists."""
    gzipped = path.with_name(f"{path.name}.gz")
    return gzipped if gzipped.exists() and not path.exists() else path


def require_format(output: PathLike | None, offered: Collection[str]) -> None:
    """Refuses an output whose extension implies a format that is not among those `offered`."""
    if output and (name := extension(output)) in _FORMAT_EXTENSIONS and name not in offered:
        raise UserError(
            f"{output}: this result cannot be written as {name}. End the name in "
            f"{' or '.join(offered)}."
        )


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuses, before any work, outputs that cannot be written or would replace a file in use."""
    # A standard stream may be a file that the shell has opened.
    sources = [Path("/dev/stdin" if path == STANDARD_STREAM else path) for path in inputs if path]
    sources = [source for source in sources if source.exists()]
    taken = set()
    for output in filter(None, outputs):
        is_standard = output == STANDARD_STREAM
        target = Path("/dev/stdout" if is_standard else output).resolve()
        if target in taken:
            raise UserError(f"Two outputs are both {output}. Change one of them.")
        taken.add(target)
        if target.is_dir():
            raise UserError(f"The output {output} is a folder. Name a file.")
        if not is_standard and not target.parent.is_dir():
            raise UserError(f"Cannot write {output}: its folder does not exist. Create it first.")
        if target.is_file() and any(
            place.samefile(source) for place in (target, *target.parents) for source in sources
        ):
            raise UserError(f"The output {output} would replace an input. Choose another name.")
