"""Flags that several commands share."""

import dataclasses

from med_jax.config import Search
from med_jax.core.io.chunks import Chunking, Shard
from med_jax.core.io.paths import STANDARD_STREAM, PathLike, check_outputs, require_format
from med_jax.core.io.row_files import TABLE_FORMATS
from med_jax.core.runtime.options import ShardOptions
from med_jax.core.settings import INPUT, OUTPUT, required, setting
from med_jax.data.tagset import Tagset
from med_jax.formats.base import TableOptions
from med_jax.pipeline import Filling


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

    def filling(self, tagset: Tagset, search: Search) -> Filling:
        chunking = Chunking(Shard.parse(self.shard), search.words_per_run)
        return Filling(self.input, self, tagset, chunking, strict=self.strict)
