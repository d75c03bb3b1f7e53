"""Splits raw text into words, the way a tagged corpus of the language does."""

import collections
import dataclasses
import functools
import itertools
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Self

import regex

from med_jax.core.pickling import PicklesFieldsOnly

# The plain spellings of corpus escapes and of typographic quotes.
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "@-@": "-", "@:": ":"}
_ESCAPES |= {"``": '"', "''": '"', "…": "..."}
_MARKS = str.maketrans("’‘´`“”„«»", '\'\'\'\'"""""')

# Unlike `re`, `regex` counts combining marks and joiners as word characters. Flag emoji are
# matched separately, since \X takes quadratic time on a long row of them.
_TOKEN = regex.compile(
    r"""(?:https?://|www\.)\S*[\w/] | [\w.+-]{1,64}@\w[\w-]*(?:\.\w+)+ | (?:\p{L}\.){2,}
      | \w+(?: (?:['’\-]|(?<=\d)[.,:/](?=\d)) \w+ )*
      | (\p{RI}{1,2}\p{Grapheme_Cluster_Break=Extend}*|\X)\1*""",
    regex.VERBOSE,
)
_JOINED_WORD = regex.compile(r"\w+(?:['’\-]\w+)*")
# For each apostrophe convention: a pattern for words that follow it, and one for where to split.
_APOSTROPHES = {
    "left": (regex.compile(r"\w+'"), regex.compile(r"(?<=['’])")),
    "alone": (regex.compile(r"'"), regex.compile(r"(['’])")),
    "inside": (regex.compile(r"\w*'\w+"), regex.compile(r"(?!)")),
}
_ABBREVIATION = regex.compile(r"\p{L}{1,6}\.")
_CLITIC = regex.compile(r"\p{L}?'\p{L}{1,2}")


def standardize(word: str) -> str:
    """Normalizes a word's Unicode form, corpus escapes (such as -LRB-) and typographic quotes."""
    return _ESCAPES.get(word) or unicodedata.normalize("NFC", word).translate(_MARKS)


def fold(word: str) -> str:
    """Standardizes a word and puts it in lower case."""
    return standardize(word).lower()


@dataclasses.dataclass(frozen=True)
class Tokenizer(PicklesFieldsOnly):
    """Splits raw text into words by the conventions of a corpus.

    The words in its attributes are standardized and in lower case.

    Attributes:
        apostrophe: whether it stays with the word on its "left", stands "alone" or stays "inside".
        splits_hyphens: whether a hyphen between letters is a word.
        contractions: tokens that stand for several words, as German "im" for "in dem".
        clitics: endings that are words, as English "n't".
        abbreviations: words that end in a full stop.
    """

    apostrophe: str = "left"
    splits_hyphens: bool = False
    contractions: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    clitics: Sequence[str] = ()
    abbreviations: Sequence[str] = ()

    @classmethod
    def imitating(cls, words: Iterable[str], multiwords: Iterable[Sequence[str]]) -> Self:
        """Infers the conventions of a corpus from its words.

        Args:
            words: all the words of the corpus, with repeats.
            multiwords: each of its multiword tokens, followed by that token's words.

        Returns:
            A tokenizer with those conventions.

        Example:
            >>> from debias import Tokenizer
            >>> Tokenizer.imitating(["in", "dem"], [["im", "in", "dem"]]).tokenize("Im Haus")
            ['In', 'dem', 'Haus']
        """
        counts = collections.Counter(map(fold, words))
        splits = collections.Counter(tuple(map(fold, multiword)) for multiword in multiwords)

        def count(pattern: regex.Pattern[str]) -> int:
            return sum(n for word, n in counts.items() if pattern.fullmatch(word))

        clitics = [word for word, n in counts.items() if n > 1 and _CLITIC.fullmatch(word)]
        return cls(
            apostrophe=max(_APOSTROPHES, key=lambda place: count(_APOSTROPHES[place][0])),
            # A few lone hyphens are just dashes.
            splits_hyphens=counts["-"] > 8 + 2 * count(regex.compile(r"\w+(?:-\w+)+")),
            contractions={
                token: parts
                for (token, *parts), n in reversed(splits.most_common())
                if n > counts[token]
            },
            clitics=sorted(clitics, key=lambda clitic: (-len(clitic), clitic)),
            abbreviations=sorted(
                word
                for word, n in counts.items()
                if _ABBREVIATION.fullmatch(word) and n > counts[word[:-1]]
            ),
        )

    def tokenize(self, text: str) -> list[str]:
        """Splits raw text into words.

        Args:
            text: usually one sentence.

        Returns:
            Its words and punctuation marks.

        Example:
            >>> from debias import Tokenizer
            >>> Tokenizer().tokenize("C'est l'eau.")
            ["C'", 'est', "l'", 'eau', '.']
        """
        return list(itertools.chain.from_iterable(map(self.split, text.split())))

    @functools.cached_property
    def split(self) -> Callable[[str], tuple[str, ...]]:
        """A cached function that splits one token into words. A token with a space stays whole."""
        return functools.lru_cache(maxsize=2**18)(lambda raw: tuple(self._split(raw)))

    def _split(self, raw: str) -> list[str]:
        if raw in _ESCAPES or " " in raw or fold(raw) in self.clitics:
            return [raw]
        tokens: list[str] = []
        for match in _TOKEN.finditer(raw):
            token, joined = match[0], "".join(tokens[-1:]) + match[0]
            if (token == "." and fold(joined) in self.abbreviations) or (
                # Text that is already tokenised has "l'" where raw text has "l'eau".
                self.apostrophe == "left" and token in "'’" and raw == joined != token
            ):
                tokens[-1] = joined
            elif _JOINED_WORD.fullmatch(token):
                tokens += self._split_joined(token)
            else:
                tokens.append(token)
        return [word for token in tokens for word in self._expand(token)]

    def _split_joined(self, token: str) -> list[str]:
        """Splits a token at its clitic, hyphens and apostrophes, as far as the corpus does."""
        key = fold(token)
        clitic = next((c for c in self.clitics if key.endswith(c) and key != c), "")
        cut = len(token) - len(clitic)
        parts = regex.split("(-)", token[:cut]) if self.splits_hyphens else [token[:cut]]
        words = [word for part in parts for word in _APOSTROPHES[self.apostrophe][1].split(part)]
        return list(filter(None, [*words, token[cut:]]))

    def _expand(self, token: str) -> list[str]:
        """Replaces a contraction by its words, keeping an initial capital."""
        first, *rest = self.contractions.get(fold(token)) or [token]
        return [first[:1].upper() + first[1:] if token[0].isupper() else first, *rest]
