"""`med-jax check`."""

import dataclasses

from med_jax import checking
from med_jax.cli.options import TableOptions
from med_jax.core.files import MAX_BYTES
from med_jax.core.pieces import Cutting
from med_jax.core.settings import INPUT, required, setting
from med_jax.tables.streaming import TableStream


@dataclasses.dataclass(frozen=True, kw_only=True)
class CheckOptions(TableOptions):
    input: str = required("The table to check, or - for standard input.", path=INPUT)
    dev: str | None = setting(None, "A table that should share no row with it.", path=INPUT)
    json: bool = setting(False, "Print one JSON object.")


def check(options: CheckOptions) -> None:
    """Show how a table is read, and list its likely slips.

    The exit status is 1 if a row cannot be used.
    """
    dev = options.read(options.dev) if options.dev else None
    pieces = TableStream(options.input, options.reader(), Cutting(most_bytes=MAX_BYTES))
    checking.check(pieces.head, pieces, dev).show(as_json=options.json)
