"""What every format of inflection tables has: its options, and tables that can be written back."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from med_jax.core.errors import UserError
from med_jax.core.io import privacy
from med_jax.core.io.formats import FileOptions, Format
from med_jax.core.io.grid import SEPARATORS
from med_jax.core.io.paths import PathLike
from med_jax.core.settings import setting
from med_jax.data.examples import Answer
from med_jax.data.table import Layout, Table

# For each row, its answers, best first; or None to leave the row as it is.
Answers = Sequence[Sequence[Answer] | None]


@dataclasses.dataclass(frozen=True, kw_only=True)
class TableOptions(FileOptions):
    """How to read tables where the files do not show it."""

    columns: str | None = setting(
        None,
        "The tables' columns in order, from source_tag, source, tag, form, probability and _ "
        "(ignore). Usually recognised without this flag.",
    )
    separator: str | None = setting(
        None, "What separates the columns. Usually recognised.", choices=tuple(SEPARATORS)
    )


class Guide(NamedTuple):
    """What helps to recognise a table: the user's options, and the subtags that a model knows."""

    options: TableOptions
    known_subtags: Collection[str] = ()


class Filled(NamedTuple):
    """Answers, and how to write them.

    Attributes:
        usual: the layout that says where the form goes if the table has no column for it.
    """

    answers: Answers
    usual: Layout
    with_probabilities: bool


class TableFormat(Format["TableFile", Filled]):
    """A format of inflection tables. `formats.reading.FORMATS` lists them.

    Attributes:
        facts: how the file was read, for `check`.
        has_header: whether the file names its own columns.
        expects_probabilities: whether it has a column that the answers' probabilities should fill.
    """

    facts: Mapping[str, object]
    has_header: bool
    expects_probabilities: bool


@dataclasses.dataclass(frozen=True)
class TableFile(Table):
    """A table from a file, which can be written back with answers.

    Attributes:
        raw: the file's content as `format` needs it for that, with titles and other columns.
    """

    format: TableFormat
    raw: Any

    def write(self, path: PathLike, answers: Answers, usual: Layout | None = None) -> None:
        """Writes the table with each row once for each of its answers, or once if it has none.

        Args:
            usual: the layout that says where the form goes if this table has no column for it.
        """
        if len(answers) != len(self.rows):
            raise UserError(f"Got {len(answers):,} lists of answers for {len(self.rows):,} rows.")
        has_probabilities = any(a.probability is not None for found in answers for a in found or ())
        with privacy.derived_from([self.path]), self.format.writer(path) as write:
            write(self, Filled(answers, usual or self.layout, has_probabilities))
