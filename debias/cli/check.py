"""`debias check`."""

import dataclasses

from debias import checking
from debias.cli.options import CorpusOptions
from debias.streaming import read_pieces
from med_jax.core.files import MAX_BYTES
from med_jax.core.pieces import Cutting
from med_jax.core.settings import INPUT, required, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class CheckOptions(CorpusOptions):
    input: str = required("The text to check, or - for standard input.", path=INPUT)
    dev: str | None = setting(None, "A text that should share no sentence with it.", path=INPUT)
    json: bool = setting(False, "Print one JSON object.")


def check(options: CheckOptions) -> None:
    """Show how a text is read, and list its likely slips."""
    dev = options.read(options.dev) if options.dev else None
    head, pieces = read_pieces(options.input, options.reader(), Cutting(most_bytes=MAX_BYTES))
    checking.check(head, pieces, dev).show(as_json=options.json)
