"""Opens a file whole or in chunks, and cuts it into the shares of several processes."""

import bisect
import dataclasses
import functools
import io
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any, NamedTuple, Self, TypeVar

from med_jax.core.errors import UserError, error_at
from med_jax.core.io.grid import Grid
from med_jax.core.io.paths import STANDARD_STREAM, PathLike, descriptor, local_path
from med_jax.core.io.progress_bar import progress_bar
from med_jax.core.io.text import Text, read_blocks, read_text
from med_jax.core.runtime import memory

HEAD_LINES = 20_000
_CHUNK_LETTERS = 4_000_000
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


class Chunking(NamedTuple):
    """Which pieces to give, of how many lines, and from a file of what size at most."""

    shard: Shard = Shard()
    lines: int = HEAD_LINES
    most_bytes: float = math.inf


Chunk = Text | Grid
# How many lines of a chunk leave no row or sentence unfinished; None if any number does.
WholeLines = Callable[[Any], int | None]


class Source(NamedTuple):
    """An open file: text, or a workbook's sheet.

    Attributes:
        head: the start of the file, from which to recognise its format.
        cut: gives the chunks. Without it, `head` is the only one.
        is_whole: whether `head` reaches the end of the file.
    """

    path: PathLike
    head: Chunk
    cut: Callable[[WholeLines], Iterator[Chunk]] | None = None
    is_whole: bool = True


def sheet_source(sheet: Grid, chunking: Chunking | None) -> Source:
    if chunking is None:
        return Source(sheet.path, sheet)

    def chunk(first: int, rows: list[list[str]]) -> Grid:
        return dataclasses.replace(sheet, rows=rows, lines=range(first, first + len(rows)))

    cut = functools.partial(_cut, sheet.rows, len(sheet.rows), chunking, chunk)
    return Source(sheet.path, chunk(1, _head(iter(sheet.rows), any)), cut)


def text_source(path: PathLike, encoding: str, chunking: Chunking | None) -> Source:
    if chunking is None:
        text = read_text(path, encoding)
        memory.require_room_for_text(path, text.content)
        return Source(path, text)
    read = functools.partial(read_blocks, path, encoding, chunking.most_bytes)
    like = next(blocks := read())
    rest = _lines(path, itertools.chain([like], blocks))
    head, after = _head(rest, str.strip), _take(rest, 1, 1)

    def chunk(first: int, lines: Sequence[str]) -> Text:
        return dataclasses.replace(like, content="".join(lines), first_line=first)

    def cut(whole_lines: WholeLines) -> Iterator[Chunk]:
        total = None if after else len(head)
        # On some systems, opening a descriptor's path again would use up the rest of the input.
        is_stream = path == STANDARD_STREAM or descriptor(path) is not None
        if after and not is_stream and local_path(path).is_file():
            # Reading a file through first also finds a wrong encoding before any work.
            total = sum(1 for _ in _lines(path, read()))
        if total is None and chunking.shard.total > 1:
            raise UserError("--shard needs a file as input, and not a pipe.")
        return _cut(itertools.chain(head, after, rest), total, chunking, chunk, whole_lines)

    return Source(path, chunk(1, head), cut, not after)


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
    taken, count, letters = [], HEAD_LINES, _CHUNK_LETTERS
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
    chunking: Chunking,
    chunk: Callable[[int, list[Line]], Chunk],
    whole_lines: WholeLines,
) -> Iterator[Chunk]:
    """Yields this shard's chunks. All shards cut the file at the same places."""
    (own, shards), remaining = chunking.shard, iter(lines)
    ends = [-(-(total or 0) * share // shards) for share in range(1, shards)]
    size = total and -(-total // shards)
    done, carried = 0, list[Line]()
    with progress_bar(
        size, "line", visible=not size or size > min(chunking.lines, HEAD_LINES)
    ) as bar:
        while (share := bisect.bisect_right(ends, done)) <= own:
            room = min(chunking.lines, ends[share] - done) if ends[share:] else chunking.lines
            # A sentence that is longer than the room gets as much again, until it is whole.
            more = _take(remaining, max(room - len(carried), len(carried)), _CHUNK_LETTERS)
            if not (piece := carried + more):
                return
            count = len(piece)
            if more and done + count != total and sum(map(len, carried)) < _LONGEST_LINE:
                whole = whole_lines(chunk(done + 1, piece))
                count = count if whole is None else whole
            if count and share == own:
                yield chunk(done + 1, piece[:count])
                bar.update(count)
            done, carried = done + count, piece[count:]
