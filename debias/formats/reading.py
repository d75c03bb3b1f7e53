"""Opens a text, tagged or not, in whichever format it has."""

import dataclasses
from typing import Any

from debias.data.corpus import Sentences
from debias.data.tags import capitalized
from debias.data.tokenizer import Tokenizer
from debias.formats.base import FORMAT_NAMES, TAG_COLUMNS, CorpusFile, CorpusFormat, Guide
from debias.formats.columns import find_columns
from debias.formats.conllu import Conllu
from debias.formats.plain_columns import PlainColumns
from debias.formats.sentence_lines import SentenceLines
from debias.formats.spreadsheet import Spreadsheet
from debias.formats.tag_maps import TagMap
from med_jax.core.errors import UserError, error_at, option
from med_jax.core.io.chunks import Chunking, Source
from med_jax.core.io.foreign import refuse_foreign_format
from med_jax.core.io.formats import FileOptions, Reader
from med_jax.core.io.grid import Grid
from med_jax.core.io.paths import PathLike
from med_jax.core.io.row_files import is_workbook
from med_jax.core.io.text import Text, read_lines
from med_jax.core.settings import setting

# In the order in which they are tried.
FORMATS: list[type[CorpusFormat]] = [Spreadsheet, Conllu, PlainColumns, SentenceLines]
_DIVIDER = "|||"


@dataclasses.dataclass(frozen=True, kw_only=True)
class CorpusOptions(FileOptions):
    """How to read texts where the files do not show it."""

    format: str | None = setting(
        None,
        "Format of the gold or input text. Usually recognised without this flag.",
        choices=FORMAT_NAMES,
    )
    tag_column: str | None = setting(
        None,
        "The CoNLL-U column of the tags; by default the model's, or upos.",
        choices=tuple(TAG_COLUMNS),
    )

    def guide(self, tag_column: str = "upos", **knowledge: Any) -> Guide:
        return Guide(self, self.format, self.tag_column or tag_column, **knowledge)

    def read(self, path: PathLike) -> CorpusFile:
        return load_corpus(path, self.guide())

    def read_tagged(self, path: PathLike) -> CorpusFile:
        corpus = self.read(path)
        corpus.require_tags()
        return corpus

    def read_map(self, path: PathLike | None) -> TagMap | None:
        return TagMap.read(path, self.encoding) if path else None


def read_corpus(
    path: PathLike,
    *,
    format: str | None = None,
    tag_column: str = "upos",
    sheet: str | None = None,
    encoding: str = "utf-8",
    tokenizer: Tokenizer | None = None,
) -> CorpusFile:
    """Reads any of `FORMATS`, plain or gzipped; by default, the one that the content shows.

    xlsx and CSV files have a word, or a sentence, in each row.
    """
    return load_corpus(
        path, Guide(FileOptions(sheet=sheet, encoding=encoding), format, tag_column, tokenizer)
    )


def load_corpus(path: PathLike, guide: Guide) -> CorpusFile:
    corpus = open_corpus(path, guide).head
    return corpus.renamed(capitalized(corpus.tagset))


def open_corpus(
    path: PathLike, guide: Guide, chunking: Chunking | None = None
) -> Reader[CorpusFile, Sentences]:
    """A reader of the whole text or, with `chunking`, of chunks of whole sentences."""

    def has_header(sheet: Grid) -> bool:
        return bool((columns := find_columns(sheet)) and columns.header)

    source = guide.file.open(path, has_header, chunking)
    if isinstance(source.head, Text) and not guide.format:
        remedy = (
            f"Export its sentences as plain text or CoNLL-U, or give {option('format', 'text')}."
        )
        refuse_foreign_format(path, source.head, remedy)
    reader = Reader(source, FORMATS, guide)
    reader.head.require_text()
    return reader


def parse_corpus(path: PathLike, text: Text, guide: Guide) -> CorpusFile:
    """Reads text that is in memory, and is no spreadsheet."""
    return Reader(Source(path, text), [f for f in FORMATS if f is not Spreadsheet], guide).head


def read_both_sides(path: PathLike, *guides: Guide) -> tuple[CorpusFile, CorpusFile]:
    """The two sides of a file of `source ||| target` lines, each by its own guide."""
    if is_workbook(path):
        raise UserError(f"{path} can be only one side. Give the other as --target.")
    lines = read_lines(path, guides[0].file.encoding)
    pairs = [line.split(_DIVIDER) if line.strip() else ["", ""] for line in lines]
    for number, pair in enumerate(pairs, 1):
        if len(pair) != 2:
            raise error_at(
                path, number, f"expected `source {_DIVIDER} target`. For two files, add --target."
            )
    texts = (Text("".join(f"{pair[side]}\n" for pair in pairs)) for side in (0, 1))
    source, target = (
        parse_corpus(path, t, g).require_text() for g, t in zip(guides, texts, strict=True)
    )
    return source.renamed(capitalized(source.tagset)), target
