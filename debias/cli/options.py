"""Flags that several commands share."""

import dataclasses
from collections.abc import Sequence

from debias.corpus import FORMATS, TAG_COLUMNS, Corpus
from debias.reading import CorpusReader
from debias.tag_maps import TagMap
from debias.tokenizer import Tokenizer
from med_jax.core.paths import PathLike
from med_jax.core.settings import Settings, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class CorpusOptions(Settings):
    format: str | None = setting(
        None,
        "Format of the gold or input text. Usually recognised without this flag.",
        choices=FORMATS,
    )
    tag_column: str | None = setting(
        None,
        "The CoNLL-U column of the tags; by default the model's, or upos.",
        choices=tuple(TAG_COLUMNS),
    )
    sheet: str | None = setting(None, "The sheet to read, where a workbook has several.")
    encoding: str = setting("utf-8", "Encoding of files that have no byte-order mark.")

    def reader(self, tag_column: str = "upos", tokenizer: Tokenizer | None = None) -> CorpusReader:
        column = self.tag_column or tag_column
        return CorpusReader(self.format, column, self.sheet, self.encoding, tokenizer)

    def read(self, path: PathLike) -> Corpus:
        return self.reader().read(path)

    def read_tagged(self, path: PathLike) -> Corpus:
        corpus = self.read(path)
        corpus.require_tags()
        return corpus

    def read_all_tagged(self, paths: Sequence[PathLike]) -> Corpus:
        return Corpus.joined(list(map(self.read_tagged, paths)))

    def read_map(self, path: PathLike | None) -> TagMap | None:
        return TagMap.read(path, self.encoding) if path else None
