"""Rows of cells, before anything is known of their meaning, and their forms as text."""

import csv
import dataclasses
import io
import logging
import re
from collections.abc import Iterable, Sequence

from med_jax.core import files
from med_jax.core.errors import error_at
from med_jax.core.files import PathLike, Text

logger = logging.getLogger(__name__)

# A float is a probability.
Cell = str | float

# In the order in which they are tried. Tags have semicolons of their own, so those come last.
SEPARATORS = {"tab": "\t", "comma": ",", "pipe": "|", "spaces": " ", "semicolon": ";"}
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_WIDE_GAP = re.compile(r"\t| {2,}")
_BREAK = re.compile(r"\r\n|[\t\r\n]")
_FORMULA_MARKS = tuple("=+-@")
_CSV_END = "\0"
# Whitespace, and marks without width that copying and joining files leave behind.
_PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\ufeff\u200b"


@dataclasses.dataclass(frozen=True)
class Grid:
    """`separator` and `text` are those of the file; a workbook's sheet has a `name` instead."""

    path: PathLike
    rows: list[list[str]]
    lines: Sequence[int]  # where each row starts
    separator: str = "\t"
    text: Text = dataclasses.field(default_factory=lambda: Text(""))
    name: str = ""

    @property
    def is_csv(self) -> bool:
        return self.separator in ",;"


def trimmed(row: Sequence[str]) -> list[str]:
    """The cells without the space around them, up to the last that is not empty."""
    cells = [cell.strip(_PADDING) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def split_text(path: PathLike, text: Text, separator: str, *, is_whole: bool = True) -> Grid:
    """A text that is not whole may end inside a quoted cell."""
    if separator in ",;":
        return Grid(path, *_split_csv(path, text, separator, is_whole), separator, text)
    lines = text.lines
    if separator == " ":
        # Where columns are lined up, a single space is part of a form.
        lined_up = 2 * sum("  " in line.strip() for line in lines) > len(lines)
        rows = [split_at_gaps(line) if lined_up else line.split() for line in lines]
    else:
        rows = [line.split(separator) for line in lines]
    if '"' in text.content and _are_quoted(cell for row in rows for cell in row):
        rows = [list(map(_unquoted, row)) for row in rows]
    return Grid(path, rows, range(1, len(rows) + 1), separator, text)


def split_at_gaps(line: str) -> list[str]:
    return _WIDE_GAP.split(line.strip())


def _split_csv(
    path: PathLike, text: Text, separator: str, is_whole: bool
) -> tuple[list[list[str]], list[int]]:
    # A quote that is never closed swallows the extra last line.
    lines = (f"{line}\n" for line in [*text.lines, _CSV_END])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, starts = [], [1]
    try:
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num + 1)
    except csv.Error:
        problem = f"a cell has over {csv.field_size_limit():,} characters. Is a quote left open?"
        raise error_at(path, starts[-1], problem) from None
    if rows.pop() != [_CSV_END] and is_whole:
        raise error_at(path, starts[-2], 'a cell opens a quote (") and does not close it.')
    return rows, starts[:-2]


def _are_quoted(cells: Iterable[str]) -> bool:
    """Spreadsheets wrap some cells in quotes. If any quote is not of that kind, all are letters."""
    return all(_QUOTED.fullmatch(cell) for cell in cells if '"' in cell)


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if '"' in cell else cell


def write_tabbed(path: PathLike, rows: Sequence[Sequence[Cell]], like: Grid) -> None:
    lines = [_tabbed(row) for row in rows]
    if _are_quoted(cell for line in lines if '"' in line for cell in line.split("\t")):
        lines = [
            "\t".join(map(_quoted, line.split("\t"))) if '"' in line else line for line in lines
        ]
    files.write_lines(path, lines, mark=like.text.is_legacy)


def _tabbed(row: Sequence[Cell]) -> str:
    cells = [cell if isinstance(cell, str) else f"{cell:.4f}" for cell in row]
    if _BREAK.search("".join(cells)):
        cells = [_BREAK.sub(" ", cell) for cell in cells]
    return "\t".join(cells)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if '"' in cell else cell


def write_csv(path: PathLike, rows: Sequence[Sequence[Cell]], like: Grid) -> None:
    """In the dialect of `like` if that is CSV, or else in the one that Excel opens as UTF-8."""
    separator = like.separator if like.is_csv else ","
    # Spreadsheets that separate by semicolons do so because their numbers have commas.
    point = "," if separator == ";" else "."
    buffer = io.StringIO()
    end = "\n" if like.is_csv and "\r" not in like.text.content else "\r\n"
    csv.writer(buffer, delimiter=separator, lineterminator=end).writerows(
        [cell if isinstance(cell, str) else f"{cell:.4f}".replace(".", point) for cell in row]
        for row in rows
    )
    mark = not like.is_csv or like.text.has_mark or like.text.is_legacy
    files.write_lines(path, [buffer.getvalue().removesuffix("\n")], mark=mark)
    cells = (cell for row in rows for cell in row if isinstance(cell, str))
    if risky := next((cell for cell in cells if cell.startswith(_FORMULA_MARKS)), None):
        logger.warning(
            "CSV has no way to mark %r as text, and a spreadsheet would take it for a formula. "
            "To open the table in one, write it to an .xlsx file.",
            risky[:50],
        )
