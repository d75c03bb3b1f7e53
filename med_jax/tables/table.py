"""An inflection table: its rows, and how it is written back with answers."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from med_jax.core import privacy, spreadsheets
from med_jax.core.errors import UserError, error_at
from med_jax.core.grid import Cell, Grid
from med_jax.core.paths import PathLike
from med_jax.examples import Answer, Example, Query, find_problem
from med_jax.tables import layouts
from med_jax.tables.layouts import PROBABILITY, Layout


class Row(NamedTuple):
    """One row of a table.

    A row that cannot be read as one of its table has a `fault`, and an empty query. One whose form
    a spreadsheet has turned into something else has a `form_fault`, and an empty form.
    """

    line: int
    query: Query
    form: str  # empty where the table gives none
    probability: float | None = None
    fault: str = ""
    form_fault: str = ""


# For each row, its answers, best first; or None to leave the row as it is.
Answers = Sequence[Sequence[Answer] | None]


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
        if fault := row.fault or row.form_fault:
            return fault
        cells = zip((*Query._fields, "form"), (*row.query, row.form or not needs_form), strict=True)
        if empty := [role for role, cell in cells if not cell and role in self.layout]:
            return f"the {empty[0].replace('_', ' ')} is empty"
        return find_problem(row.query, row.form)

    @property
    def has_own_probabilities(self) -> bool:
        """Whether its probabilities may be a user's ratings, which answers must not replace."""
        if PROBABILITY not in self.layout or not self.header_line:
            return False
        header, place = self.header, self.layout.index(PROBABILITY)
        is_filled = any(row.probability is not None for row in self.rows)
        return is_filled and PROBABILITY not in "".join(header[place : place + 1]).lower()

    @property
    def header(self) -> list[str]:
        """The cells of the header; none if there is none."""
        return self.grid.rows[self.grid.lines.index(self.header_line)] if self.header_line else []

    def write(self, path: PathLike, answers: Answers, usual: Layout | None = None) -> None:
        """Writes the table with each row once for each of its answers, or once if it has none.

        Args:
            usual: the layout that says where the form goes if this table has no column for it.
        """
        if len(answers) != len(self.rows):
            raise UserError(f"Got {len(answers):,} lists of answers for {len(self.rows):,} rows.")
        rated = any(answer.probability is not None for found in answers for answer in found or ())
        columns = OutputColumns(self, usual or self.layout, rated=rated)
        with privacy.derived_from([self.path]), spreadsheets.row_writer(path, self.grid) as write:
            write(list(columns.fill(self, answers)))


class OutputColumns:
    """Where a table's forms and probabilities are written, in its own columns or in new ones."""

    def __init__(self, table: Table, usual: Layout, *, rated: bool) -> None:
        own = table.layout
        if table.has_own_probabilities:
            own = tuple(layouts.IGNORED if role == PROBABILITY else role for role in own)
        layout = layouts.with_form_column(own, usual)
        if rated and PROBABILITY not in layout:
            layout = (*layout, PROBABILITY)
        self._own, self.layout = own, layout
        is_taken = PROBABILITY in (heading.strip().lower() for heading in table.header)
        # The heading of each new column, by its place.
        self._added = {
            place: f"model {role}" if role == PROBABILITY and is_taken else role
            for place, role in enumerate(layout)
            if role not in own
        }

    def fill(self, table: Table, answers: Answers) -> Iterator[list[Cell]]:
        """The rows of the table, or of any piece of it, with these answers."""
        by_line = {row.line: (row, found) for row, found in zip(table.rows, answers, strict=True)}
        for line, original in zip(table.grid.lines, table.grid.rows, strict=True):
            if line == table.header_line:
                yield self._widened(original, self._added)
            elif line not in by_line:
                yield list(original)
            else:
                yield from self._answered(original, *by_line[line])

    def _answered(
        self, original: list[str], row: Row, answers: Sequence[Answer] | None
    ) -> Iterator[list[Cell]]:
        if row.fault:
            yield list(original if answers is None else self._without_form(original))
            return
        cells = self._widened(original, dict.fromkeys(self._added, ""))
        if answers is None:
            yield cells
            return
        place = self.layout.index(PROBABILITY) if PROBABILITY in self.layout else None
        # Far down a long table, the column may turn out to hold a note.
        if place is not None and row.probability is None and str(cells[place]).strip():
            place = None
        for form, probability in answers or [Answer("")]:
            cells[self.layout.index("form")] = form
            if place is not None:
                cells[place] = "" if probability is None else probability
            yield list(cells)

    def _widened(self, original: list[str], added: dict[int, str]) -> list[Cell]:
        cells: list[Cell] = [*original, *[""] * (len(self._own) - len(original))]
        for place, content in added.items():
            cells.insert(place, content)
        return cells

    def _without_form(self, original: list[str]) -> list[str]:
        """A broken row without its old form, unless its cells have shifted and hide which it is."""
        cells = dict(zip(self._own, original, strict=False))
        has_shifted = layouts.has_subtags(cells.get("form", "")) or (
            len(original) > len(self._own) and not layouts.may_be_tag(cells.get("tag", ""))
        )
        if has_shifted:
            return original
        return [
            ""
            if role == "form" or (role == PROBABILITY and layouts.parse_probability(cell))
            else cell
            for role, cell in zip(
                itertools.chain(self._own, itertools.repeat("")), original, strict=False
            )
        ]
