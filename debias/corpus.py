"""Tagged and untagged text."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple, Self

from debias.sheets import Columns
from debias.tokenizer import Tokenizer
from med_jax.core.errors import UserError
from med_jax.core.files import PathLike
from med_jax.core.grid import Grid
from med_jax.core.text import Text

Sentences = Sequence[Sequence[str]]

FORMATS = ("conllu", "columns", "pipes", "slashes", "text", "tokenized")
TAG_COLUMNS = {"upos": 3, "xpos": 4}
UNLABELLED = "_"
MAX_SENTENCE_LENGTH, MAX_LINE_LENGTH, MAX_TAGS = 10_000, 500_000, 1_000

SEPARATORS = {"pipes": "|", "slashes": "/"}


class Sentence(NamedTuple):
    words: list[str]
    tags: list[str]  # `UNLABELLED` where there is none
    lines: list[int]  # of each word


@dataclasses.dataclass(frozen=True)
class Corpus:
    """Where a line is a sentence, an empty line is an empty sentence, to keep two files in step.

    Attributes:
        multiwords: each multiword token of a CoNLL-U file, followed by its words.
        text: the file as it was.
        grid, columns: the cells of a file in the format `columns`, and what they hold.
    """

    path: PathLike
    format: str
    tag_column: str
    sentences: list[Sentence]
    multiwords: list[list[str]]
    text: Text
    grid: Grid | None = None
    columns: Columns | None = None

    @property
    def words(self) -> list[list[str]]:
        return [sentence.words for sentence in self.sentences]

    @property
    def tagset(self) -> set[str]:
        return set().union(*(sentence.tags for sentence in self.sentences)) - {UNLABELLED}

    def tokenizer(self) -> Tokenizer:
        return Tokenizer.imitating((w for words in self.words for w in words), self.multiwords)

    @property
    def excess(self) -> str | None:
        if (count := len(self.tagset)) > MAX_TAGS:
            return f"there are {count:,} different tags, and the limit is {MAX_TAGS:,}"
        return None

    def require_text(self) -> Self:
        if not any(self.words):
            raise UserError(f"{self.path} has no text.")
        return self

    def require_tags(self) -> None:
        if not self.tagset:
            raise UserError(
                f"{self.path} has no tags when read as {self.format}. Give CoNLL-U, `word TAG` "
                "lines or word|TAG sentences, or set --format or --tag_column."
            )
        if self.excess:
            raise UserError(f"{self.path}: {self.excess}. Is its format {self.format}?")
