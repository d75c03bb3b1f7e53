"""An inflection table: its rows, and how it is written back with answers."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from med_jax.core import spreadsheets
from med_jax.core.errors import UserError, error_at
from med_jax.core.files import PathLike
from med_jax.core.grid import Cell, Grid
from med_jax.examples import Answer, Example, Query, find_problem
from med_jax.tables import layouts
from med_jax.tables.layouts import PROBABILITY, Layout


class Row(NamedTuple):
    """A row that cannot be read as one of its table has a `fault`, and an empty query."""

    line: int
    query: Query
    form: str  # empty where the table gives none
    probability: float | None = None
    fault: str = ""


@dataclasses.dataclass(frozen=True)
class Table:
    """`grid` has all rows as they were: titles, the header and empty ones too."""

    grid: Grid
    layout: Layout
    rows: list[Row]
    header_line: int | None = None

    @classmethod
    def of(
        cls, examples: Sequence[Example], name: str = "examples", layout: Layout | None = None
    ) -> Self:
        """A table of examples that come from no file."""
        cells = [{"form": form, **query._asdict()} for query, form in examples]
        layout = layout or tuple(r for r in layouts.REINFLECTION if any(row[r] for row in cells))
        lines = range(1, len(cells) + 1)
        content = Grid(name, [[row[role] for role in layout] for row in cells], lines)
        return cls(content, layout, [Row(n, *example) for n, example in enumerate(examples, 1)])

    @property
    def path(self) -> PathLike:
        return self.grid.path

    @property
    def queries(self) -> list[Query]:
        return [row.query for row in self.rows]

    def examples(self) -> list[Example]:
        """The rows, which must all be complete and within the limits."""
        if "form" not in self.layout:
            raise UserError(
                f"{self.path} has no inflected forms: its columns are read as "
                f"{','.join(self.layout)}. It needs columns such as lemma, form and tag; if it has "
                "them, name them, as in --columns=source,form,tag, or their --separator."
            )
        return self._examples

    @functools.cached_property
    def _examples(self) -> list[Example]:
        for row in self.rows:
            self.require_usable(row)
        return [Example(row.query, row.form) for row in self.rows]

    def require_usable(self, row: Row, *, needs_form: bool = True) -> None:
        if problem := self.problem_of(row, needs_form=needs_form):
            raise error_at(self.path, row.line, f"{problem}. Correct or remove the row.")

    def problem_of(self, row: Row, *, needs_form: bool = True) -> str | None:
        """Why this row cannot be learned from, if it cannot."""
        if row.fault:
            return row.fault
        cells = zip((*Query._fields, "form"), (*row.query, row.form or not needs_form), strict=True)
        if empty := [role for role, cell in cells if not cell and role in self.layout]:
            return f"the {empty[0].replace('_', ' ')} is empty"
        return find_problem(row.query, row.form)

    def write(
        self, path: PathLike, answers: Sequence[Sequence[Answer]], usual: Layout | None = None
    ) -> None:
        """Writes the table with each row once for each of its answers, or once if it has none.

        Args:
            usual: the layout that says where the form goes if this table has no column for it.
        """
        rated = any(answer.probability is not None for found in answers for answer in found)
        with spreadsheets.row_writer(path, self.grid) as write:
            write(list(self.answered(answers, usual or self.layout, rated=rated)))

    def answered(
        self, answers: Sequence[Sequence[Answer]], usual: Layout, *, rated: bool
    ) -> Iterator[list[Cell]]:
        layout = layouts.with_form_column(self.layout, usual)
        if rated and PROBABILITY not in layout:
            layout = (*layout, PROBABILITY)
        added = [place for place, role in enumerate(layout) if role not in self.layout]
        form_place = layout.index("form")
        by_line = {
            row.line: found or [Answer("")]
            for row, found in zip(self.rows, answers, strict=True)
            if not row.fault
        }
        for line, original in zip(self.grid.lines, self.grid.rows, strict=True):
            cells: list[Cell] = list(original)
            if line not in by_line and line != self.header_line:
                yield cells
                continue
            cells += [""] * (len(self.layout) - len(cells))
            for place in added:
                cells.insert(place, layout[place])
            if line == self.header_line:
                yield cells
            for form, probability in by_line.get(line, ()):
                cells[form_place] = form
                if PROBABILITY in layout:
                    cells[layout.index(PROBABILITY)] = "" if probability is None else probability
                yield list(cells)
