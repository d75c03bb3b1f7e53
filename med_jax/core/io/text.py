"""Files as text: decoded, and in lines."""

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
from med_jax.core.io.files import MARK
from med_jax.core.io.paths import PathLike

# str.splitlines would also break at form feeds and U+2028, which can be inside a field.
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclasses.dataclass(frozen=True)
class Text:
    """A file's text, or a piece of it, and how it was encoded."""

    content: str
    codec: codecs.CodecInfo = dataclasses.field(default_factory=lambda: codecs.lookup("utf-8"))
    has_mark: bool = False
    first_line: int = 1

    @property
    def lines(self) -> list[str]:
        """Without their ends."""
        lines = self.content.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return lines if lines[-1] else lines[:-1]

    def first_lines(self, count: int) -> "Text":
        lines = itertools.islice(io.StringIO(self.content, newline=""), count)
        return dataclasses.replace(self, content="".join(lines))

    def numbers(self, count: int) -> range:
        return range(self.first_line, self.first_line + count)

    @property
    def is_legacy(self) -> bool:
        """Whether it took `--encoding` to read, which UTF-8 output must override with a mark."""
        return not self.has_mark and self.codec.name != "utf-8"

    def replaced(self, lines: Iterable[str]) -> bytes:
        """The file's bytes with these lines in place of its own, each with the same end."""
        has_returns = "\r" in self.content
        ends = _LINE_END.findall(self.content) if has_returns else "\n" * self.content.count("\n")
        content = "".join(map(operator.add, lines, [*ends, ""]))
        try:
            return self.codec.encode(MARK * (self.has_mark and self.first_line == 1) + content)[0]
        except UnicodeEncodeError:
            raise UserError(
                f"The output cannot be written in {self.codec.name}. Save the input as UTF-8."
            ) from None


def read_text(path: PathLike, encoding: str = "utf-8") -> Text:
    """A byte-order mark overrides `encoding`."""
    first, *rest = _decode(path, iter([files.read_bytes(path)]), encoding)
    return dataclasses.replace(first, content="".join(text.content for text in (first, *rest)))


def read_blocks(path: PathLike, encoding: str, most_bytes: float) -> Iterator[Text]:
    """At least one block, cut anywhere, of a file that need not fit in memory."""
    return _decode(path, files.byte_blocks(path, most_bytes), encoding)


def _decode(path: PathLike, blocks: Iterator[bytes], encoding: str) -> Iterator[Text]:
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
        raise UserError(
            f"Unknown {option('encoding', encoding)}. Try utf-8 or windows-1252."
        ) from None
    except UnicodeDecodeError as error:
        line += _count_ends(error.object[: error.start].decode("latin-1"))
        raise error_at(path, line, f"this is not {encoding} text. {remedy}") from None


def _count_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def read_lines(path: PathLike, encoding: str = "utf-8") -> list[str]:
    return read_text(path, encoding).lines
