"""`debias check`."""

import dataclasses

from debias import checking
from debias.cli.options import CorpusOptions
from med_jax.core.settings import required, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class CheckOptions(CorpusOptions):
    input: str = required("The text to check, or - for standard input.")
    dev: str | None = setting(None, "A text that should share no sentence with it.")
    json: bool = setting(False, "Print one JSON object.")


def check(options: CheckOptions) -> None:
    """Show how a text is read, and list its likely slips."""
    dev = options.read(options.dev) if options.dev else None
    checking.check(options.read(options.input), dev).show(as_json=options.json)
