"""Files as bytes: plain or gzipped, and written whole or not at all."""

import contextlib
import gzip
import hashlib
import math
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from med_jax.core.errors import UserError

PathLike = str | os.PathLike[str]

STANDARD_STREAM = "-"
PARTIAL_SUFFIX = ".partial"
MAX_BYTES = 500_000_000
MARK = "\ufeff"
_BLOCK = 2**20


def read_bytes(path: PathLike) -> bytes:
    return b"".join(byte_blocks(path, MAX_BYTES))


def byte_blocks(path: PathLike, most: float = math.inf) -> Iterator[bytes]:
    try:
        with _open(path) as stream:
            while block := stream.read(_BLOCK):
                if (most := most - len(block)) < 0:
                    raise UserError(
                        f"{path} is over the limit of {MAX_BYTES // 10**6} MB. Split it."
                    )
                yield block
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{path} is not a whole gzip file. Copy or download it again.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def digest(path: PathLike) -> str:
    """Of the bytes as they are stored, so that a damaged file has one too."""
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _open(path: PathLike) -> contextlib.AbstractContextManager:
    if path == STANDARD_STREAM:
        return contextlib.nullcontext(sys.stdin.buffer)
    return gzip.open(path) if _is_gzipped(path) else Path(path).open("rb")


def _is_gzipped(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def extension(path: PathLike) -> str:
    """In lower case, and from under any `.gz`."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def plain_or_gzipped(path: Path) -> Path:
    """`path`, with `.gz` added if only that file exists."""
    gzipped = path.with_name(f"{path.name}.gz")
    return gzipped if gzipped.exists() and not path.exists() else path


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuses, before any work, outputs that cannot be written or would replace a file in use."""
    # Standard input may be a file that the shell has opened.
    sources = [Path("/dev/stdin" if path == STANDARD_STREAM else path) for path in inputs if path]
    sources = [source for source in sources if source.exists()]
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
        if target.is_file() and any(
            place.samefile(source) for place in (target, *target.parents) for source in sources
        ):
            raise UserError(f"The output {output} would replace an input. Choose another name.")


def write_lines(path: PathLike, lines: Iterable[str]) -> None:
    with line_writer(path) as write:
        write(lines)


@contextlib.contextmanager
def line_writer(path: PathLike, *, mark: bool = False) -> Iterator[Callable[[Iterable[str]], None]]:
    """Writes UTF-8; with `mark`, a file starts with a byte-order mark."""
    with byte_writer(path) as write:
        write(MARK.encode() * (mark and path != STANDARD_STREAM))
        yield lambda lines: write("".join(f"{line}\n" for line in lines).encode())


@contextlib.contextmanager
def byte_writer(path: PathLike) -> Iterator[Callable[[bytes], None]]:
    """Gzipped if the name ends in `.gz`. Standard output gets each part at once."""
    with contextlib.ExitStack() as stack:
        stream: Any = sys.stdout.buffer
        if path != STANDARD_STREAM:
            stream = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
        if _is_gzipped(path):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream))

        def write(content: bytes) -> None:
            stream.write(content)
            stream.flush()

        yield write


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
        # Some file systems report a full disk only now.
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(target)
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error.strerror}. Any older file is intact."
        ) from None
    finally:
        partial.unlink(missing_ok=True)
