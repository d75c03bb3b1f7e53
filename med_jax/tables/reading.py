"""The one reader of inflection tables: from a file to its rows."""

import contextlib
import dataclasses
import logging
import re
from collections.abc import Collection, Iterator

from med_jax.core import memory, spreadsheets, workbooks
from med_jax.core.errors import UserError, counted, listed
from med_jax.core.foreign import refuse_foreign_format
from med_jax.core.grid import SEPARATORS, Grid, sample_lines, split_at_gaps, split_text, trimmed
from med_jax.core.paths import PathLike, extension
from med_jax.core.text import Text, read_text
from med_jax.examples import Query
from med_jax.tables import layouts
from med_jax.tables.layouts import IGNORED, PROBABILITY, Layout
from med_jax.tables.shapes import Filled, Guide, Shape, filled_rows, find_shape, without_header
from med_jax.tables.table import Row, Table

logger = logging.getLogger(__name__)

_MARK_IN_WORD = re.compile(r"\w[,;|] ?\w")


def read_table(
    path: PathLike,
    *,
    columns: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    known_subtags: Collection[str] = (),
) -> Table:
    """Reads xlsx, or text that may be gzipped.

    Args:
        columns: the columns' roles, as in "source,form,tag". By default a header names them, or
            they are recognised from the content.
        separator: "tab", "comma", "semicolon", "pipe" or "spaces"; by default, recognised.
        sheet: of a workbook; by default, the only one that holds a table.
        known_subtags: these help to recognise a column of tags that look like words.
    """
    return TableReader(columns, separator, sheet, encoding, known_subtags).read(path)


@dataclasses.dataclass(frozen=True)
class TableReader:
    """The arguments of `read_table`, and its steps."""

    columns: str | None = None
    separator: str | None = None
    sheet: str | None = None
    encoding: str = "utf-8"
    known_subtags: Collection[str] = ()

    def __post_init__(self) -> None:
        if (name := self.separator) and name not in SEPARATORS:
            raise UserError(f"--separator must be one of {', '.join(SEPARATORS)}, not {name!r}.")

    def read(self, path: PathLike) -> Table:
        if spreadsheets.is_workbook(path):
            return self.table_of(self.read_sheet(path))
        text = read_text(path, self.encoding)
        memory.require_room_for_text(path, text.content)
        return self.table_of(self.split(path, text))

    def read_sheet(self, path: PathLike) -> Grid:
        return spreadsheets.read_sheet(path, self.sheet, lambda grid: _is_table(grid, self._guide))

    def split(self, path: PathLike, text: Text, *, is_whole: bool = True) -> Grid:
        if not (self.columns or self.separator):
            refuse_foreign_format(path, text, "Export a table of lemma, form and tag, as CSV.")
        mark = SEPARATORS.get(self.separator or "") or _find_separator(path, text, self._guide)
        return split_text(path, text, mark, is_whole=is_whole)

    def table_of(self, grid: Grid) -> Table:
        layout, body, header, titles = find_shape(grid, self._guide)
        if titles and header is None:
            lines = listed([grid.lines[place] for place in titles])
            logger.info("%s: taking line %s for a title.", grid.path, lines)
        rows = list(_rows(grid, body, layout, grid.lines[next(iter(body))]))
        return Table(grid, layout, rows, None if header is None else grid.lines[header])

    @property
    def _guide(self) -> Guide:
        return Guide(
            layouts.parse_layout(self.columns) if self.columns else None, self.known_subtags
        )


def continuation(head: Table, grid: Grid) -> Table:
    """Any piece of the table that starts with `head`."""
    body = {n: row for n, row in filled_rows(grid).items() if grid.lines[n] >= head.rows[0].line}
    if head.header_line:
        body = without_header(body, trimmed(head.header))
    rows = list(_rows(grid, body, head.layout, head.rows[0].line))
    return Table(grid, head.layout, rows, head.header_line)


def _find_separator(path: PathLike, text: Text, guide: Guide) -> str:
    """The one under which the start of the file looks most like a table."""
    lines = sample_lines(text)
    head = "\n".join(lines)
    filled = [line for line in map(str.strip, lines) if line]
    if 2 * sum("\t" in line for line in filled) >= len(filled):
        return "\t"
    sample, merits = Text(head), {}
    for mark in SEPARATORS.values():
        if mark in head and not (mark == " " and '"' in head):
            with contextlib.suppress(UserError):
                grid = split_text(path, sample, mark, is_whole=False)
                merits[mark] = _merit(grid, find_shape(grid, guide))
    if any(merits.values()):
        return max(merits, key=merits.__getitem__)
    # Its faults are best explained in the terms of what it claims to be.
    is_csv = extension(path) == ".csv"
    return max(",;", key=head.count) if is_csv else "\t"


def _merit(grid: Grid, shape: Shape) -> tuple[bool, bool, int] | tuple[()]:
    """Empty where the rows are split in the wrong places."""
    layout, body, header, _ = shape
    columns = layouts.sample_columns(list(body.values()), len(layout))
    is_named = header is not None and bool(layouts.named_roles(trimmed(grid.rows[header])))
    words = [columns[place] for place, role in enumerate(layout) if role in layouts.UNTAGGED]
    is_split_badly = any(layouts.mostly(_MARK_IN_WORD.search, column) for column in words)
    is_plausible = ("tag" in layout or grid.is_csv) and not is_split_badly
    if len(layout) < 2 or not (is_named or is_plausible):
        return ()
    return is_named, "tag" in layout, len(layout)


def _is_table(grid: Grid, guide: Guide) -> bool:
    try:
        shape = find_shape(grid, guide)
    except UserError:
        return False
    return shape.header is not None or "tag" in shape.layout


def _rows(grid: Grid, body: Filled, layout: Layout, first_line: int) -> Iterator[Row]:
    width = len(layout)
    optional = ("form", PROBABILITY, IGNORED)
    needed = 1 + max(layout.index(role) for role in layout if role not in optional)
    # A role that the layout lacks reads the empty cell after the last column.
    source_tag, source, _, form, chance = (
        layout.index(role) if role in layout else width
        for role in (*layouts.REINFLECTION, PROBABILITY)
    )
    tag_places = [place for place, role in enumerate(layout) if role == "tag"]
    used = [place for place, role in enumerate(layout) if role != IGNORED]
    for place, cells in body.items():
        line, original = grid.lines[place], grid.rows[place]
        # Hand-typed tables, published ones too, have the odd run of spaces in place of a tab.
        is_short = len(original) < width and grid.separator == "\t" and not grid.name
        if is_short and len(mended := split_at_gaps("\t".join(cells))) == width:
            cells = original[:] = mended
        fault = ""
        if len(cells) > width or (len(original) < needed and not grid.name):
            fault = _miscount(grid, len(cells), layout, is_first=line == first_line)
        elif grid.name:
            fault = workbooks.find_conversion(
                [original[n] for n in used if n < len(original) and n != form]
            )
        if fault:
            yield Row(line, Query(""), "", None, fault)
            continue
        form_fault = grid.name and workbooks.find_conversion(original[form : form + 1])
        cells = cells + [""] * (width + 1 - len(cells))
        tag = ";".join([cells[n] for n in tag_places if cells[n]])
        query = Query(cells[source], tag, cells[source_tag])
        probability = layouts.parse_probability(cells[chance])
        yield Row(line, query, "" if form_fault else cells[form], probability, "", form_fault)


def _miscount(grid: Grid, count: int, layout: Layout, *, is_first: bool) -> str:
    fault = (
        f"found {counted(count, 'column')} where the table has {len(layout)} ({', '.join(layout)})"
    )
    if count == 1 and is_first:
        return f"{fault}; a title needs an empty row or a header under it"
    if count > len(layout) and grid.is_csv:
        return f"{fault}; a cell that contains {grid.separator!r} needs quotes"
    return fault
