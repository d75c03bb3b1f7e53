"""`debias project`."""

import dataclasses
import logging
from pathlib import Path

from debias import parallel
from debias.alignment import read_links
from debias.cli.options import CorpusOptions
from debias.corpus import FORMATS, Corpus
from debias.description import Description
from debias.reading import CorpusReader
from debias.tokenizer import Tokenizer
from med_jax.core.paths import JSON_LINES, check_outputs, require_format
from med_jax.core.settings import INPUT, OUTPUT, required, setting

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class ParallelOptions(CorpusOptions):
    source: str = required(
        "The source side, raw or tagged; or `source ||| target` lines.", path=INPUT
    )
    target: str | None = setting(None, "The target side, line for line.", path=INPUT)
    source_format: str | None = setting(None, "If it is not recognised.", choices=FORMATS)
    target_format: str | None = setting(None, "If it is not recognised.", choices=FORMATS)
    source_model: str | None = setting(
        None, "A tagger for the source side, if it has no tags.", path=INPUT
    )
    links: str | None = setting(
        None,
        "Word links as `i-j`, instead of aligning. Words are then split at spaces only.",
        path=INPUT,
    )
    keep: float = setting(
        1.0, "Share of the sentences to keep, the best aligned.", at_least=0.001, below=1.000001
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class ProjectOptions(ParallelOptions):
    output: str = required("The projection file to write.", path=OUTPUT)
    gold: tuple[str, ...] = setting(
        (), "Tagged target text, whose way of splitting words to follow.", path=INPUT
    )
    seed: int = setting(0, "Seed of the aligner.", at_least=0, below=2**31)


def project(options: ProjectOptions, origin: str = "") -> None:
    """Carry tags from the source side of parallel text to the target side."""
    inputs = [options.source, options.target, options.source_model, options.links, *options.gold]
    require_format(options.output, JSON_LINES)
    check_outputs([options.output], inputs)
    source, target = read_sides(options)
    links = None
    if options.links:
        links = read_links(options.links, source.words, target.words, options.encoding)
    tag = None
    if options.source_model:
        from debias.tagger import Tagger
        from med_jax.core.compilation_cache import enable_compilation_cache

        enable_compilation_cache()
        tag = Tagger.load(options.source_model).tag_batch
    projection = parallel.project(source, target, tag=tag, links=links, seed=options.seed)
    logger.info("Projected %s.", parallel.describe_coverage(projection))
    if options.keep < 1:
        projection = projection.best(options.keep)
        logger.info("Kept %s.", parallel.describe_coverage(projection))
    dataclasses.replace(projection, origin=origin).write(options.output)


def read_sides(options: ProjectOptions) -> tuple[Corpus, Corpus]:
    side = CorpusReader(
        tag_column=options.tag_column or "upos",
        sheet=options.sheet,
        encoding=options.encoding,
        raw_format="tokenized" if options.links else "text",
        has_word_lists=False,
    )

    def reader(name: str | None, tokenizer: Tokenizer | None, *, needs_tags: bool) -> CorpusReader:
        name = side.raw_format if name == "text" else name
        known_tags = None if needs_tags else ()
        return dataclasses.replace(side, format=name, tokenizer=tokenizer, known_tags=known_tags)

    source_tokenizer = target_tokenizer = None
    if options.source_model:
        source_tokenizer = Description.read(Path(options.source_model)).tokenizer
    if options.gold:
        target_tokenizer = Corpus.joined(list(map(options.read, options.gold))).tokenizer()
    of_source = reader(options.source_format, source_tokenizer, needs_tags=not options.source_model)
    of_target = reader(options.target_format, target_tokenizer, needs_tags=False)
    if options.target:
        source, target = of_source.read(options.source), of_target.read(options.target)
    else:
        source, target = parallel.read_both_sides(options.source, of_source, of_target)
    parallel.check_in_step(source, target)
    return source, target
