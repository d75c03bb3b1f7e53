"""Reads the files of a parallel text, projects its tags, and writes a projection file."""

import dataclasses
import logging
from pathlib import Path

from debias.data.corpus import Corpus
from debias.data.tokenizer import Tokenizer
from debias.formats.base import FORMAT_NAMES, Guide
from debias.formats.reading import CorpusOptions, load_corpus, read_both_sides
from debias.projection import alignment, parallel_text
from debias.saved_model import SavedModel
from med_jax.core.io.paths import JSON_LINES
from med_jax.core.settings import INPUT, required, setting

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class ParallelOptions(CorpusOptions):
    """The flags for the parallel text, which `debias project` and `debias run` share."""

    source: str = required(
        "The source side, raw or tagged; or `source ||| target` lines.", path=INPUT
    )
    target: str | None = setting(None, "The target side, line for line.", path=INPUT)
    source_format: str | None = setting(None, "If it is not recognised.", choices=FORMAT_NAMES)
    target_format: str | None = setting(None, "If it is not recognised.", choices=FORMAT_NAMES)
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
    """The flags of `debias project`."""

    output: str = required("The projection file to write.", formats=JSON_LINES)
    gold: tuple[str, ...] = setting(
        (), "Tagged target text, whose way of splitting words to follow.", path=INPUT
    )
    seed: int = setting(0, "Seed of the aligner.", at_least=0, below=2**31)


def project_files(options: ProjectOptions, origin: str = "") -> None:
    """Carry tags from the source side of parallel text to the target side."""
    source, target = read_sides(options)
    links = None
    if options.links:
        links = alignment.read_links(options.links, source.words, target.words, options.encoding)
    tag = None
    if options.source_model:
        from debias.tagger import Tagger
        from med_jax.core.runtime.compilation_cache import enable_compilation_cache

        enable_compilation_cache()
        tag = Tagger.load(options.source_model).tag_batch
    projection = parallel_text.project(source, target, tag=tag, links=links, seed=options.seed)
    logger.info("Projected %s.", parallel_text.describe_coverage(projection))
    if options.keep < 1:
        projection = projection.best(options.keep)
        logger.info("Kept %s.", parallel_text.describe_coverage(projection))
    dataclasses.replace(projection, origin=origin).write(options.output)


def read_sides(options: ProjectOptions) -> tuple[Corpus, Corpus]:
    """Reads the source and target texts, and checks that their sentences pair up."""
    raw_format = "tokenized" if options.links else "text"
    side = options.guide(raw_format=raw_format, has_word_lists=False)

    def guide(name: str | None, tokenizer: Tokenizer | None, *, needs_tags: bool) -> Guide:
        name, known_tags = raw_format if name == "text" else name, None if needs_tags else ()
        return dataclasses.replace(side, format=name, tokenizer=tokenizer, known_tags=known_tags)

    source_tokenizer = target_tokenizer = None
    if options.source_model:
        source_tokenizer = SavedModel.read(Path(options.source_model)).tokenizer
    if options.gold:
        target_tokenizer = Corpus.joined(list(map(options.read, options.gold))).tokenizer()
    of_source = guide(options.source_format, source_tokenizer, needs_tags=not options.source_model)
    of_target = guide(options.target_format, target_tokenizer, needs_tags=False)
    if options.target:
        source = load_corpus(options.source, of_source)
        target = load_corpus(options.target, of_target)
    else:
        source, target = read_both_sides(options.source, of_source, of_target)
    parallel_text.check_in_step(source, target)
    return source, target
