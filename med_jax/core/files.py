"""Files: plain or gzipped, and written whole or not at all."""

import codecs
import contextlib
import dataclasses
import gzip
import os
import re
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
MAX_BYTES = 500_000_000

# str.splitlines would also break at form feeds and U+2028, which can be inside a field.
_LINE_END = re.compile(r"\r\n|\r|\n")
_MARK = "\ufeff"


@dataclasses.dataclass(frozen=True)
class Text:
    """A file's text, and how it was encoded."""

    content: str
    codec: codecs.CodecInfo = dataclasses.field(default_factory=lambda: codecs.lookup("utf-8"))
    has_mark: bool = False

    @property
    def lines(self) -> list[str]:
        """Without their ends."""
        lines = self.content.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return lines if lines[-1] else lines[:-1]

    @property
    def is_legacy(self) -> bool:
        """Whether it took `--encoding` to read, which UTF-8 output must override with a mark."""
        return not self.has_mark and self.codec.name != "utf-8"

    def replaced(self, lines: Iterable[str]) -> bytes:
        """The file's bytes with these lines in place of its own, each with the same end."""
        ends = [*_LINE_END.findall(self.content), ""]
        content = "".join(line + end for line, end in zip(lines, ends, strict=False))
        try:
            return self.codec.encode(_MARK * self.has_mark + content)[0]
        except UnicodeEncodeError:
            raise UserError(
                f"The output cannot be written in {self.codec.name}. Save the input as UTF-8."
            ) from None


def read_text(path: PathLike, encoding: str = "utf-8") -> Text:
    """A byte-order mark overrides `encoding`."""
    content = read_bytes(path)
    remedy = "Save it as UTF-8, or name its encoding, as in --encoding=windows-1252."
    try:
        text, used = webencodings.decode(content, encoding, errors="strict")
    except LookupError:
        raise UserError(f"Unknown --encoding={encoding}. Try utf-8 or windows-1252.") from None
    except UnicodeDecodeError as error:
        line = len(_LINE_END.findall(error.object[: error.start].decode("latin-1"))) + 1
        raise error_at(path, line, f"this is not {encoding} text. {remedy}") from None
    if "\0" in text:
        raise UserError(f"{path} is not {encoding} text: it has null characters. {remedy}")
    marks = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
    return Text(text, used.codec_info, content.startswith(marks))


def read_lines(path: PathLike, encoding: str = "utf-8") -> list[str]:
    return read_text(path, encoding).lines


def read_bytes(path: PathLike) -> bytes:
    try:
        with _open(path) as stream:
            content = bytearray()
            while len(content) <= MAX_BYTES and (block := stream.read(2**24)):
                content += block
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{path} is not a whole gzip file. Copy or download it again.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
    return bytes(content)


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


def write_lines(path: PathLike, lines: Iterable[str], *, mark: bool = False) -> None:
    """Writes UTF-8; with `mark`, a file starts with a byte-order mark."""
    content = "".join(f"{line}\n" for line in lines)
    write_bytes(path, (_MARK * (mark and path != STANDARD_STREAM) + content).encode())


def write_bytes(path: PathLike, content: bytes) -> None:
    """Gzipped if the name ends in `.gz`."""
    if path == STANDARD_STREAM:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return
    with replacing(path) as partial:
        partial.write_bytes(gzip.compress(content) if _is_gzipped(path) else content)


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
