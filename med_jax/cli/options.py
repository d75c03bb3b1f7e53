"""Flags that several commands share."""

import dataclasses
from collections.abc import Collection

from med_jax.core import files
from med_jax.core.grid import SEPARATORS
from med_jax.core.options import ShardOptions
from med_jax.core.settings import Settings, required, setting
from med_jax.tables import Table
from med_jax.tables.reading import TableReader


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

    def reader(self, known_subtags: Collection[str] = ()) -> TableReader:
        return TableReader(self.columns, self.separator, self.sheet, self.encoding, known_subtags)

    def read(self, path: files.PathLike, known_subtags: Collection[str] = ()) -> Table:
        return self.reader(known_subtags).read(path)


@dataclasses.dataclass(frozen=True, kw_only=True)
class OutputOptions(TableOptions):
    output: str = setting(
        files.STANDARD_STREAM, "The file to write (.tsv, .csv, .xlsx), or - for standard output."
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class AnswerOptions(ShardOptions, OutputOptions):
    input: str = required("The table to fill in, or - for standard input.")
    nbest: int = setting(1, "Rows to write for each word, best first.", at_least=1, below=101)
