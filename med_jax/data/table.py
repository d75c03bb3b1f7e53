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
    """One row of an inflection table.

    Attributes:
        line: the row's line in its file, counted from 1.
        query: the source word and the tags.
        form: the inflected form; empty if the table gives none.
        probability: the value in the table's probability column, if any.
        fault: why the row cannot be read, if it cannot. Its query is then empty.
        form_fault: why the form cannot be used, if a spreadsheet has converted it to something
            such as a date. The form is then empty.
    """

    line: int
    query: Query
    form: str
    probability: float | None = None
    fault: str = ""
    form_fault: str = ""

    def cell(self, role: str) -> str:
        """Returns the text that the row has in one role.

        Args:
            role: "source", "tag", "source_tag" or "form".

        Returns:
            The text, which is empty if the table has no such column.

        >>> from med_jax import Query, Row
        >>> Row(1, Query("cantar", "V;IND;PRS;1;PL"), "cantamos").cell("source")
        'cantar'
        """
        return self.form if role == "form" else getattr(self.query, role)


@dataclasses.dataclass(frozen=True)
class Table:
    """An inflection table in memory: rows of words, tags and forms.

    Attributes:
        path: the file that the table is from, or another name for it in messages.
        layout: the role of each column, such as ("source", "form", "tag").
        rows: the rows of data, without titles or headers.
    """

    path: PathLike
    layout: Layout
    rows: list[Row]

    @staticmethod
    def of(examples: Sequence[Example], name: str = "examples") -> "Table":
        """Makes a table of examples that come from no file.

        Args:
            examples: the rows' queries and forms.
            name: what messages call the table.

        Returns:
            A table whose rows are numbered from 1, with a column for each role that some row fills.

        >>> from med_jax import Example, Query, Table
        >>> Table.of([Example(Query("cantar", "V;IND;PRS;1;PL"), "cantamos")]).layout
        ('source', 'tag', 'form')
        """
        rows = [Row(line, *example) for line, example in enumerate(examples, 1)]
        return Table(name, tuple(r for r in REINFLECTION if any(row.cell(r) for row in rows)), rows)

    @property
    def queries(self) -> list[Query]:
        """The query of each row."""
        return [row.query for row in self.rows]

    def examples(self) -> list[Example]:
        """Returns the rows as examples to train or evaluate on.

        Returns:
            One example for each row, in order.

        Raises:
            UserError: if there is no form column, or a row is unreadable, incomplete or too long.

        >>> from med_jax import read_table
        >>> read_table("launch/samples/spanish-train.tsv").examples()[0].form
        'abandonaremos'
        """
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
        """Checks that a row can be used as an example.

        Args:
            row: a row of this table.
            needs_form: whether an empty form is an error.

        Raises:
            UserError: with the file and line, if `problem_of` finds a problem.

        >>> from med_jax import read_table
        >>> table = read_table("launch/samples/spanish-train.tsv")
        >>> table.require_usable(table.rows[0])
        """
        if problem := self.problem_of(row, needs_form=needs_form):
            raise error_at(self.path, row.line, f"{problem}. Correct or remove the row.")

    def problem_of(self, row: Row, *, needs_form: bool = True) -> str | None:
        """Finds why a row cannot be used as an example.

        Args:
            row: a row of this table.
            needs_form: whether an empty form is a problem.

        Returns:
            A description of the problem, or None if the row is usable.

        >>> from med_jax import read_table
        >>> table = read_table("launch/samples/spanish-train.tsv")
        >>> table.problem_of(table.rows[0]._replace(form=""))
        'the form is empty'
        """
        if fault := row.fault or row.form_fault:
            return fault
        for role in ("source", "tag", "source_tag", "form")[: 3 + needs_form]:
            if role in self.layout and not row.cell(role):
                return f"the {role.replace('_', ' ')} is empty"
        return find_problem(row.query, row.form)
