"""A table of any length, read and answered a piece at a time."""

import functools
from collections.abc import Callable, Iterator

from med_jax.core import grid, pieces, spreadsheets
from med_jax.core.grid import Grid
from med_jax.core.paths import PathLike
from med_jax.core.pieces import Cutting, TextPieces
from med_jax.tables.layouts import Layout
from med_jax.tables.reading import TableReader, continuation
from med_jax.tables.table import Answers, OutputColumns, Table


class TableStream:
    """The table's first lines, `head`, settle its separator, header and layout."""

    def __init__(self, path: PathLike, reader: TableReader, cutting: Cutting) -> None:
        self._is_start = cutting.shard.number == 0
        self._grids: Iterator[Grid]
        if spreadsheets.is_workbook(path):
            sheet = reader.read_sheet(path)
            self.head = reader.table_of(pieces.sheet_head(sheet))
            self._grids = pieces.cut_sheet(sheet, cutting, None)
            return
        text = TextPieces(path, reader.encoding, cutting)
        self.head = reader.table_of(reader.split(path, text.head, is_whole=text.is_short))
        like = self.head.grid
        whole = functools.partial(grid.whole_csv_lines, like) if like.is_csv else None
        self._grids = (
            like if piece == like.text and text.is_short else grid.split_like(like, piece)
            for piece in text.cut(whole)
        )

    def __iter__(self) -> Iterator[Table]:
        for cells in self._grids:
            yield self.head if cells is self.head.grid else continuation(self.head, cells)

    def fill(
        self, output: PathLike, answer: Callable[[Table], Answers], usual: Layout, *, rated: bool
    ) -> None:
        """Writes each piece with its answers, as `Table.write` would the whole."""
        columns = OutputColumns(self.head, usual, rated=rated)
        with spreadsheets.row_writer(output, self.head.grid, is_start=self._is_start) as write:
            for piece in self:
                write(list(columns.fill(piece, answer(piece))))
