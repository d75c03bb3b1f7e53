"""One spelling, the training data's, for words that Unicode can encode in several ways."""

import collections
import dataclasses
import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Literal, Self

from med_jax.data.examples import Example


def compose(word: str) -> str:
    """A spelling to compare words in, where there is no training data to follow."""
    return unicodedata.normalize("NFC", word)


def visible(letters: str) -> str:
    """Out of their word, a first mark needs something to sit on, and a space to be seen."""
    is_mark = letters and unicodedata.category(letters[0]).startswith("M")
    return ("◌" if is_mark else "") + letters.replace(" ", "␣")


@dataclasses.dataclass(frozen=True)
class Spelling:
    """A normal form, and the marked letters that the data usually encodes otherwise.

    Arabic and Hebrew vowel signs, for one, are often typed in an order that no normal form keeps.
    """

    normal_form: Literal["NFC", "NFD"]
    exceptions: dict[str, str]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        words = [word for query, form in examples for word in (query.source, form)]
        composed = sum(unicodedata.is_normalized("NFC", word) for word in words)
        decomposed = sum(unicodedata.is_normalized("NFD", word) for word in words)
        form: Literal["NFC", "NFD"] = "NFD" if decomposed > composed else "NFC"
        if max(composed, decomposed) == len(words):
            return cls(form, {})
        usual: dict[str, str] = {}
        for letter, _ in collections.Counter(_marked_letters(" ".join(words))).most_common():
            usual.setdefault(unicodedata.normalize(form, letter), letter)
        return cls(form, {normal: letter for normal, letter in usual.items() if normal != letter})

    def respell(self, word: str) -> str:
        word = unicodedata.normalize(self.normal_form, word.strip())
        if not self.exceptions:
            return word
        return self._pattern.sub(lambda match: self.exceptions[match[0]], word)

    @functools.cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self.exceptions, key=len, reverse=True))))


def _marked_letters(text: str) -> Iterator[str]:
    start = 0
    for place, character in enumerate(text):
        if place and not unicodedata.combining(character):
            yield text[start:place]
            start = place
    yield text[start:]


def decompose(word: str) -> str:
    return unicodedata.normalize("NFD", word.strip())
