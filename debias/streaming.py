"""A text of any length, read a piece at a time."""

import dataclasses
import functools
from collections.abc import Iterator

from debias.corpus import Corpus
from debias.reading import CorpusReader
from debias.sheets import split_plain
from med_jax.core import grid, pieces, spreadsheets
from med_jax.core.grid import Grid, trimmed
from med_jax.core.paths import PathLike
from med_jax.core.pieces import Cutting, TextPieces
from med_jax.core.text import Text


def read_pieces(
    path: PathLike, reader: CorpusReader, cutting: Cutting
) -> tuple[Corpus, Iterator[Corpus]]:
    """The text's first lines, which settle its format, and its pieces of whole sentences."""
    if spreadsheets.is_workbook(path):
        sheet = reader.read_sheet(path)
        head = reader.from_grid(pieces.sheet_head(sheet)).require_text()
        reader, in_blocks = (
            dataclasses.replace(reader, format=head.format),
            head.format == "columns",
        )
        grids = pieces.cut_sheet(sheet, cutting, _rows_to_last_gap if in_blocks else None)
        return head, (reader.from_grid(cells, head.columns) for cells in grids)

    text = TextPieces(path, reader.encoding, cutting)
    head = reader.from_text(path, text.head, is_whole=text.is_short).require_text()
    is_plain, in_blocks = not reader.is_csv(path, head.text), head.format in ("conllu", "columns")
    reader, like = dataclasses.replace(reader, format=head.format), head.grid

    def parse(piece: Text) -> Corpus:
        if piece == head.text and text.is_short:
            return head
        if not like:
            return reader.parse(path, piece)
        if not is_plain:
            return reader.from_grid(grid.split_like(like, piece), head.columns)
        cells = split_plain(path, piece, head.text, holds_sentences=not in_blocks)
        return reader.from_grid(cells, head.columns)

    if like and not is_plain:
        whole = _csv_to_last_gap if in_blocks else grid.whole_csv_lines
        return head, map(parse, text.cut(functools.partial(whole, like)))
    return head, map(parse, text.cut(_lines_to_last_gap if in_blocks else None))


def _lines_to_last_gap(text: Text) -> int:
    lines = text.lines
    return next((n for n in range(len(lines), 0, -1) if not lines[n - 1].strip()), 0)


def _rows_to_last_gap(cells: Grid) -> int:
    places = reversed(range(len(cells.rows)))
    return next(
        (cells.lines[n] - cells.lines[0] + 1 for n in places if not trimmed(cells.rows[n])), 0
    )


def _csv_to_last_gap(like: Grid, text: Text) -> int:
    return _rows_to_last_gap(grid.split_like(like, text, is_whole=False))
