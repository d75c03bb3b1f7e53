"""Words and tags as the ids that the network reads and writes.

    <w> IN=pos=ADJ IN=case=GEN OUT=pos=ADJ OUT=case=ACC i s o l i e r t e r </w>

A letter has the same id on both sides, so the identity initialisation starts out near copying.
"""

import collections
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from med_jax.core.batching import PAD
from med_jax.core.pickling import PicklesFieldsOnly
from med_jax.examples import Example, Query
from med_jax.spelling import Spelling
from med_jax.tag_order import order_is_meaningful
from med_jax.tagset import Tagset
from poet.tags import Subtags, subtags

START, END = PAD + 1, PAD + 2
_FIRST_LETTER = END + 1
_SOURCE_PREFIX, _TARGET_PREFIX = "IN=", "OUT="


@dataclasses.dataclass(frozen=True)
class Symbols(PicklesFieldsOnly):
    """All that a model knows of its training data's letters and tags.

    Attributes:
        letters: the alphabet, commonest first.
        stand_ins: the letters, starting with those that inflection most surely leaves alone.
        source_tags, target_tags: each distinct tag, as its subtags.
        order_matters: whether the order of subtags tells forms apart.
        spelling: how the training data encodes letters with marks.
        growth: the most letters by which a form is longer than its source.
    """

    letters: str
    stand_ins: str
    source_tags: tuple[Subtags, ...]
    target_tags: tuple[Subtags, ...]
    order_matters: bool
    spelling: Spelling
    growth: int

    @classmethod
    def from_examples(cls, examples: Sequence[Example]) -> Self:
        spelling = Spelling.from_words([word for q, form in examples for word in (q.source, form)])
        pairs = [(spelling.respell(query.source), form) for query, form in examples]
        counts = collections.Counter("".join(source + form for source, form in pairs))
        return cls(
            letters="".join(letter for letter, _ in counts.most_common()),
            stand_ins=_rank_stand_ins(pairs, counts),
            source_tags=tuple(dict.fromkeys(subtags(query.source_tag) for query, _ in examples)),
            target_tags=tuple(dict.fromkeys(subtags(query.tag) for query, _ in examples)),
            order_matters=order_is_meaningful(
                examples, {tag: subtags(tag) for query, _ in examples for tag in query[1:]}
            ),
            spelling=spelling,
            growth=max(0, *(len(form) - len(source) for source, form in pairs)),
        )

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        fields: dict[str, Any] = dict(content, spelling=Spelling(**content["spelling"]))
        for side in ("source_tags", "target_tags"):
            fields[side] = tuple(map(tuple, content[side]))
        return cls(**fields)

    @property
    def target_count(self) -> int:
        return _FIRST_LETTER + len(self.letters)

    @property
    def source_count(self) -> int:
        return self.target_count + len(self.subtag_ids)

    @functools.cached_property
    def source_subtags(self) -> frozenset[str]:
        return frozenset().union(*self.source_tags)

    @functools.cached_property
    def target_subtags(self) -> frozenset[str]:
        return frozenset().union(*self.target_tags)

    @property
    def known_subtags(self) -> frozenset[str]:
        return self.source_subtags | self.target_subtags

    @functools.cached_property
    def tagset(self) -> Tagset:
        return Tagset(self.target_tags + self.source_tags, order_matters=self.order_matters)

    @functools.cached_property
    def arrange(self) -> Callable[[str], Subtags]:
        """Gives the subtags of a tag as the model spells them, in the order that it reads them."""
        return self.tagset.arrange

    def encode_source(self, query: Query) -> tuple[list[int], dict[int, int]]:
        """The ids, and a table for `str.translate` to apply to the answer.

        Unknown subtags are left out. Each unseen letter is swapped for a known one that the network
        is likely just to copy, and the table swaps it back. `can_spell` must hold for the source.
        """
        word, swaps = self._disguise(self.spelling.respell(query.source))
        ids = [
            START,
            *self._tag_ids(_SOURCE_PREFIX, query.source_tag),
            *self._tag_ids(_TARGET_PREFIX, query.tag),
            *map(self._letter_ids.__getitem__, word),
            END,
        ]
        return ids, swaps

    def can_spell(self, word: str) -> bool:
        """Whether there are enough known letters to stand in for the unseen ones."""
        return len(set(self.spelling.respell(word))) <= len(self.letters)

    def encode_target(self, form: str) -> list[int]:
        return [START, *map(self._letter_ids.__getitem__, form), END]

    def decode(self, ids: np.ndarray) -> np.ndarray:
        """The strings [...] that ids [..., L] spell. Only `END` and `PAD` follow letters."""
        code_points = np.ascontiguousarray(self._code_points[ids])
        return code_points.view(f"U{ids.shape[-1]}")[..., 0]

    def _disguise(self, word: str) -> tuple[str, dict[int, int]]:
        if self._letter_ids.keys() >= set(word):
            return word, {}
        unseen = [letter for letter in dict.fromkeys(word) if letter not in self._letter_ids]
        free = (letter for letter in self.stand_ins if letter not in word)
        swaps = {ord(letter): ord(stand_in) for letter, stand_in in zip(unseen, free, strict=False)}
        return word.translate(swaps), {stand_in: letter for letter, stand_in in swaps.items()}

    @functools.cached_property
    def _letter_ids(self) -> dict[str, int]:
        return {letter: index for index, letter in enumerate(self.letters, _FIRST_LETTER)}

    @functools.cached_property
    def _code_points(self) -> np.ndarray:
        return np.array([0] * _FIRST_LETTER + list(map(ord, self.letters)), np.uint32)

    @functools.cached_property
    def subtag_ids(self) -> dict[str, int]:
        names = [_TARGET_PREFIX + subtag for subtag in sorted(self.target_subtags)]
        names += [_SOURCE_PREFIX + subtag for subtag in sorted(self.source_subtags)]
        return {name: index for index, name in enumerate(names, self.target_count)}

    @functools.cached_property
    def _tag_ids(self) -> Callable[[str, str], tuple[int, ...]]:
        @functools.lru_cache(maxsize=2**16)
        def tag_ids(prefix: str, tag: str) -> tuple[int, ...]:
            names = (prefix + subtag for subtag in self.arrange(tag))
            return tuple(filter(None, map(self.subtag_ids.get, names)))

        return tag_ids


def _rank_stand_ins(pairs: Sequence[tuple[str, str]], counts: collections.Counter[str]) -> str:
    changed = collections.Counter(
        letter for source, form in pairs for letter in set(source) ^ set(form)
    )
    # The constant ranks a common letter that seldom changes above a rare one that never did.
    return "".join(sorted(counts, key=lambda letter: (changed[letter] + 5) / counts[letter]))
