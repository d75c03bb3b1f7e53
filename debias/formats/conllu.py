"""CoNLL-U. It is written back byte for byte, except for the column of the tags."""

import contextlib
import dataclasses
import re
from collections.abc import Iterator
from typing import Self

from debias.data.corpus import TAGS, Sentence, Sentences
from debias.data.tags import UNLABELLED
from debias.formats.base import (
    TAG_COLUMNS,
    CorpusFile,
    CorpusFormat,
    Guide,
    Write,
    blocks,
    checked_lines,
    lines_to_last_gap,
    tag_by_line,
    text_sample,
    word_table_writer,
)
from med_jax.core.errors import error_at
from med_jax.core.io import files
from med_jax.core.io.chunks import Source
from med_jax.core.io.paths import PathLike, extension
from med_jax.core.io.text import Text

# The second kind has lost its tabs, which is to be reported and not read as running text.
_CONLLU_ROW = re.compile(
    r" *\d+([-.]\d+)? *(\t[^\t]*){4}|\d+( +\S+){2} +[A-Z_]+( +\S+){2} +[\d_]+( +\S+){3}$"
)
_CONLLU_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")


@dataclasses.dataclass
class Conllu(CorpusFormat):
    path: PathLike
    guide: Guide
    name = "conllu"
    extensions = (*CorpusFormat.extensions, ".conllu")

    @classmethod
    def recognize(cls, source: Source, guide: Guide) -> Self | None:
        if not isinstance(source.head, Text) or guide.format not in (None, cls.name):
            return None
        is_conllu = guide.format or any(
            map(_CONLLU_ROW.match, text_sample(source.path, source.head))
        )
        return cls(source.path, guide) if is_conllu else None

    def whole_lines(self, chunk: Text) -> int:
        return lines_to_last_gap(chunk)

    def read(self, chunk: Text) -> CorpusFile:
        column, multiwords = TAG_COLUMNS[self.guide.tag_column], list[list[str]]()
        rows = ((number, line.strip() and line) for number, line in checked_lines(self.path, chunk))
        sentences = (_sentence(self.path, block, column, multiwords) for block in blocks(rows))
        return self.corpus(self.path, [s for s in sentences if s.words], chunk, multiwords)

    @contextlib.contextmanager
    def writer(self, path: PathLike, *, is_start: bool = True) -> Iterator[Write]:
        # CoNLL-U is tab-separated already, so a .tsv name does not change it.
        if extension(path) in (".csv", ".xlsx"):
            with word_table_writer(path, is_start=is_start) as write_table:
                yield write_table
        else:
            with files.byte_writer(path) as write:
                yield lambda chunk, tags: write(chunk.raw.replaced(_tagged_lines(chunk, tags)))


def _sentence(
    path: PathLike, block: list[tuple[int, str]], column: int, multiwords: list[list[str]]
) -> Sentence:
    words, tags, lines, words_owed = [], [], [], 0
    for number, line in block:
        cells = line.split("\t")
        # Nearly every row is a word, and these are much quicker tests than the pattern.
        if len(cells) < 10 or not cells[0].isdecimal():
            if line.lstrip("\ufeff ").startswith("#"):
                continue
            if len(cells) < 10 or not (match := _CONLLU_ID.fullmatch(cells[0].strip("\ufeff "))):
                problem = "a CoNLL-U row needs 10 tab-separated columns, the first its number."
                raise error_at(path, number, problem)
            if match[2] == "-":
                multiwords.append([cells[1]])
                words_owed = int(match[3]) - int(match[1]) + 1
            if match[2]:
                continue
        words.append(cells[1].strip())
        tags.append(cells[column].strip() or UNLABELLED)
        lines.append(number)
        if words_owed > 0:
            multiwords[-1].append(cells[1])
            words_owed -= 1
    return Sentence(words, lines, {TAGS: tags})


def _tagged_lines(corpus: CorpusFile, tags: Sentences) -> list[str]:
    lines, first, column = corpus.raw.lines, corpus.raw.first_line, TAG_COLUMNS[corpus.tag_column]
    for number, tag in tag_by_line(corpus, tags).items():
        cells = lines[number - first].split("\t", column + 1)
        cells[column] = tag
        lines[number - first] = "\t".join(cells)
    return lines
