"""POET on MED's tables: the trees of the training data, with its spelling and order of subtags."""

import functools
from collections.abc import Sequence
from typing import Self

import poet
from med_jax.examples import Example, Query
from med_jax.symbols import Symbols
from med_jax.tag_spelling import unify_case


class TreeModel:
    def __init__(self, index: poet.TreeIndex, symbols: Symbols) -> None:
        self.index, self.symbols = index, symbols

    @classmethod
    def from_examples(cls, examples: Sequence[Example], symbols: Symbols | None = None) -> Self:
        if not symbols:
            examples = unify_case(examples)
            symbols = Symbols.from_examples(examples)
        respell, arrange = symbols.spelling.respell, symbols.arrange
        index = poet.TreeIndex(
            (respell(source), respell(form), arrange(tag), arrange(source_tag))
            for (source, tag, source_tag), form in examples
        )
        return cls(index, symbols)

    def correct(self, query: Query, prediction: str, seed: int) -> poet.Correction | None:
        respell, arrange = self.symbols.spelling.respell, self.symbols.arrange
        words = respell(query.source), respell(prediction)
        tags = arrange(query.tag), arrange(query.source_tag)
        return poet.correct(self.index, *words, *tags, seed=seed)

    def propose(self, query: Query, limit: int | None = None) -> list[poet.Proposal]:
        respell, arrange = self.symbols.spelling.respell, self.symbols.arrange
        tags = arrange(query.tag), arrange(query.source_tag)
        return self._proposer.propose(respell(query.source), *tags, limit=limit)

    @functools.cached_property
    def _proposer(self) -> poet.Proposer:
        return poet.Proposer(self.index)
