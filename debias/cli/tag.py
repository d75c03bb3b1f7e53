"""`debias tag`."""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from debias.cli.options import CorpusOptions
from debias.description import Description
from debias.writing import write_tagged
from med_jax.core import files
from med_jax.core.settings import required, setting

_LEAST_PROBABILITY = 0.0005


@dataclasses.dataclass(frozen=True, kw_only=True)
class TagOptions(CorpusOptions):
    model_dir: str = required("A folder made by `debias train`.")
    input: str = required("The text to tag, or - for standard input.")
    output: str = setting(files.STANDARD_STREAM, "The file to write, or - for standard output.")
    probabilities: str | None = setting(
        None, "A file to write each word's tag probabilities to, as JSON lines."
    )


def tag(options: TagOptions) -> None:
    """Tag a text.

    The text is written back in its own format, with any tags in it replaced. Plain text, with a
    sentence on each line, comes back as word|TAG.
    """
    description = Description.read(Path(options.model_dir))
    files.check_outputs([options.output, options.probabilities], [options.input, options.model_dir])
    corpus = options.read(options.input, description.tag_column, description.tokenizer)

    from debias.tagger import Tagger
    from med_jax.core.devices import enable_compilation_cache

    enable_compilation_cache()
    tagger, sentences = Tagger.load(options.model_dir), corpus.words
    if options.probabilities:
        shares = tagger.probabilities(sentences)
        files.write_lines(options.probabilities, _json_lines(sentences, shares, tagger.tags))
        tags = [[tagger.tags[best] for best in rows.argmax(axis=1)] for rows in shares]
    else:
        tags = tagger.tag_batch(sentences, show_progress=True)
    write_tagged(corpus, tags, options.output)


def _json_lines(
    sentences: Sequence[list[str]], probabilities: Sequence[np.ndarray], tags: Sequence[str]
) -> Iterator[str]:
    def likely(row: list[float]) -> dict[str, float]:
        ranked = sorted(zip(row, tags, strict=True), reverse=True)
        return {tag: round(share, 4) for share, tag in ranked if share >= _LEAST_PROBABILITY}

    for words, rows in zip(sentences, probabilities, strict=True):
        content = {"words": words, "probabilities": list(map(likely, rows.tolist()))}
        yield json.dumps(content, ensure_ascii=False)
