"""`med-jax report`."""

import dataclasses
from pathlib import Path

from med_jax.cli.options import TableOptions
from med_jax.core.pages import PAGE_FORMATS, write_page
from med_jax.core.paths import check_outputs, require_format
from med_jax.core.settings import INPUT, OUTPUT, required, setting
from med_jax.description import Description


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReportOptions(TableOptions):
    model_dir: str = required("A folder made by `med-jax train`.", path=INPUT)
    gold: str | None = setting(
        None, "A table that the model has not seen, to find its errors on.", path=INPUT
    )
    output: str = required("The HTML file to write, or - for standard output.", path=OUTPUT)


def report(options: ReportOptions) -> None:
    """Write one web page of what a model has learned, and where it fails."""
    folder = Path(options.model_dir)
    description = Description.read(folder)
    check_outputs([options.output], [options.gold, folder])
    require_format(options.output, PAGE_FORMATS)
    known = description.symbols.known_subtags
    gold = options.read(options.gold, known).examples() if options.gold else []

    from med_jax.core.compilation_cache import enable_compilation_cache
    from med_jax.inflector import Inflector
    from med_jax.report import sections

    enable_compilation_cache()
    content = sections(Inflector.restore(folder, description), folder, gold)
    write_page(options.output, f"The inflector {folder.resolve().name}", content)
