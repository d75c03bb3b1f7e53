"""Fetches the public data, and lays it out as gold, dev and parallel text for each language."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from debias.formats import base, reading, sentence_lines
from debias.formats.public_data import CATALOGUE, TAG_MAPS
from med_jax.core.errors import UserError
from med_jax.core.io import files
from med_jax.core.io.formats import FileOptions
from med_jax.core.io.paths import extension, plain_or_gzipped
from med_jax.core.io.text import Text, read_lines
from med_jax.core.storage import downloads

_GOLD_WORDS, _DEV_WORDS = 1000, 10_000


def download(options: downloads.DownloadOptions) -> None:
    """Fetch tagged text and translations from their publishers, and print their licences.

    `en` is the source language. Each other one gets gold1000, the first 1,000 words of its tagged
    text; dev, the next 10,000; and all its translations in two files. Files that are there already
    are kept.
    """
    folder = Path(options.data_dir, "pos")

    def paths(*sources: downloads.Repository) -> list[Path]:
        names = (name for source in sources for name in source.paths)
        return [plain_or_gzipped(Path(options.data_dir, name)) for name in names]

    for language in downloads.download(CATALOGUE, options, _require_text):
        tagged, *translations = CATALOGUE[language]
        if translations:
            _write_gold_and_dev(paths(tagged)[0])
            _write_parallel_text(paths(*translations), folder / language)
        for name in TAG_MAPS.keys() & {"upos", language}:
            lines = [f"{old} {new}" for new, tags in TAG_MAPS[name].items() for old in tags.split()]
            _write_new(folder / "tagmaps" / f"{name}.map", lines)


def _require_text(path: Path, text: Text) -> None:
    """Refuses a download that is not the tagged text or the translations that were expected."""
    if path.parent.name != "translations":
        reading.parse_corpus(path, text, base.Guide(FileOptions())).require_tags()
    elif len(text.lines) < 2:
        raise UserError("the server sent a single line in place of the translations")


def _write_gold_and_dev(train: Path) -> None:
    """Writes the first sentences of a tagged text to gold1000, and the next ones to dev."""
    corpus, start = reading.read_corpus(train), 0
    sentences, lines = iter(corpus.sentences), read_lines(train)
    for name, wanted in (("gold1000", _GOLD_WORDS), ("dev", _DEV_WORDS)):
        stop = start
        while wanted > 0 and (sentence := next(sentences, None)):
            wanted, stop = wanted - len(sentence.words), sentence.lines[-1]
        if corpus.format.name not in sentence_lines.SEPARATORS:
            # Take any CoNLL-U empty nodes after the last word, and the empty line after them.
            stop += len(list(itertools.takewhile(str.strip, lines[stop:]))) + 1
        _write_new(train.with_name(name + extension(train)), lines[start:stop])
        start = stop


def _write_parallel_text(paths: Sequence[Path], folder: Path) -> None:
    """Joins translations into one file for each side. `paths` alternate, English first."""
    texts = list(map(read_lines, paths))
    for at in range(0, len(paths), 2):
        if len(texts[at]) != len(texts[at + 1]):
            raise UserError(
                f"{paths[at]} and {paths[at + 1]} differ in their number of lines. Correct them, "
                "or delete both to fetch them again."
            )
    for at, side in enumerate(("en", folder.name)):
        _write_new(folder / f"parallel.{side}", list(itertools.chain(*texts[at::2])))


def _write_new(path: Path, lines: list[str]) -> None:
    """Writes a file unless it exists already, plain or gzipped."""
    if not plain_or_gzipped(path).exists():
        path.parent.mkdir(exist_ok=True)
        files.write_lines(path, lines)
