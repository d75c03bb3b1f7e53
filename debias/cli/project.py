"""`debias project`."""

import dataclasses
import logging
from pathlib import Path

from debias import parallel
from debias.alignment import read_links
from debias.cli.options import CorpusOptions
from debias.corpus import FORMATS, Corpus
from debias.description import Description
from debias.reading import CorpusReader, recognize_format
from debias.tokenizer import Tokenizer
from med_jax.core import files
from med_jax.core.settings import required, setting
from med_jax.core.text import Text, read_text

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class ParallelOptions(CorpusOptions):
    source: str = required("The source side, raw or tagged; or `source ||| target` lines.")
    target: str | None = setting(None, "The target side, line for line.")
    source_format: str | None = setting(None, "If it is not recognised.", choices=FORMATS)
    target_format: str | None = setting(None, "If it is not recognised.", choices=FORMATS)
    source_model: str | None = setting(None, "A tagger for the source side, if it has no tags.")
    links: str | None = setting(
        None, "Word links as `i-j`, instead of aligning. Words are then split at spaces only."
    )
    keep: float = setting(
        1.0, "Share of the sentences to keep, the best aligned.", at_least=0.001, below=1.000001
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class ProjectOptions(ParallelOptions):
    output: str = required("The projection file to write.")
    gold: str | None = setting(None, "Tagged target text, whose way of splitting words to follow.")
    seed: int = setting(0, "Seed of the aligner.", at_least=0, below=2**31)


def project(options: ProjectOptions, origin: str = "") -> None:
    """Carry tags from the source side of parallel text to the target side."""
    inputs = [options.source, options.target, options.source_model, options.links, options.gold]
    files.check_outputs([options.output], inputs)
    source, target = read_sides(options)
    links = None
    if options.links:
        links = read_links(options.links, source.words, target.words, options.encoding)
    tag = None
    if options.source_model:
        from debias.tagger import Tagger
        from med_jax.core.devices import enable_compilation_cache

        enable_compilation_cache()
        tag = Tagger.load(options.source_model).tag_batch
    projection = parallel.project(source, target, tag=tag, links=links, seed=options.seed)
    logger.info("Projected %s.", parallel.describe_coverage(projection))
    if options.keep < 1:
        projection = projection.best(options.keep)
        logger.info("Kept %s.", parallel.describe_coverage(projection))
    dataclasses.replace(projection, origin=origin).write(options.output)


def read_sides(options: ProjectOptions) -> tuple[Corpus, Corpus]:
    tag_column, encoding = options.tag_column or "upos", options.encoding
    source_text = read_text(options.source, encoding)
    if options.target:
        target_text = read_text(options.target, encoding)
    else:
        source_text, target_text = parallel.split_sides(options.source, source_text.lines)

    def parse(path: str, text: Text, name: str | None, tokenizer: Tokenizer | None) -> Corpus:
        raw = "tokenized" if options.links else "text"
        found = name or recognize_format(text.lines)
        reader = CorpusReader(raw if found == "text" else found, tag_column, tokenizer=tokenizer)
        corpus = reader.parse(path, text)
        if found == "columns" and not name and not corpus.tagset:
            # Here a column of bare words is a word list, with a pair on each line.
            corpus = dataclasses.replace(reader, format=raw).parse(path, text)
        return corpus.require_text()

    source_tokenizer = target_tokenizer = None
    if options.source_model:
        source_tokenizer = Description.read(Path(options.source_model)).tokenizer
    if options.gold:
        gold = options.read(options.gold)
        target_tokenizer = gold.tokenizer()
    target_path = options.target or options.source
    source = parse(options.source, source_text, options.source_format, source_tokenizer)
    target = parse(target_path, target_text, options.target_format, target_tokenizer)
    parallel.check_in_step(source, target)
    return source, target
