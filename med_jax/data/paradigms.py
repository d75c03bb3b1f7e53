"""Lists the cells of a word's paradigm: the training data's tags for its part of speech."""

import collections
import logging
from collections.abc import Sequence

import numpy as np

from med_jax.core.errors import UserError, listed, option
from med_jax.data.examples import Example, Query, find_problem
from med_jax.data.spelling import Spelling
from med_jax.data.tagset import Tagset
from poet.resemblance import Resemblance, find_vowels
from poet.tags import subtags

logger = logging.getLogger(__name__)

# Mostly UniMorph's names. Its V.PTCP, V.CVB and V.MSDR count as V: they are in a verb's table.
_PARTS_OF_SPEECH = frozenset(
    "N PROPN ADJ PRO CLF ART DET V ADV AUX ADP COMP CONJ NUM PART INTJ NOUN VERB PRON".split()  # noqa: SIM905
)
# Tags are sorted, unless some word has this share of all cells: then they keep the data's order.
_NEARLY_COMPLETE = 0.8


def part_of_speech(tag: str) -> str:
    """Returns the part of speech that a tag names, or "" if it names none.

    Only V and ADJ count after the first subtag: there, N may be the neuter and PART the partitive.
    """
    names = subtags(tag)
    for name in names:
        key, is_pair, value = name.partition("=")
        if is_pair and key.lower() == "pos":
            return value
    heads = [name.partition(".")[0] for name in names]
    found = [head for head in heads[:1] if head.upper() in _PARTS_OF_SPEECH]
    return [*found, *(head for head in heads if head.upper() in ("V", "ADJ")), ""][0]


class Paradigms:
    """The tags that the training data has for each part of speech."""

    def __init__(self, examples: Sequence[Example], tagset: Tagset, spelling: Spelling) -> None:
        self._respell = spelling.respell
        tags: dict[str, dict[object, str]] = collections.defaultdict(dict)
        filled: dict[tuple[str, str], set[object]] = collections.defaultdict(set)
        for query, _ in examples:
            pos, cell = part_of_speech(query.tag), tagset.arrange(query.tag)
            tags[pos].setdefault(cell, query.tag)
            filled[pos, self._respell(query.source)].add(cell)
        ordered = {
            pos for (pos, _), own in filled.items() if len(own) >= _NEARLY_COMPLETE * len(tags[pos])
        }
        self._tags = {
            pos: list(own.values()) if pos in ordered else sorted(own.values())
            for pos, own in sorted(tags.items())
        }
        self._parts, self._words = (np.array(side, object) for side in zip(*filled, strict=True))
        self._resemblance = Resemblance(list(self._words), find_vowels(self._words))

    def cells(self, word: str, pos: str | None = None, source_tag: str = "") -> list[Query]:
        """Returns a query for each cell of the word's paradigm.

        Without `pos`, the part of speech is that of `source_tag`, or else is guessed from the word.

        Raises:
            UserError: if the word is invalid, or the training data lacks the part of speech.
        """
        if problem := find_problem(Query(word, "", source_tag)):
            raise UserError(f"Cannot inflect {word[:50]!r}: {problem}.")
        if pos is None:
            parts = [part_of_speech(source_tag)] if source_tag else self._guess(word)
        else:
            parts = [name for name in self._tags if name.lower() == pos.strip().lower()]
        if not parts or not set(parts) <= self._tags.keys():
            known = listed([name for name in self._tags if name]) or "none"
            raise UserError(
                f"The training data has no table for {pos or source_tag!r}. "
                f"Its parts of speech are: {known}."
            )
        return [Query(word, tag, source_tag) for part in parts for tag in self._tags[part]]

    def _guess(self, word: str) -> list[str]:
        """Returns the word's parts of speech in the training data, or that of similar words."""
        word = self._respell(word)
        if len(self._tags) == 1:
            return list(self._tags)
        if attested := sorted(set(self._parts[self._words == word])):
            return attested
        weights = np.exp(self._resemblance.log_weights(word, np.arange(len(self._words))))
        guess = max(self._tags, key=lambda pos: weights[self._parts == pos].sum())
        logger.info(
            "Taking %s for %s. If it is not, give %s.", word, guess or "any word", option("pos")
        )
        return [guess]
