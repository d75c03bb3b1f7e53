"""Decodes files into text and lines, and remembers their encoding."""

import codecs
import dataclasses
import io
import itertools
import operator
import re
from collections.abc import Iterable, Iterator

import webencodings

from med_jax.core.errors import UserError, error_at, option
from med_jax.core.io import files
from med_jax.core.io.paths import PathLike

# str.splitlines would also break at form feeds and U+2028, which can be inside a field.
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclasses.dataclass(frozen=True)
class Text:
    """The text of a file or of a chunk of it, and how it was encoded.

    Attributes:
        has_mark: whether the file starts with a byte-order mark.
        first_line: the line number in the file at which `content` starts.
    """

    content: str
    codec: codecs.CodecInfo = dataclasses.field(default_factory=lambda: codecs.lookup("utf-8"))
    has_mark: bool = False
    first_line: int = 1

    @property
    def lines(self) -> list[str]:
        """The lines, without their line endings."""
        lines = self.content.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return lines if lines[-1] else lines[:-1]

    def first_lines(self, count: int) -> "Text":
        lines = itertools.islice(io.StringIO(self.content, newline=""), count)
        return dataclasses.replace(self, content="".join(lines))

    def numbers(self, count: int) -> range:
        """Returns the line numbers, in the file, of the first `count` lines."""
        return range(self.first_line, self.first_line + count)

    @property
    def is_legacy(self) -> bool:
        """Whether reading the file needed `--encoding`.

        UTF-8 output then needs a byte-order mark, to be read correctly under the same flag.
        """
        return not self.has_mark and self.codec.name != "utf-8"

    def replaced(self, lines: Iterable[str]) -> bytes:
        """Encodes these lines in place of the text's own, keeping its encoding and line endings."""
        has_returns = "\r" in self.content
        ends = _LINE_END.findall(self.content) if has_returns else "\n" * self.content.count("\n")
        content = "".join(map(operator.add, lines, [*ends, ""]))
        mark = files.MARK if self.has_mark and self.first_line == 1 else ""
        try:
            return self.codec.encode(mark + content)[0]
        except UnicodeEncodeError:
            raise UserError(
                f"The output cannot be written in {self.codec.name}. Save the input as UTF-8."
            ) from None


def read_text(path: PathLike, encoding: str = "utf-8") -> Text:
    """Reads and decodes a whole file. A byte-order mark overrides `encoding`."""
    first, *rest = _decode(path, iter([files.read_bytes(path)]), encoding)
    return dataclasses.replace(first, content="".join(text.content for text in (first, *rest)))


def read_blocks(path: PathLike, encoding: str, most_bytes: float) -> Iterator[Text]:
    """Yields a file's text in one or more blocks, which may end in the middle of a line."""
    return _decode(path, files.byte_blocks(path, most_bytes), encoding)


def _decode(path: PathLike, blocks: Iterator[bytes], encoding: str) -> Iterator[Text]:
    """Decodes blocks of bytes, counting lines so that an error can say where it is."""
    remedy = f"Save it as UTF-8, or name its encoding, as in {option('encoding', 'windows-1252')}."
    first, line, last = next(blocks, b""), 1, ""
    has_mark = first.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        parts, used = webencodings.iter_decode(itertools.chain([first], blocks), encoding, "strict")
        for part in itertools.chain(parts, [""]):
            if "\0" in part:
                raise UserError(f"{path} is not {encoding} text: it has null characters. {remedy}")
            line, last = line + _count_ends(last + part) - _count_ends(last), part[-1:]
            yield Text(part, used.codec_info, has_mark)
    except LookupError:
        given = option("encoding", encoding)
        raise UserError(f"Unknown {given}. Try utf-8 or windows-1252.") from None
    except UnicodeDecodeError as error:
        line += _count_ends(error.object[: error.start].decode("latin-1"))
        raise error_at(path, line, f"this is not {encoding} text. {remedy}") from None


def _count_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def read_lines(path: PathLike, encoding: str = "utf-8") -> list[str]:
    return read_text(path, encoding).lines
