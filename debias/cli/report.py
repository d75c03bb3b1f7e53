"""`debias report`: writes a web page about a tagger."""

import dataclasses
import logging
from pathlib import Path

from debias.data.tags import spelt_like
from debias.formats.reading import CorpusOptions, load_corpus
from debias.saved_model import SavedModel
from med_jax.core.errors import listed
from med_jax.core.reports.pages import PAGE_FORMATS
from med_jax.core.settings import INPUT, required, setting

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReportOptions(CorpusOptions):
    """The flags of `debias report`."""

    model_dir: str = required("A folder made by `debias train`.", path=INPUT)
    gold: str | None = setting(
        None, "Tagged text that the model has not seen, to find errors in.", path=INPUT
    )
    tag_map: str | None = setting(None, "A map for its tags, as in training.", path=INPUT)
    output: str = required(
        "The HTML file to write, or - for standard output.", formats=PAGE_FORMATS
    )


def report(options: ReportOptions) -> None:
    """Write one web page of what a tagger has learned, and where it fails."""
    folder, gold = Path(options.model_dir), None
    saved = SavedModel.read(folder)
    if options.gold:
        gold = load_corpus(options.gold, options.guide(saved.tag_column))
        gold.require_tags()
        tags = set(saved.output_tags)
        if tag_map := options.read_map(options.tag_map):
            gold = tag_map.apply(gold)
        elif unknown := gold.tagset - tags - spelt_like(gold.tagset, tags).keys():
            logger.warning(
                "The model never gives the tags %s of %s. If it was trained with --tag_map, give "
                "that here too.",
                *(listed(sorted(unknown)), gold.path),
            )

    from debias.reports.page import write_report
    from debias.tagger import Tagger
    from med_jax.core.runtime.compilation_cache import enable_compilation_cache

    enable_compilation_cache()
    write_report(Tagger.restore(folder, saved), folder, gold, options.output)
