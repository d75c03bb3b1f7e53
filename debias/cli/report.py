"""`debias report`."""

import dataclasses
import logging
from pathlib import Path

from debias.cli.options import CorpusOptions
from debias.description import Description
from debias.tags import spelt_like
from med_jax.core.errors import listed
from med_jax.core.pages import PAGE_FORMATS, write_page
from med_jax.core.paths import check_outputs, require_format
from med_jax.core.settings import INPUT, OUTPUT, required, setting

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReportOptions(CorpusOptions):
    model_dir: str = required("A folder made by `debias train`.", path=INPUT)
    gold: str | None = setting(
        None, "Tagged text that the model has not seen, to find errors in.", path=INPUT
    )
    tag_map: str | None = setting(None, "A map for its tags, as in training.", path=INPUT)
    output: str = required("The HTML file to write, or - for standard output.", path=OUTPUT)


def report(options: ReportOptions) -> None:
    """Write one web page of what a tagger has learned, and where it fails."""
    folder, gold = Path(options.model_dir), None
    description = Description.read(folder)
    check_outputs([options.output], [options.gold, options.tag_map, folder])
    require_format(options.output, PAGE_FORMATS)
    if options.gold:
        gold = options.reader(description.tag_column).read(options.gold)
        gold.require_tags()
        if tag_map := options.read_map(options.tag_map):
            gold = tag_map.apply(gold)
        elif unknown := gold.tagset - {
            *description.output_tags,
            *spelt_like(gold.tagset, description.output_tags),
        }:
            logger.warning(
                "The model never gives the tags %s of %s. If it was trained with --tag_map, give "
                "that here too.",
                *(listed(sorted(unknown)), gold.path),
            )

    from debias.report import sections
    from debias.tagger import Tagger
    from med_jax.core.compilation_cache import enable_compilation_cache

    enable_compilation_cache()
    content = sections(Tagger.restore(folder, description), folder, gold)
    write_page(options.output, f"The tagger {folder.resolve().name}", content)
