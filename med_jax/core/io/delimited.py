"""Reads and writes text whose cells are separated by tabs, commas or other characters."""

import csv
import dataclasses
import re
from collections.abc import Iterable, Sequence

from med_jax.core.errors import error_at
from med_jax.core.io.grid import Cell, Grid, Rows
from med_jax.core.io.paths import PathLike
from med_jax.core.io.text import Text

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_WIDE_GAP = re.compile(r"\t| {2,}")
_BREAK = re.compile(r"\r\n|[\t\r\n]")
_CSV_END = "\0"
# Spreadsheets take such a CSV cell for a formula, unless a tab inside the quotes guards it.
_FORMULA = re.compile(r"\s*[=+\-@]")
# Matches that guarding tab, also without the quotes, as LibreOffice saves it.
_GUARD = re.compile(r'\t(?<![^",;\n]\t)(?= *[=+\-@])')
_NEGATIVE_NUMBER = re.compile(r"-(0|[1-9][0-9]*)([.,][0-9]+)?")
_SAMPLE_LINES, _SAMPLE_LETTERS = 500, 100_000


def sample_lines(text: Text) -> list[str]:
    """Returns the first lines, for recognising a format, without tabs that guard CSV formulas."""
    start = _GUARD.sub("", text.content.lstrip("\r\n")[:_SAMPLE_LETTERS])
    return Text(start).lines[:_SAMPLE_LINES]


def split_text(path: PathLike, text: Text, separator: str, *, is_whole: bool = True) -> Grid:
    """Splits text into rows of cells. Unless `is_whole`, it may end inside a quoted cell."""
    lines = text.lines if separator == " " else []
    is_lined_up = 2 * sum("  " in line.strip() for line in lines) > len(lines)
    like = Grid(path, [], [], separator, is_lined_up=is_lined_up)
    return split_like(like, text, is_whole=is_whole)


def split_like(like: Grid, text: Text | Grid, *, is_whole: bool = True) -> Grid:
    """Splits a chunk into cells in the same dialect as `like`. A `Grid` is returned as it is."""
    if isinstance(text, Grid):
        return text
    if like.is_csv:
        rows, starts = _split_csv(like, text, is_whole)
        return dataclasses.replace(like, rows=rows, lines=starts[:-1], text=text)
    if like.separator == " ":
        rows = [split_at_gaps(line) if like.is_lined_up else line.split() for line in text.lines]
    else:
        rows = [line.split(like.separator) for line in text.lines]
    if '"' in text.content and not like.quotes_are_letters:
        if _are_quoted(cell for row in rows for cell in row):
            rows = [list(map(_unquoted, row)) for row in rows]
        else:
            like = dataclasses.replace(like, quotes_are_letters=True)
    return dataclasses.replace(like, rows=rows, lines=text.numbers(len(rows)), text=text)


def whole_rows(like: Grid, text: Text | Grid) -> int | None:
    """Counts the lines before a CSV row whose quote is still open. Returns None unless CSV."""
    if isinstance(text, Grid) or not like.is_csv:
        return None
    return _split_csv(like, text, is_whole=False)[1][-1] - text.first_line


def split_at_gaps(line: str) -> list[str]:
    """Splits a line at tabs and at runs of two or more spaces."""
    return _WIDE_GAP.split(line.strip())


def _split_csv(like: Grid, text: Text, is_whole: bool) -> tuple[list[list[str]], list[int]]:
    """Returns the complete rows, and the first line number of each and of the row after them."""
    # A quote that is never closed swallows the extra last line.
    lines = (f"{line}\n" for line in [*text.lines, _CSV_END])
    is_guarded = bool(_GUARD.search(text.content))
    reader = csv.reader(lines, delimiter=like.separator, skipinitialspace=True)
    rows, starts = [], [text.first_line]
    try:
        for row in reader:
            rows.append(list(map(_unguarded, row)) if is_guarded else row)
            starts.append(reader.line_num + text.first_line)
    except csv.Error:
        problem = f"a cell has over {csv.field_size_limit():,} characters. Is a quote left open?"
        raise error_at(like.path, starts[-1], problem) from None
    if rows.pop() != [_CSV_END] and is_whole:
        raise error_at(like.path, starts[-2], 'a cell opens a quote (") and does not close it.')
    return rows, starts[:-1]


def _unguarded(cell: str) -> str:
    return cell.removeprefix("\t") if _FORMULA.match(cell) else cell


def _are_quoted(cells: Iterable[str]) -> bool:
    """Whether all quotes in these cells are spreadsheet quoting. If not, all count as letters."""
    return all(_QUOTED.fullmatch(cell) for cell in cells if '"' in cell)


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if '"' in cell else cell


def tabbed_lines(rows: Rows, like: Grid) -> list[str]:
    """Formats rows as tab-separated lines, escaping quotes that would be misread as quoting."""
    lines = [_tabbed(row) for row in rows]
    quoted = (cell for line in lines if '"' in line for cell in line.split("\t"))
    if like.quotes_are_letters or not _are_quoted(quoted):
        return lines
    return ["\t".join(map(_quoted, line.split("\t"))) if '"' in line else line for line in lines]


def _tabbed(row: Sequence[Cell]) -> str:
    """Joins cells with tabs. A tab or line break inside a cell becomes a space."""
    cells = [cell if isinstance(cell, str) else f"{cell:.4f}" for cell in row]
    if _BREAK.search("".join(cells)):
        cells = [_BREAK.sub(" ", cell) for cell in cells]
    return "\t".join(cells)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if '"' in cell else cell


def csv_lines(rows: Rows, like: Grid) -> list[str]:
    """Formats rows as CSV lines, in the dialect of `like` if that is CSV, or else in Excel's.

    A cell that looks like a formula gets a leading tab inside quotes. The csv module is not used
    because it cannot be told to quote such a cell.
    """
    separator = like.separator if like.is_csv else ","
    # Spreadsheets separate by semicolons in locales that have a decimal comma.
    point = "," if separator == ";" else "."
    end = "" if like.is_csv and "\r" not in like.text.content else "\r"
    needs_quotes = re.compile(f'[{separator}"\r\n]').search

    def field(cell: Cell) -> str:
        if not isinstance(cell, str):
            return f"{cell:.4f}".replace(".", point)
        is_formula = _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell)
        if is_formula or needs_quotes(cell):
            return '"' + "\t" * bool(is_formula) + cell.replace('"', '""') + '"'
        return cell

    return [separator.join(map(field, row)) + end for row in rows]
