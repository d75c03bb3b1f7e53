"""Tagged and untagged text."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Self

from debias.data.tags import UNLABELLED, spelt_like
from debias.data.tokenizer import Tokenizer
from med_jax.core.errors import UserError, option
from med_jax.core.io.paths import PathLike

Sentences = Sequence[Sequence[str]]

MAX_SENTENCE_LENGTH, MAX_TAGS = 10_000, 1_000
# The layer of part-of-speech tags.
TAGS = "tags"


class Sentence(NamedTuple):
    """A sentence's words and their annotation.

    Attributes:
        lines: the line of the file that each word is on.
        layers: for each kind of annotation, one value per word. Every sentence has the layer
            "tags", in which a word without a tag has "_".
    """

    words: list[str]
    lines: list[int]
    layers: dict[str, list[str]]

    @property
    def tags(self) -> list[str]:
        return self.layers[TAGS]

    def with_layer(self, name: str, values: list[str]) -> Self:
        """A copy with this layer added or replaced."""
        return self._replace(layers=self.layers | {name: values})


@dataclasses.dataclass(frozen=True)
class Corpus:
    """The sentences of a text, tagged or not.

    Where a line is a sentence, an empty line is an empty sentence, to keep two files in step.

    Attributes:
        reading: how the text was read, in words, for messages.
        tag_column: the CoNLL-U column that its tags are from, or would be written to.
        multiwords: each multiword token of a CoNLL-U file, followed by its words.
    """

    path: PathLike
    sentences: list[Sentence]
    reading: str
    tag_column: str
    multiwords: list[list[str]]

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

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With other names for some tags."""
        if not names:
            return self
        sentences = [s.with_layer(TAGS, [names.get(t, t) for t in s.tags]) for s in self.sentences]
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
                f"{self.path} has no tags when read as {self.reading}. Give CoNLL-U, `word TAG` "
                f"lines or word|TAG sentences, or set {option('format')} or {option('tag_column')}."
            )
        if excess := find_excess(self.tagset):
            raise UserError(f"{self.path}: {excess}. Is its format {self.reading}?")


def find_excess(tagset: Collection[str]) -> str | None:
    """Why a tagger cannot have these tags, if it cannot."""
    if len(tagset) > MAX_TAGS:
        return f"there are {len(tagset):,} different tags, and the limit is {MAX_TAGS:,}"
    return None
