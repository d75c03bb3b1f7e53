"""Tags carried over word links (Fang & Cohn 2016), and the file that holds them."""

import collections
import dataclasses
import functools
import itertools
import json
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from debias.alignment import Links
from debias.tags import UNLABELLED
from debias.tokenizer import Tokenizer
from med_jax.core import privacy
from med_jax.core.errors import UserError, error_at
from med_jax.core.files import write_lines
from med_jax.core.paths import JSON_LINES, PathLike, require_format
from med_jax.core.text import read_lines

FORMAT_VERSION = 1
_FORMAT = "debias-projection"


class ProjectedSentence(NamedTuple):
    """A word whose tag is None has a soft label: the source sentence's tag frequencies."""

    words: list[str]
    tags: list[str | None]
    source_counts: dict[str, int]
    quality: float  # the share of both sides' words that have a link


def project_sentence(
    source_tags: Sequence[str], words: Sequence[str], links: Links
) -> ProjectedSentence:
    """A word linked to exactly one source word takes its tag; any other gets the soft label."""
    linked: list[list[str]] = [[] for _ in words]
    for source, target in links:
        linked[target].append(source_tags[source])
    with_link = len({source for source, _ in links}) + sum(map(bool, linked))
    return ProjectedSentence(
        list(words),
        [tags[0] if len(tags) == 1 and tags[0] != UNLABELLED else None for tags in linked],
        dict(collections.Counter(tag for tag in source_tags if tag != UNLABELLED)),
        round(with_link / (len(source_tags) + len(words)), 3),
    )


@dataclasses.dataclass(frozen=True)
class Projection:
    """Projected sentences.

    Attributes:
        origin: a fingerprint of the inputs, for resuming `debias run`.
        sources: the files that the words are from. What is made of them is no more readable.
    """

    sentences: list[ProjectedSentence]
    origin: str = ""
    sources: tuple[PathLike, ...] = dataclasses.field(default=(), compare=False)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        sentences = [sentence for part in parts for sentence in part.sentences]
        return cls(sentences, sources=tuple(path for part in parts for path in part.sources))

    @property
    def tagset(self) -> set[str]:
        return set().union(*(sentence.source_counts for sentence in self.sentences))

    def best(self, share: float) -> Self:
        """This share of the sentences, those best aligned, in their own order."""
        ranked = sorted(range(len(self.sentences)), key=lambda n: -self.sentences[n].quality)
        kept = sorted(ranked[: max(1, round(share * len(ranked)))])
        return dataclasses.replace(self, sentences=[self.sentences[n] for n in kept])

    def renamed(self, rename: Callable[[str], str]) -> Self:
        rename = functools.cache(rename)

        def convert(sentence: ProjectedSentence) -> ProjectedSentence:
            counts: collections.Counter[str] = collections.Counter()
            for tag, count in sentence.source_counts.items():
                counts[rename(tag)] += count
            tags = [tag and rename(tag) for tag in sentence.tags]
            return sentence._replace(tags=tags, source_counts=dict(counts))

        return dataclasses.replace(self, sentences=list(map(convert, self.sentences)))

    def split_like(self, tokenizer: Tokenizer) -> Self:
        """Splits the words that `tokenizer` would. The parts have no link, so no tag."""

        def convert(sentence: ProjectedSentence) -> ProjectedSentence:
            splits = list(map(tokenizer.split, sentence.words))
            if all(len(parts) == 1 for parts in splits):
                return sentence
            tags = [
                tag if len(parts) == 1 else None
                for tag, parts in zip(sentence.tags, splits, strict=True)
                for _ in parts
            ]
            return sentence._replace(words=list(itertools.chain(*splits)), tags=tags)

        return dataclasses.replace(self, sentences=list(map(convert, self.sentences)))

    def write(self, path: PathLike) -> None:
        header = {"format": _FORMAT, "format_version": FORMAT_VERSION, "origin": self.origin}
        header["sentences"] = len(self.sentences)
        rows = itertools.chain([header], (sentence._asdict() for sentence in self.sentences))
        require_format(path, JSON_LINES)
        with privacy.derived_from(self.sources):
            write_lines(path, (json.dumps(row, ensure_ascii=False) for row in rows))

    @classmethod
    def read(cls, path: PathLike) -> Self:
        first, *lines = read_lines(path) or [""]
        number = 1
        try:
            header = json.loads(first)
            if header["format"] != _FORMAT:
                raise ValueError
            if header["format_version"] > FORMAT_VERSION:
                raise UserError(
                    f"{path} has format version {header['format_version']}, and this release reads "
                    f"up to {FORMAT_VERSION}. Upgrade med-jax."
                )
            sentences = []
            for number, line in enumerate(lines, 2):  # noqa: B007 (the handler reports it)
                sentences.append(_parse_sentence(line))
            expected, origin = header["sentences"], header["origin"]
        except (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError):
            raise error_at(
                path, number, "this is not what `debias project` writes. Make the file with it."
            ) from None
        if not sentences or len(sentences) != expected:
            raise UserError(
                f"{path} has {len(sentences):,} of its {expected} sentences. Copy or make it again."
            )
        return cls(sentences, origin, (path,))


def _parse_sentence(line: str) -> ProjectedSentence:
    words, tags, counts, quality = ProjectedSentence(**json.loads(line))
    if len(words) != len(tags) or not counts.keys() >= set(tags) - {None}:
        raise ValueError
    if min(counts.values()) <= 0:
        raise ValueError
    # Millions of tokens share a few thousand strings.
    words, tags = list(map(sys.intern, words)), [tag and sys.intern(tag) for tag in tags]
    return ProjectedSentence(words, tags, counts, float(quality))
