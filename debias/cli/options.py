"""Flags that several commands share."""

import dataclasses

from debias.corpus import FORMATS, TAG_COLUMNS, Corpus, read_corpus
from debias.tag_maps import TagMap
from debias.tokenizer import Tokenizer
from med_jax.core.files import PathLike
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

    def read(
        self, path: PathLike, tag_column: str = "upos", tokenizer: Tokenizer | None = None
    ) -> Corpus:
        return read_corpus(
            path,
            format=self.format,
            tag_column=self.tag_column or tag_column,
            sheet=self.sheet,
            encoding=self.encoding,
            tokenizer=tokenizer,
        )

    def read_tagged(self, path: PathLike) -> Corpus:
        corpus = self.read(path)
        corpus.require_tags()
        return corpus

    def read_map(self, path: PathLike | None) -> TagMap | None:
        return TagMap.read(path, self.encoding) if path else None
