"""Flags that several commands share."""

import dataclasses
import logging
from collections.abc import Callable, Collection, Sequence

from med_jax.core import files
from med_jax.core.errors import counted, listed
from med_jax.core.grid import SEPARATORS
from med_jax.core.settings import Settings, required, setting
from med_jax.examples import Answer, Query
from med_jax.tables import Table, read_table
from med_jax.tables.layouts import Layout

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TableOptions(Settings):
    columns: str | None = setting(
        None,
        "The tables' columns in order, from source_tag, source, tag, form, probability and _ "
        "(ignore). Usually recognised without this flag.",
    )
    separator: str | None = setting(
        None, "What separates the columns. Usually recognised.", choices=tuple(SEPARATORS)
    )
    sheet: str | None = setting(None, "The sheet to read, where a workbook has several tables.")
    encoding: str = setting("utf-8", "Encoding of files that have no byte-order mark.")

    def read(self, path: files.PathLike, known_subtags: Collection[str] = ()) -> Table:
        return read_table(
            path,
            columns=self.columns,
            separator=self.separator,
            sheet=self.sheet,
            encoding=self.encoding,
            known_subtags=known_subtags,
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class OutputOptions(TableOptions):
    output: str = setting(
        files.STANDARD_STREAM, "The file to write (.tsv, .csv, .xlsx), or - for standard output."
    )

    def write(
        self,
        table: Table,
        answers: Sequence[Sequence[Answer]],
        usual: Layout,
        explain_silence: Callable[[Query], str],
    ) -> None:
        """Writes the table with its answers, and names the rows that have none."""
        table.write(self.output, answers, usual)
        if unanswered := [
            f"line {row.line} ({row.fault or explain_silence(row.query)})"
            for row, found in zip(table.rows, answers, strict=True)
            if not (found and found[0].form)
        ]:
            logger.warning(
                "%s: %s left without a form: %s.",
                *(table.path, counted(len(unanswered), "row"), listed(unanswered)),
            )


@dataclasses.dataclass(frozen=True, kw_only=True)
class AnswerOptions(OutputOptions):
    input: str = required("The table to fill in, or - for standard input.")
    nbest: int = setting(1, "Rows to write for each word, best first.", at_least=1, below=101)
