"""Flags that several commands share."""

import dataclasses
from collections.abc import Collection

from med_jax.core.grid import SEPARATORS
from med_jax.core.options import ShardOptions
from med_jax.core.paths import STANDARD_STREAM, PathLike, check_outputs, require_format
from med_jax.core.settings import INPUT, OUTPUT, Settings, required, setting
from med_jax.core.spreadsheets import TABLE_FORMATS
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

    def read(self, path: PathLike, known_subtags: Collection[str] = ()) -> Table:
        return self.reader(known_subtags).read(path)


@dataclasses.dataclass(frozen=True, kw_only=True)
class OutputOptions(TableOptions):
    output: str = setting(
        STANDARD_STREAM,
        "The file to write (.tsv, .csv, .xlsx), or - for standard output.",
        path=OUTPUT,
    )

    def check_output(self, *inputs: PathLike | None) -> None:
        check_outputs([self.output], inputs)
        require_format(self.output, TABLE_FORMATS)


@dataclasses.dataclass(frozen=True, kw_only=True)
class FillOptions(OutputOptions):
    strict: bool = setting(
        False, "Stop with an error at an unknown subtag, or at a row that gets no answer."
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class AnswerOptions(ShardOptions, FillOptions):
    input: str = required("The table to fill in, or - for standard input.", path=INPUT)
    nbest: int = setting(1, "Rows to write for each word, best first.", at_least=1, below=101)
