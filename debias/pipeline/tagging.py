"""Tags a file of any length, a chunk at a time."""

import contextlib
import dataclasses
import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from debias.formats.reading import CorpusOptions, open_corpus
from debias.saved_model import SavedModel
from med_jax.core.io import files
from med_jax.core.io.chunks import Chunking, Shard
from med_jax.core.io.paths import JSON_LINES, STANDARD_STREAM, require_format
from med_jax.core.runtime.options import ShardOptions
from med_jax.core.settings import INPUT, required, setting

logger = logging.getLogger(__name__)

_LEAST_PROBABILITY = 0.0005
_CHUNK_LINES = 100_000


@dataclasses.dataclass(frozen=True, kw_only=True)
class TagOptions(ShardOptions, CorpusOptions):
    """The flags of `debias tag`."""

    model_dir: str = required("A folder made by `debias train`.", path=INPUT)
    input: str = required("The text to tag, or - for standard input.", path=INPUT)
    output: str = setting(
        STANDARD_STREAM, "The file to write, or - for standard output.", formats=()
    )
    probabilities: str | None = setting(
        None, "A file to write each word's tag probabilities to, as JSON lines.", formats=JSON_LINES
    )


def tag_file(options: TagOptions) -> None:
    """Tag a text of any length.

    The text is written back in its own format, with any tags in it replaced. Plain text, with a
    sentence on each line, comes back as word|TAG.
    """
    folder, shard = Path(options.model_dir), Shard.parse(options.shard)
    saved = SavedModel.read(folder)
    known_tags = {*saved.tags, *saved.output_tags}
    guide = options.guide(saved.tag_column, tokenizer=saved.tokenizer, known_tags=known_tags)
    reader = open_corpus(options.input, guide, Chunking(shard, _CHUNK_LINES))
    require_format(options.output, reader.head.format.extensions)

    from debias.tagger import Tagger
    from med_jax.core.runtime import compilation_cache, devices

    compilation_cache.enable_compilation_cache()
    tagger = Tagger.restore(folder, saved)
    logger.info("Tagging (%s; format %s).", devices.describe_devices(), reader.head.reading)
    with contextlib.ExitStack() as stack:
        write = stack.enter_context(reader.format.writer(options.output, is_start=not shard.number))
        if options.probabilities:
            write_shares = stack.enter_context(files.line_writer(options.probabilities))
        for chunk in reader:
            if options.probabilities:
                shares = tagger.probabilities(chunk.words)
                write_shares(_json_lines(chunk.words, shares, tagger.tags))
                write(chunk, [[tagger.tags[n] for n in rows.argmax(axis=1)] for rows in shares])
            else:
                write(chunk, tagger.tag_batch(chunk.words))


def _json_lines(
    sentences: Sequence[list[str]], probabilities: Sequence[np.ndarray], tags: Sequence[str]
) -> Iterator[str]:
    """Yields a line of JSON for each sentence, with each word's likely tags, likeliest first."""

    def likely(row: list[float]) -> dict[str, float]:
        ranked = sorted(zip(row, tags, strict=True), reverse=True)
        return {tag: round(share, 4) for share, tag in ranked if share >= _LEAST_PROBABILITY}

    for words, rows in zip(sentences, probabilities, strict=True):
        content = {"words": words, "probabilities": list(map(likely, rows.tolist()))}
        yield json.dumps(content, ensure_ascii=False)
