"""Tagged and untagged text."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Self

from debias.sheets import Columns
from debias.tags import UNLABELLED, spelt_like
from debias.tokenizer import Tokenizer
from med_jax.core.errors import UserError
from med_jax.core.grid import Grid
from med_jax.core.paths import PathLike
from med_jax.core.text import Text

Sentences = Sequence[Sequence[str]]

FORMATS = ("conllu", "columns", "pipes", "slashes", "text", "tokenized")
TAG_COLUMNS = {"upos": 3, "xpos": 4}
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
        grid, columns: the cells of a table of words or of sentences, and what they hold.
        is_guess: whether what was read as tags may be words.
    """

    path: PathLike
    format: str
    tag_column: str
    sentences: list[Sentence]
    multiwords: list[list[str]]
    text: Text
    grid: Grid | None = None
    columns: Columns | None = None
    is_guess: bool = False

    @classmethod
    def joined(cls, corpora: Sequence[Self]) -> Self:
        """The sentences of several tagged texts, to learn from."""
        if not corpora:
            raise UserError("There is no tagged text to learn from.")
        whole, *others = corpora
        for other in others:
            other = other.renamed(spelt_like(other.tagset, whole.tagset))
            whole = dataclasses.replace(
                whole,
                path=f"{whole.path} and {other.path}",
                sentences=whole.sentences + other.sentences,
                multiwords=whole.multiwords + other.multiwords,
            )
        return whole

    @property
    def reading(self) -> str:
        """How the file was read, in words."""
        if self.columns and self.columns.holds_sentences:
            return f"{self.format}, in column {self.columns.word + 1}"
        return self.format

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With other names for some tags."""
        if not names:
            return self
        sentences = [s._replace(tags=[names.get(t, t) for t in s.tags]) for s in self.sentences]
        return dataclasses.replace(self, sentences=sentences)

    @property
    def words(self) -> list[list[str]]:
        return [sentence.words for sentence in self.sentences]

    @property
    def tagset(self) -> set[str]:
        return set().union(*(sentence.tags for sentence in self.sentences)) - {UNLABELLED}

    def tokenizer(self) -> Tokenizer:
        return Tokenizer.imitating((w for words in self.words for w in words), self.multiwords)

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
        if excess := find_excess(self.tagset):
            raise UserError(f"{self.path}: {excess}. Is its format {self.format}?")


def find_excess(tagset: Collection[str]) -> str | None:
    """Why a tagger cannot have these tags, if it cannot."""
    if len(tagset) > MAX_TAGS:
        return f"there are {len(tagset):,} different tags, and the limit is {MAX_TAGS:,}"
    return None
