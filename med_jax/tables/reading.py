"""The one reader of inflection tables: it finds the separator, the header and the layout."""

import collections
import contextlib
import logging
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from med_jax.core import files, spreadsheets, workbooks
from med_jax.core.errors import UserError, counted, error_at, listed
from med_jax.core.files import PathLike, Text
from med_jax.core.grid import SEPARATORS, Grid, split_at_gaps, split_text, trimmed
from med_jax.examples import Query
from med_jax.tables import layouts
from med_jax.tables.layouts import IGNORED, PROBABILITY, Layout
from med_jax.tables.table import Row, Table

logger = logging.getLogger(__name__)

_MOST_TITLE_ROWS = 20
_SAMPLE_LINES, _SAMPLE_LETTERS = 500, 100_000
_MARK_IN_WORD = re.compile(r"\w[,;|] ?\w")

# The cells of the rows that are not empty, by their place in the grid.
Filled = dict[int, list[str]]


class _Guide(NamedTuple):
    layout: Layout | None
    known_subtags: Collection[str]


class _Shape(NamedTuple):
    layout: Layout
    body: Filled
    header: int | None
    titles: list[int]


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
    guide = _Guide(layouts.parse_layout(columns) if columns else None, known_subtags)
    if separator and separator not in SEPARATORS:
        raise UserError(f"--separator must be one of {', '.join(SEPARATORS)}, not {separator!r}.")
    if spreadsheets.is_workbook(path):
        grid = spreadsheets.read_sheet(path, sheet, lambda found: _is_table(found, guide))
    else:
        text = files.read_text(path, encoding)
        mark = SEPARATORS[separator] if separator else _find_separator(path, text, guide)
        grid = split_text(path, text, mark)
    layout, body, header, titles = _find_shape(grid, guide)
    if titles and header is None:
        logger.info(
            "%s: taking line %s for a title.", path, listed([grid.lines[n] for n in titles])
        )
    rows = list(_rows(grid, body, layout))
    return Table(grid, layout, rows, None if header is None else grid.lines[header])


def _find_separator(path: PathLike, text: Text, guide: _Guide) -> str:
    """The one under which the start of the file looks most like a table."""
    head = text.content[:_SAMPLE_LETTERS]
    lines = Text(head).lines[:_SAMPLE_LINES]
    filled = [line for line in map(str.strip, lines) if line]
    if 2 * sum("\t" in line for line in filled) >= len(filled):
        return "\t"
    sample, merits = Text("\n".join(lines)), {}
    for mark in SEPARATORS.values():
        if mark in head and not (mark == " " and '"' in head):
            with contextlib.suppress(UserError):
                grid = split_text(path, sample, mark, is_whole=False)
                merits[mark] = _merit(grid, _find_shape(grid, guide))
    if any(merits.values()):
        return max(merits, key=merits.__getitem__)
    # Its faults are best explained in the terms of what it claims to be.
    is_csv = files.extension(path) == ".csv"
    return max(",;", key=head.count) if is_csv else "\t"


def _merit(grid: Grid, shape: _Shape) -> tuple[bool, bool, int] | tuple[()]:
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


def _is_table(grid: Grid, guide: _Guide) -> bool:
    try:
        shape = _find_shape(grid, guide)
    except UserError:
        return False
    return shape.header is not None or "tag" in shape.layout


def _find_shape(grid: Grid, guide: _Guide) -> _Shape:
    body = {place: cells for place, row in enumerate(grid.rows) if (cells := trimmed(row))}
    header, named = _find_header(body)
    titles = _find_titles(body) if header is None else [place for place in body if place < header]
    for place in titles:
        del body[place]
    if header is not None:
        # Tables that were joined repeat their header.
        heading = set(body.pop(header))
        body = {
            place: cells
            for place, cells in body.items()
            if not (heading.issuperset(cells) and len(set(cells)) > 1)
        }
    if not body:
        raise UserError(f"{grid.path} has no rows. It needs one row for each word.")
    layout = guide.layout
    if not layout and named and header is not None:
        layout = _complete_header(grid, header, named, list(body.values()))
    layout = layout or _recognize(grid, body, guide.known_subtags)
    if header is None and _has_unknown_header(body, layout):
        header = next(iter(body))
        del body[header]
    return _Shape(layout, body, header, titles)


def _find_header(filled: Filled) -> tuple[int | None, Layout | None]:
    for _, (place, cells) in zip(range(_MOST_TITLE_ROWS), filled.items(), strict=False):
        roles = layouts.named_roles(cells)
        if roles and (len(roles) > 1 or place == next(iter(filled))):
            return place, roles
        if len(cells) > 1 and any(map(layouts.has_subtags, cells)):
            break
    return None, None


def _find_titles(filled: Filled) -> list[int]:
    """Single cells that an empty row sets off from a table of several columns."""
    titles: list[int] = []
    for place, cells in filled.items():
        if sum(map(bool, cells)) > 1 or len(titles) > _MOST_TITLE_ROWS:
            break
        titles.append(place)
    is_set_off = 0 < len(titles) < len(filled) / 2 and titles[-1] + 1 not in filled
    return titles if is_set_off and len(titles) <= _MOST_TITLE_ROWS else []


def _complete_header(grid: Grid, header: int, named: Layout, rows: list[list[str]]) -> Layout:
    """Covers columns without a heading, and finds the tags under a heading that is not known."""
    width = max(len(named), len(grid.rows[header]), *(map(len, rows) if grid.name else ()))
    layout = [*named, *[IGNORED] * (width - len(named))]
    columns = layouts.sample_columns(rows, min(width, workbooks.MAX_COLUMNS))
    unnamed = [place for place, cells in enumerate(columns) if layout[place] == IGNORED and cells]
    tagged = [n for n in unnamed if layouts.mostly(layouts.has_subtags, columns[n])]
    if "tag" not in layout:
        tagged = tagged or [n for n in unnamed if layouts.mostly(layouts.may_be_tag, columns[n])]
    is_clear = len(tagged) == 1 or not unnamed or ("tag" in layout and not tagged)
    if len(tagged) == 1 and "tag" not in layout:
        layout[tagged[0]] = "tag"
    elif len(tagged) == 1 and "source_tag" not in layout:
        # Beside a column of target tags, these could be the source's or a note.
        is_clear = "source" not in grid.rows[header][tagged[0]].lower()
    if not is_clear or not layouts.is_valid(tuple(layout)):
        raise error_at(
            grid.path,
            grid.lines[header],
            "cannot tell from this header which columns hold the lemma, the form and the tag. Give "
            "those headings to one column each, or name the columns, as in "
            f"--columns=source,form,tag,{IGNORED} ({IGNORED} ignores one).",
        )
    return tuple(layout)


def _recognize(grid: Grid, body: Filled, known_subtags: Collection[str]) -> Layout:
    rows = list(body.values())
    widths = collections.Counter(map(len, rows))
    usual = max(widths, key=lambda width: (widths[width], width))
    # Where most answers or probabilities are missing from the last column, rows are a cell short.
    if usual + 1 in widths and usual < workbooks.MAX_COLUMNS:
        wider = layouts.recognize_layout(rows, usual + 1, known_subtags)
        if wider and wider[-1] in ("form", PROBABILITY):
            return wider
    if usual <= workbooks.MAX_COLUMNS and (
        layout := layouts.recognize_layout(rows, usual, known_subtags)
    ):
        has_blank = "form" not in layout and all(len(grid.rows[place]) > usual for place in body)
        return (*layout, "form") if has_blank else layout
    raise UserError(
        f"{grid.path}: cannot tell what its {counted(usual, 'column')} hold{'s' * (usual == 1)}. "
        "Add a header (lemma, form, tag), or give --columns, as in --columns=source,form,tag, and "
        "--separator. In CSV, a tag that contains the separator needs quotes."
    )


def _has_unknown_header(body: Filled, layout: Layout) -> bool:
    """Whether the first row alone has a plain word where the tags are."""
    if "tag" not in layout:
        return False
    place, rows = layout.index("tag"), list(body.values())
    first = "".join(rows[0][place : place + 1])
    others = [row[place] for row in rows[1:] if len(row) > place]
    return (
        first.replace(" ", "").isalpha()
        and not first.isupper()
        and len(others) > 1
        and sum(map(layouts.may_be_tag, others[:_SAMPLE_LINES]))
        >= 0.9 * len(others[:_SAMPLE_LINES])
        and not any(first.lower() in other.lower() for other in others)
        and not (first.islower() and all(other.islower() for other in others))
    )


def _rows(grid: Grid, body: Filled, layout: Layout) -> Iterator[Row]:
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
            fault = _miscount(grid, len(cells), layout, is_first=place == next(iter(body)))
        elif grid.name:
            fault = workbooks.find_conversion(
                [original[n] for n in used if n < len(original) and n != form]
            )
        if fault:
            yield Row(line, Query(""), "", None, fault)
            continue
        if grid.name and workbooks.find_conversion(original[form : form + 1]):
            cells[form] = ""
        cells = cells + [""] * (width + 1 - len(cells))
        tag = ";".join([cells[n] for n in tag_places if cells[n]])
        query = Query(cells[source], tag, cells[source_tag])
        yield Row(line, query, cells[form], _probability(cells[chance]))


def _miscount(grid: Grid, count: int, layout: Layout, *, is_first: bool) -> str:
    fault = (
        f"found {counted(count, 'column')} where the table has {len(layout)} ({', '.join(layout)})"
    )
    if count == 1 and is_first:
        return f"{fault}; a title needs an empty row or a header under it"
    if count > len(layout) and grid.is_csv:
        return f"{fault}; a cell that contains {grid.separator!r} needs quotes"
    return fault


def _probability(cell: str) -> float | None:
    if not cell:
        return None
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if 0 <= value <= 1 else None
