"""An inflection table: its rows, and the roles of its columns."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple

from med_jax.core.errors import UserError, error_at, option
from med_jax.core.io.paths import PathLike
from med_jax.data.examples import Example, Query, find_problem

# The role of each column, in order. Several columns can make up the tag.
Layout = tuple[str, ...]

REINFLECTION = ("source_tag", "source", "tag", "form")
TAG_THEN_FORM = ("source", "tag", "form")
UNIMORPH = ("source", "form", "tag")
UNTAGGED = ("source", "form")
PROBABILITY = "probability"
IGNORED = "_"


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

    def cell(self, role: str) -> str:
        return self.form if role == "form" else getattr(self.query, role)


@dataclasses.dataclass(frozen=True)
class Table:
    """Rows of words, tags and forms.

    Attributes:
        path: the file that the table is from, or another name for it in messages.
        layout: the role of each column.
    """

    path: PathLike
    layout: Layout
    rows: list[Row]

    @staticmethod
    def of(examples: Sequence[Example], name: str = "examples") -> "Table":
        """A table of examples that come from no file."""
        rows = [Row(line, *example) for line, example in enumerate(examples, 1)]
        return Table(name, tuple(r for r in REINFLECTION if any(row.cell(r) for row in rows)), rows)

    @property
    def queries(self) -> list[Query]:
        return [row.query for row in self.rows]

    def examples(self) -> list[Example]:
        """The rows, which must all be complete and within the limits."""
        if "form" not in self.layout:
            raise UserError(
                f"{self.path} has no inflected forms: its columns are read as "
                f"{','.join(self.layout)}. It needs columns such as lemma, form and tag; if it has "
                f"them, name them, as in {option('columns', 'source,form,tag')}, or their "
                f"{option('separator')}."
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
        for role in ("source", "tag", "source_tag", "form")[: 3 + needs_form]:
            if role in self.layout and not row.cell(role):
                return f"the {role.replace('_', ' ')} is empty"
        return find_problem(row.query, row.form)
