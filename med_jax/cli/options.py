"""Flags that several commands share."""

import dataclasses
import logging
from collections.abc import Callable, Collection, Sequence

from med_jax.core import files
from med_jax.core.errors import counted, listed
from med_jax.core.settings import Settings, required, setting
from med_jax.examples import Query
from med_jax.layouts import Layout
from med_jax.tables import Table, read_table

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TableOptions(Settings):
    columns: str | None = setting(
        None,
        "The tables' columns in order, from source_tag, source, tag, form and _ (ignore). "
        "Usually recognised without this flag.",
    )
    encoding: str = setting("utf-8", "Encoding of files that have no byte-order mark.")

    def read(self, path: files.PathLike, known_subtags: Collection[str] = ()) -> Table:
        return read_table(
            path, columns=self.columns, encoding=self.encoding, known_subtags=known_subtags
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class AnswerOptions(TableOptions):
    input: str = required("The table to fill in, or - for standard input.")
    output: str = setting(files.STANDARD_STREAM, "The file to write, or - for standard output.")
    nbest: int = setting(1, "Rows to write for each word, best first.", at_least=1, below=101)

    def write(
        self,
        table: Table,
        answers: Sequence[Sequence[str]],
        usual: Layout,
        explain_silence: Callable[[Query], str],
    ) -> None:
        """Writes the table with its answers, and names the rows that have none."""
        files.write_lines(self.output, table.answered(answers, usual))
        if unanswered := [
            f"line {row.line} ({explain_silence(row.query)})"
            for row, forms in zip(table.rows, answers, strict=True)
            if not forms
        ]:
            logger.warning(
                "%s: %s left without a form: %s.",
                *(table.path, counted(len(unanswered), "row"), listed(unanswered)),
            )
