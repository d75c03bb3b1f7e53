"""Inflection tables: reading them, and writing them back with answers."""

import collections
import dataclasses
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Self

from med_jax import layouts
from med_jax.core.errors import UserError, counted, error_at
from med_jax.core.files import PathLike, read_lines
from med_jax.examples import Example, Query, find_problem
from med_jax.layouts import Layout

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_TAB_OR_SPACES = re.compile(r"\t| {2,}")


class Row(NamedTuple):
    line: int
    query: Query
    form: str  # empty where the table gives none


@dataclasses.dataclass(frozen=True)
class Table:
    """A table's rows, and its lines as they were, blank ones and any header included."""

    path: PathLike
    layout: Layout
    rows: list[Row]
    lines: list[str]
    header_line: int | None

    @property
    def queries(self) -> list[Query]:
        return [row.query for row in self.rows]

    def examples(self) -> list[Example]:
        """The rows, which must all be complete and within the limits."""
        if "form" not in self.layout:
            raise UserError(
                f"{self.path} has no inflected forms: its columns are read as "
                f"{','.join(self.layout)}. It needs tab-separated columns, such as lemma, form and "
                "tag; if it has them, name them, as in --columns=source,form,tag."
            )
        for line, query, form in self.rows:
            cells = {"form": form, **query._asdict()}
            empty = [f"the {role} is empty" for role in self.layout if cells.get(role) == ""]
            if problem := (empty[0] if empty else find_problem(query, form)):
                raise error_at(self.path, line, f"{problem}. Correct or remove the row.")
        return [Example(row.query, row.form) for row in self.rows]

    @classmethod
    def of(cls, examples: Sequence[Example], name: str = "examples") -> Self:
        """A table of examples that come from no file."""
        cells = [{"form": form, **query._asdict()} for query, form in examples]
        layout = tuple(r for r in layouts.REINFLECTION if any(row[r] for row in cells))
        lines = ["\t".join(row[role] for role in layout) for row in cells]
        rows = [Row(line, *example) for line, example in enumerate(examples, 1)]
        return cls(name, layout, rows, lines, None)

    def answered(self, answers: Sequence[Sequence[str]], usual: Layout) -> Iterator[str]:
        """The lines, with each row repeated for each of its answers, or once if it has none.

        Args:
            usual: the layout that says where the form goes if this table has no column for it.
        """
        place = layouts.with_form_column(self.layout, usual).index("form")
        after = place + ("form" in self.layout)
        by_line = {row.line: forms or [""] for row, forms in zip(self.rows, answers, strict=True)}
        if self.header_line and "form" not in self.layout:
            by_line[self.header_line] = ["form"]
        for number, line in enumerate(self.lines, 1):
            if number not in by_line:
                yield line
                continue
            cells = line.split("\t")
            cells += [""] * (place - len(cells))
            for form in by_line[number]:
                yield "\t".join([*cells[:place], form, *cells[after:]])


def read_table(
    path: PathLike,
    *,
    columns: str | None = None,
    encoding: str = "utf-8",
    known_subtags: Collection[str] = (),
) -> Table:
    """Reads a tab-separated table, plain or gzipped.

    Args:
        columns: the columns' roles, as in "source,form,tag". By default a header names them, or
            they are recognised from the content.
        known_subtags: these help to recognise a column of tags that look like words.
    """
    lines = read_lines(path, encoding)
    numbered = {number: _cells(line) for number, line in enumerate(lines, 1) if line.strip()}
    header_line = next(iter(numbered), None)
    layout = layouts.layout_from_header(numbered[header_line]) if header_line else None
    if header_line and layout:
        del numbered[header_line]
    else:
        header_line = None
    if not numbered:
        raise UserError(f"{path} has no rows. It needs one tab-separated row for each word.")
    if columns:
        layout = layouts.parse_layout(columns)
    if not layout:
        layout = _recognize(path, list(numbered.values()), known_subtags)
        if "form" not in layout and all(lines[number - 1].endswith("\t") for number in numbered):
            layout = (*layout, "form")
    for number, cells in numbered.items():
        if len(cells) < len(layout) - (layout[-1] == "form"):
            # Hand-typed tables, published ones too, have the odd run of spaces in place of a tab.
            mended = _TAB_OR_SPACES.split(lines[number - 1].strip())
            if len(mended) == len(layout):
                numbered[number], lines[number - 1] = mended, "\t".join(mended)
    return Table(path, layout, list(_rows(path, numbered, layout)), lines, header_line)


def _cells(line: str) -> list[str]:
    cells = line.rstrip().split("\t")
    if '"' not in line:
        return cells
    # Spreadsheets put quotes around some cells. Any other quote is a letter.
    return [
        match[1].replace('""', '"') if (match := _QUOTED.fullmatch(cell)) else cell
        for cell in cells
    ]


def _recognize(path: PathLike, rows: list[list[str]], known_subtags: Collection[str]) -> Layout:
    widths = collections.Counter(map(len, rows))
    usual = max(widths, key=lambda width: (widths[width], width))
    # Where most answers are still missing from the last column, the usual row is one cell short.
    if usual + 1 in widths:
        wider = layouts.recognize_layout(rows, usual + 1, known_subtags)
        if wider and wider[-1] == "form":
            return wider
    if layout := layouts.recognize_layout(rows, usual, known_subtags):
        return layout
    raise UserError(
        f"{path}: cannot tell what its {usual} columns hold. Name them, as in "
        "--columns=source,form,tag or --columns=source_tag,source,tag,form."
    )


def _rows(path: PathLike, numbered: dict[int, list[str]], layout: Layout) -> Iterator[Row]:
    width = len(layout)
    needed = 1 + max(i for i, role in enumerate(layout) if role not in ("form", layouts.IGNORED))
    # A role that the layout lacks reads the empty cell after the last column.
    source_tag, source, tag, form = (
        layout.index(role) if role in layout else width for role in layouts.REINFLECTION
    )
    for line, cells in numbered.items():
        if not needed <= len(cells) <= width:
            raise error_at(
                path,
                line,
                f"found {counted(len(cells), 'column')} where the table has {width} "
                f"({', '.join(layout)}). Separate the columns with one tab each.",
            )
        cells = [*map(str.strip, cells), *[""] * (width + 1 - len(cells))]
        yield Row(line, Query(cells[source], cells[tag], cells[source_tag]), cells[form])
