"""`med-jax report`."""

import dataclasses
from pathlib import Path

from med_jax.core.reports.pages import PAGE_FORMATS
from med_jax.core.settings import INPUT, required, setting
from med_jax.formats.base import TableOptions
from med_jax.formats.reading import load_table
from med_jax.saved_model import SavedModel


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReportOptions(TableOptions):
    model_dir: str = required("A folder made by `med-jax train`.", path=INPUT)
    gold: str | None = setting(
        None, "A table that the model has not seen, to find its errors on.", path=INPUT
    )
    output: str = required(
        "The HTML file to write, or - for standard output.", formats=PAGE_FORMATS
    )


def report(options: ReportOptions) -> None:
    """Write one web page of what a model has learned, and where it fails."""
    folder = Path(options.model_dir)
    saved = SavedModel.read(folder)
    known = saved.tagset.known_subtags
    gold = load_table(options.gold, options, known).examples() if options.gold else []

    from med_jax.core.runtime.compilation_cache import enable_compilation_cache
    from med_jax.inflector import Inflector
    from med_jax.reports.page import write_report

    enable_compilation_cache()
    write_report(Inflector.restore(folder, saved), folder, gold, options.output)
