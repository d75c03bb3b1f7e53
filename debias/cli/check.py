"""`debias check`: lists the likely mistakes in a text."""

import dataclasses

from debias.formats.reading import CorpusOptions, open_corpus
from debias.reports.check import check_text
from med_jax.core.io.chunks import Chunking
from med_jax.core.io.files import MAX_BYTES
from med_jax.core.settings import INPUT, required, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class CheckOptions(CorpusOptions):
    """The flags of `debias check`."""

    input: str = required("The text to check, or - for standard input.", path=INPUT)
    dev: str | None = setting(None, "A text that should share no sentence with it.", path=INPUT)
    json: bool = setting(False, "Print one JSON object.")


def check(options: CheckOptions) -> None:
    """Show how a text is read, and list its likely mistakes."""
    dev = options.read(options.dev) if options.dev else None
    reader = open_corpus(options.input, options.guide(), Chunking(most_bytes=MAX_BYTES))
    check_text(reader.head, reader, dev).show(as_json=options.json)
