"""`med-jax check`."""

import dataclasses

from med_jax.core.io import chunks, files
from med_jax.core.settings import INPUT, required, setting
from med_jax.formats.base import TableOptions
from med_jax.formats.reading import load_table, open_table
from med_jax.reports.check import check_table


@dataclasses.dataclass(frozen=True, kw_only=True)
class CheckOptions(TableOptions):
    input: str = required("The table to check, or - for standard input.", path=INPUT)
    dev: str | None = setting(None, "A table that should share no row with it.", path=INPUT)
    json: bool = setting(False, "Print one JSON object.")


def check(options: CheckOptions) -> None:
    """Show how a table is read, and list its likely mistakes.

    The exit status is 1 if a row cannot be used.
    """
    dev = load_table(options.dev, options) if options.dev else None
    reader = open_table(
        options.input, options, chunking=chunks.Chunking(most_bytes=files.MAX_BYTES)
    )
    check_table(reader.head, reader, dev).show(as_json=options.json)
