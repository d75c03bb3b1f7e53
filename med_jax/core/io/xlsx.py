"""Reads and writes xlsx workbooks."""

import contextlib
import functools
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from med_jax.core.errors import UserError
from med_jax.core.io import files
from med_jax.core.io.grid import Cell, Grid, Rows
from med_jax.core.io.paths import PathLike
from med_jax.core.runtime import memory

MAX_ROWS, MAX_COLUMNS, _MAX_CELL_LENGTH = 1_048_576, 256, 32_767

_WIDEST_COLUMN = 50
# xlsx spells a character that XML lacks as _x000D_, and the underscore of such a text as _x005F_.
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_FORMULA_ELEMENT = re.compile(rb"<(\w+:)?f[ >/]")
_MERGED_RANGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)""")


class Typed(str):
    """The text of a cell that holds another type of value, such as a number or a date.

    Attributes:
        value, number_format: what to write back to a workbook.
        fault: why the cell cannot be used as a word; empty if it can.
    """

    __slots__ = ("fault", "number_format", "value")
    value: Any
    number_format: str
    fault: str

    @classmethod
    def of(cls, text: str, value: Any, number_format: str, fault: str = "") -> Self:
        cell = cls(text)
        cell.value, cell.number_format, cell.fault = value, number_format, fault
        return cell


def read_sheets(path: PathLike) -> list[Grid]:
    """Reads the visible sheets. A formula gives its stored value; merged cells share theirs."""
    import openpyxl

    content = files.read_bytes(path)

    @functools.cache
    def book(*, data_only: bool) -> Any:
        stream = io.BytesIO(content)
        return openpyxl.load_workbook(stream, read_only=True, data_only=data_only, keep_links=False)

    def read(sheet: Any) -> list[list[str]]:
        """Searches the XML, since read-only openpyxl reports neither merged cells nor formulas."""
        with sheet._get_source() as source:
            xml = source.read()
        formulas = book(data_only=False)[sheet.title] if _FORMULA_ELEMENT.search(xml) else None
        ranges = _MERGED_RANGE.findall(xml)
        del xml
        return _spread_merged(list(_rows(path, sheet, formulas)), ranges)

    try:
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if size > files.MAX_BYTES:
            raise UserError(f"{path} unpacks to over {files.MAX_BYTES // 10**6} MB. Split it.")
        memory.require_room_for_workbook(path, size)
        # The warnings are about styles and extensions, which are not read.
        with warnings.catch_warnings(action="ignore"):
            sheets = {s.title: read(s) for s in book(data_only=True) if s.sheet_state == "visible"}
    except (UserError, MemoryError):
        raise
    # A damaged file can fail in any of the zip, XML and workbook layers.
    except Exception as error:
        raise UserError(
            f"{path} is not a whole xlsx file ({type(error).__name__}). Save it again as xlsx, "
            "without a password."
        ) from None
    return [Grid(path, rows, range(1, len(rows) + 1), name=name) for name, rows in sheets.items()]


def _rows(path: PathLike, values: Any, formulas: Any) -> Iterator[list[str]]:
    """Yields a sheet's rows as text, without empty cells at their ends.

    `formulas` is the same sheet with formulas in place of their values, or None if it has none.
    """
    views = [values, formulas] if formulas else [values]
    for view in views:
        # Some programs state a wrong size.
        view.reset_dimensions()
    for number, cells in enumerate(zip(*(view.iter_rows() for view in views), strict=True), 1):
        row = list(map(_text, *cells))
        while row and not row[-1]:
            row.pop()
        if number > MAX_ROWS or len(row) > MAX_COLUMNS:
            raise UserError(
                f"{path}, row {number}: a sheet may have {MAX_ROWS:,} rows and {MAX_COLUMNS} "
                "columns. Copy the table to a new sheet."
            )
        yield row


def _text(cell: Any, with_formula: Any = None) -> str:
    """Returns a cell's text. `with_formula` is the same cell in the sheet that shows formulas."""
    value = cell.value
    if isinstance(value, str) and cell.data_type != "e":
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value) if "_x" in value else value
    # Programs that write formulas without evaluating them store no value, or a zero.
    if with_formula and with_formula.data_type == "f" and not value and cell.data_type == "n":
        formula = str(getattr(with_formula.value, "text", with_formula.value))
        fault = (
            f"the formula {formula[:50]} has no stored word; open the workbook in a spreadsheet "
            "and save it or, if it is a word, format the cell as text and retype it"
        )
        kept = formula if value is None else value
        return Typed.of(str(kept), kept, cell.number_format, fault)
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Typed.of(str(value), value, cell.number_format)
    text = str(value).upper() if isinstance(value, bool) else str(value).removesuffix(" 00:00:00")
    fault = f"the spreadsheet has turned a cell into {text}; format it as text and retype it"
    return Typed.of(text, value, cell.number_format, fault)


def _spread_merged(rows: list[list[str]], ranges: Sequence[bytes]) -> list[list[str]]:
    """Gives all cells of a merged range its value, except in a row that holds nothing else."""
    from openpyxl.worksheet.cell_range import CellRange

    for merged in (CellRange(reference.decode()) for reference in ranges):
        left, right = merged.min_col - 1, min(merged.max_col, MAX_COLUMNS)
        covered = rows[merged.min_row - 1 : merged.max_row]
        for value in covered[0][left : left + 1] if covered else ():
            for row in covered:
                # Such a row is a title, or a gap between sentences.
                if any(row[:left]) or any(row[right:]):
                    row += [""] * (left - len(row))
                    row[left:right] = [value] * (right - left)
    return rows


@contextlib.contextmanager
def sheet_writer(path: PathLike, name: str) -> Iterator[Callable[[Rows], None]]:
    """Yields a function that appends rows to a one-sheet workbook, which is saved on exit.

    Cells are stored as text, except for probabilities and `Typed` cells. The first rows written set
    the column widths.
    """
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook(write_only=True)
    sheet, numbers = book.create_sheet(name or "forms"), itertools.count(1)

    def cell_of(content: Cell) -> Any:
        if not isinstance(content, str):
            return WriteOnlyCell(sheet, round(content, 4))
        if isinstance(content, Typed) and not isinstance(content.value, str):
            cell = WriteOnlyCell(sheet, content.value)
            cell.number_format = content.number_format
            return cell
        cell = WriteOnlyCell(sheet, _NEEDS_ESCAPE.sub(lambda m: f"_x{ord(m[0]):04X}_", content))
        if not (isinstance(content, Typed) and cell.data_type == "e"):
            # The type keeps "=ka" from being a formula; the format does so after an edit.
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
    files.write_bytes(path, buffer.getvalue())


def _check_fit(row: Sequence[Cell], number: int) -> None:
    is_long = any(isinstance(cell, str) and len(cell) > _MAX_CELL_LENGTH for cell in row)
    if number > MAX_ROWS or is_long:
        raise UserError(
            f"Row {number:,} does not fit in xlsx, which takes {MAX_ROWS:,} rows and cells of "
            f"{_MAX_CELL_LENGTH:,} letters. Write a .tsv file."
        )


def find_conversion(cells: Sequence[str]) -> str:
    """Returns why one of these cells, such as a date, cannot be used as a word, or else ""."""
    return next((cell.fault for cell in cells if isinstance(cell, Typed) and cell.fault), "")
