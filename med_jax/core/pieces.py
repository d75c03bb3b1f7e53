"""An input of any length, a piece at a time, and the share of it that one process takes."""

import bisect
import dataclasses
import functools
import io
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import NamedTuple, Self, TypeVar

from med_jax.core.bars import progress_bar
from med_jax.core.errors import UserError, error_at
from med_jax.core.grid import Grid
from med_jax.core.paths import STANDARD_STREAM, PathLike, descriptor, local_path
from med_jax.core.text import Text, read_blocks

HEAD_LINES = 20_000
_PIECE_LETTERS = 4_000_000
_LONGEST_LINE = 20_000_000

Line = TypeVar("Line", bound=Sized)


class Shard(NamedTuple):
    """One of `total` consecutive shares, from 0."""

    number: int = 0
    total: int = 1

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
        if not match or int(match[1]) >= int(match[2]):
            raise UserError(f"--shard must be I/N with I from 0 to N-1, as in 0/4, not {text!r}.")
        return cls(int(match[1]), int(match[2]))


class Cutting(NamedTuple):
    """Which pieces to give, of how many lines, and from a file of what size at most."""

    shard: Shard = Shard()
    lines: int = HEAD_LINES
    most_bytes: float = math.inf


class TextPieces:
    """`head`, the start of the text, is there to show its format."""

    def __init__(self, path: PathLike, encoding: str, cutting: Cutting) -> None:
        self._path, self._cutting = path, cutting
        self._read = functools.partial(read_blocks, path, encoding, cutting.most_bytes)
        blocks = self._read()
        self._like = next(blocks)
        rest = _lines(path, itertools.chain([self._like], blocks))
        head = _head(rest, str.strip)
        after = _take(rest, 1, 1)
        self._lines, self._head_lines = itertools.chain(head, after, rest), len(head)
        self.head, self.is_short = self._text(1, head), not after

    def cut(self, whole_lines: Callable[[Text], int] | None) -> Iterator[Text]:
        """`whole_lines` says how many of a text's lines leave no row or sentence unfinished."""
        total, cutting = self._count_lines(), self._cutting
        if total is None and cutting.shard.total > 1:
            raise UserError("--shard needs a file as input, and not a pipe.")
        measure = (lambda *piece: whole_lines(self._text(*piece))) if whole_lines else None
        return itertools.starmap(self._text, _cut(self._lines, total, cutting, measure))

    def _count_lines(self) -> int | None:
        """Reading a file through first also finds a wrong encoding before any work."""
        if self.is_short:
            return self._head_lines
        # On some systems, opening a descriptor's path again would use up the rest of the input.
        is_stream = self._path == STANDARD_STREAM or descriptor(self._path) is not None
        if is_stream or not local_path(self._path).is_file():
            return None
        return sum(1 for _ in _lines(self._path, self._read()))

    def _text(self, first_line: int, lines: Sequence[str]) -> Text:
        return dataclasses.replace(self._like, content="".join(lines), first_line=first_line)


def sheet_head(sheet: Grid) -> Grid:
    return _part(sheet, 1, _head(iter(sheet.rows), any))


def cut_sheet(
    sheet: Grid, cutting: Cutting, whole_lines: Callable[[Grid], int] | None
) -> Iterator[Grid]:
    measure = (lambda *piece: whole_lines(_part(sheet, *piece))) if whole_lines else None
    return (_part(sheet, *piece) for piece in _cut(sheet.rows, len(sheet.rows), cutting, measure))


def _part(sheet: Grid, first: int, rows: list[list[str]]) -> Grid:
    return dataclasses.replace(sheet, rows=rows, lines=range(first, first + len(rows)))


def _lines(path: PathLike, blocks: Iterable[Text]) -> Iterator[str]:
    """With their ends."""
    last, count = "", 0
    for block in blocks:
        # The last line may go on in the next block, even if it ends in CR.
        *lines, last = io.StringIO(last + block.content, newline="").readlines() or [""]
        count += len(lines)
        yield from lines
        if len(last) > _LONGEST_LINE:
            raise error_at(path, count + 1, f"a line is over {_LONGEST_LINE:,} characters long.")
    yield from filter(None, [last])


def _head(lines: Iterator[Line], is_filled: Callable[[Line], object]) -> list[Line]:
    """The first lines, however many empty ones are among them."""
    taken, count, letters = [], HEAD_LINES, _PIECE_LETTERS
    for line in lines:
        taken.append(line)
        count, letters = count - bool(is_filled(line)), letters - len(line)
        if min(count, letters) <= 0:
            break
    return taken


def _take(lines: Iterator[Line], count: int, letters: int) -> list[Line]:
    taken = []
    for line in itertools.islice(lines, count):
        taken.append(line)
        if (letters := letters - len(line)) <= 0:
            break
    return taken


def _cut(
    lines: Iterable[Line],
    total: int | None,
    cutting: Cutting,
    whole_lines: Callable[[int, list[Line]], int] | None,
) -> Iterator[tuple[int, list[Line]]]:
    """The shard's pieces, each with the number of its first line. Every shard cuts alike."""
    (own, shards), remaining = cutting.shard, iter(lines)
    ends = [-(-(total or 0) * share // shards) for share in range(1, shards)]
    size = total and -(-total // shards)
    done, carried = 0, list[Line]()
    with progress_bar(
        size, "line", visible=not size or size > min(cutting.lines, HEAD_LINES)
    ) as bar:
        while (share := bisect.bisect_right(ends, done)) <= own:
            room = min(cutting.lines, ends[share] - done) if ends[share:] else cutting.lines
            # A sentence that is longer than the room gets as much again, until it is whole.
            more = _take(remaining, max(room - len(carried), len(carried)), _PIECE_LETTERS)
            if not (piece := carried + more):
                return
            count = len(piece)
            if whole_lines and more and sum(map(len, carried)) < _LONGEST_LINE:
                count = whole_lines(done + 1, piece) if done + count != total else count
            if count and share == own:
                yield done + 1, piece[:count]
                bar.update(count)
            done, carried = done + count, piece[count:]
