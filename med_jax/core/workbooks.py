"""xlsx in and out."""

import contextlib
import datetime
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from med_jax.core import files
from med_jax.core.errors import UserError
from med_jax.core.files import PathLike
from med_jax.core.grid import Cell, Grid, Rows

MAX_ROWS, MAX_COLUMNS, _MAX_CELL_LENGTH = 1_048_576, 256, 32_767

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WIDEST_COLUMN = 50


class Converted(str):
    """What a spreadsheet shows where it took typed text for something else, and lost the text."""

    __slots__ = ()


def read_sheets(path: PathLike) -> list[Grid]:
    """The visible sheets. A formula is read as its stored value."""
    import openpyxl

    content = io.BytesIO(files.read_bytes(path))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > files.MAX_BYTES:
            raise UserError(f"{path} unpacks to over {files.MAX_BYTES // 10**6} MB. Split it.")
        # The warnings are about styles and extensions, which are not read.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
            sheets = {s.title: list(_rows(path, s)) for s in book if s.sheet_state == "visible"}
    except (UserError, MemoryError):
        raise
    # A damaged file can fail in any of the zip, XML and workbook layers.
    except Exception as error:
        raise UserError(
            f"{path} is not a whole xlsx file ({type(error).__name__}). Save it again as xlsx, "
            "without a password."
        ) from None
    return [Grid(path, rows, range(1, len(rows) + 1), name=name) for name, rows in sheets.items()]


def _rows(path: PathLike, sheet: Any) -> Iterator[list[str]]:
    # Some programs state a wrong size.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = list(map(_text, cells))
        while row and not row[-1]:
            row.pop()
        if number > MAX_ROWS or len(row) > MAX_COLUMNS:
            raise UserError(
                f"{path}, row {number}: a sheet may have {MAX_ROWS:,} rows and {MAX_COLUMNS} "
                "columns. Copy the table to a new sheet."
            )
        yield row


def _text(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "e" or isinstance(
        value, bool | datetime.date | datetime.time | datetime.timedelta
    ):
        return Converted(value)
    return "" if value is None else str(value)


@contextlib.contextmanager
def sheet_writer(path: PathLike, name: str) -> Iterator[Callable[[Rows], None]]:
    """One sheet, whose cells are all text but for probabilities. The first rows set the widths."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook(write_only=True)
    sheet, numbers = book.create_sheet(name or "forms"), itertools.count(1)

    def cell_of(value: Cell) -> Any:
        cell = WriteOnlyCell(sheet, value if isinstance(value, str) else round(value, 4))
        if isinstance(value, str):
            # The type keeps "=ka" from being a formula now, and the format when it is edited.
            cell.data_type, cell.number_format = "s", "@"
        return cell

    def write(rows: Rows) -> None:
        for column, cells in enumerate(itertools.zip_longest(*rows, fillvalue=""), 1):
            width = min(max(len(str(cell)) for cell in cells), _WIDEST_COLUMN) + 2
            sheet.column_dimensions[get_column_letter(column)].width = width
        for row, number in zip(rows, numbers, strict=False):
            _check_fit(row, number)
            sheet.append([None if value == "" else cell_of(value) for value in row])

    try:
        yield write
    finally:
        # Left open, the sheet would print an error of its own when it is collected.
        sheet.close()
    book.save(buffer := io.BytesIO())
    with files.byte_writer(path) as write_bytes:
        write_bytes(buffer.getvalue())


def _check_fit(row: Sequence[Cell], number: int) -> None:
    texts = [cell for cell in row if isinstance(cell, str)]
    is_long = max(map(len, texts), default=0) > _MAX_CELL_LENGTH
    if number > MAX_ROWS or is_long or _NOT_IN_XML.search("".join(texts)):
        raise UserError(
            f"Row {number:,} does not fit in xlsx, which takes {MAX_ROWS:,} rows, cells of "
            f"{_MAX_CELL_LENGTH:,} letters and no control characters. Write a .tsv file."
        )


def find_conversion(cells: Sequence[str]) -> str:
    """What is wrong, if one of these cells is `Converted`."""
    for cell in cells:
        if isinstance(cell, Converted):
            return f"the spreadsheet has turned a cell into {cell}; format it as text and retype it"
    return ""
