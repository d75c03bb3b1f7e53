"""`debias tag`."""

import contextlib
import dataclasses
import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from debias.cli.options import CorpusOptions
from debias.description import Description
from debias.streaming import read_pieces
from debias.writing import require_writable, tagged_writer
from med_jax.core import files
from med_jax.core.options import ShardOptions
from med_jax.core.paths import JSON_LINES, STANDARD_STREAM, check_outputs, require_format
from med_jax.core.pieces import Cutting, Shard
from med_jax.core.settings import INPUT, OUTPUT, required, setting

logger = logging.getLogger(__name__)

_LEAST_PROBABILITY = 0.0005
_PIECE_LINES = 100_000


@dataclasses.dataclass(frozen=True, kw_only=True)
class TagOptions(ShardOptions, CorpusOptions):
    model_dir: str = required("A folder made by `debias train`.", path=INPUT)
    input: str = required("The text to tag, or - for standard input.", path=INPUT)
    output: str = setting(
        STANDARD_STREAM, "The file to write, or - for standard output.", path=OUTPUT
    )
    probabilities: str | None = setting(
        None, "A file to write each word's tag probabilities to, as JSON lines.", path=OUTPUT
    )


def tag(options: TagOptions) -> None:
    """Tag a text of any length.

    The text is written back in its own format, with any tags in it replaced. Plain text, with a
    sentence on each line, comes back as word|TAG.
    """
    folder, shard = Path(options.model_dir), Shard.parse(options.shard)
    description = Description.read(folder)
    check_outputs([options.output, options.probabilities], [options.input, folder])
    require_format(options.probabilities, JSON_LINES)
    reader = dataclasses.replace(
        options.reader(description.tag_column, description.tokenizer),
        known_tags={*description.tags, *description.output_tags},
    )
    head, pieces = read_pieces(options.input, reader, Cutting(shard, _PIECE_LINES))
    require_writable(options.output, head)

    from debias.tagger import Tagger
    from med_jax.core import devices
    from med_jax.core.compilation_cache import enable_compilation_cache

    enable_compilation_cache()
    tagger = Tagger.restore(folder, description)
    logger.info("Tagging (%s; format %s).", devices.describe_devices(), head.reading)
    with contextlib.ExitStack() as stack:
        write = stack.enter_context(tagged_writer(options.output, head, is_start=not shard.number))
        if options.probabilities:
            write_shares = stack.enter_context(files.line_writer(options.probabilities))
        for piece in pieces:
            if options.probabilities:
                shares = tagger.probabilities(piece.words)
                write_shares(_json_lines(piece.words, shares, tagger.tags))
                write(piece, [[tagger.tags[n] for n in rows.argmax(axis=1)] for rows in shares])
            else:
                write(piece, tagger.tag_batch(piece.words))


def _json_lines(
    sentences: Sequence[list[str]], probabilities: Sequence[np.ndarray], tags: Sequence[str]
) -> Iterator[str]:
    def likely(row: list[float]) -> dict[str, float]:
        ranked = sorted(zip(row, tags, strict=True), reverse=True)
        return {tag: round(share, 4) for share, tag in ranked if share >= _LEAST_PROBABILITY}

    for words, rows in zip(sentences, probabilities, strict=True):
        content = {"words": words, "probabilities": list(map(likely, rows.tolist()))}
        yield json.dumps(content, ensure_ascii=False)
