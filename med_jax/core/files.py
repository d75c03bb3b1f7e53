"""Text files: plain or gzipped, and written whole or not at all."""

import contextlib
import gzip
import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import webencodings

from med_jax.core.errors import UserError, error_at

PathLike = str | os.PathLike[str]

STANDARD_STREAM = "-"
PARTIAL_SUFFIX = ".partial"


def read_lines(path: PathLike, encoding: str = "utf-8") -> list[str]:
    """The lines of a file, without their ends. A byte-order mark overrides `encoding`."""
    try:
        text, _ = webencodings.decode(_read_bytes(path), encoding, errors="strict")
    except LookupError:
        raise UserError(f"Unknown --encoding={encoding}. Try utf-8 or windows-1252.") from None
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, errors="replace")
        raise error_at(
            path,
            len(_split_lines(before)),
            f"this is not {encoding} text. Save the file as UTF-8, or name its encoding, "
            "as in --encoding=windows-1252.",
        ) from None
    if "\0" in text:
        raise UserError(f"{path} is not {encoding} text. Save it as UTF-8, or pass --encoding.")
    lines = _split_lines(text)
    return lines if lines[-1] else lines[:-1]


def _split_lines(text: str) -> list[str]:
    # str.splitlines would also break at form feeds and U+2028, which can be inside a field.
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _read_bytes(path: PathLike) -> bytes:
    if path == STANDARD_STREAM:
        return sys.stdin.buffer.read()
    try:
        content = Path(path).read_bytes()
        return gzip.decompress(content) if Path(path).suffix == ".gz" else content
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{path} is not a whole gzip file. Copy or download it again.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuses, before any work, outputs that cannot be written or would replace a file in use."""
    sources = [Path(path).resolve() for path in inputs if path is not None]
    taken = set()
    for output in filter(None, outputs):
        target = Path(output).resolve()
        if target in taken:
            raise UserError(f"Two outputs are both {output}. Change one of them.")
        taken.add(target)
        if output == STANDARD_STREAM:
            continue
        if target.is_dir():
            raise UserError(f"The output {output} is a folder. Name a file.")
        if not target.parent.is_dir():
            raise UserError(f"Cannot write {output}: its folder does not exist. Create it first.")
        if target.is_file() and any(map(target.is_relative_to, sources)):
            raise UserError(f"The output {output} would replace an input. Choose another name.")


def write_lines(path: PathLike, lines: Iterable[str]) -> None:
    """Writes UTF-8, gzipped if the name ends in `.gz`."""
    content = "".join(f"{line}\n" for line in lines).encode()
    if path == STANDARD_STREAM:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return
    with replacing(path) as partial:
        partial.write_bytes(gzip.compress(content) if Path(path).suffix == ".gz" else content)


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of `path` if the block succeeds."""
    if Path(path).exists() and not Path(path).is_file():
        # A pipe or a device, such as /dev/null, must stay what it is.
        yield Path(path)
        return
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        partial.touch()
        if target.exists():
            shutil.copymode(target, partial)
        yield partial
        partial.replace(target)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)
