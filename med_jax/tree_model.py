"""POET on MED's tables: the trees of the training data, with its spelling and order of subtags."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import poet
from med_jax.core import folder
from med_jax.examples import Example, Query
from med_jax.symbols import Symbols

_TREES = "trees.json"


class TreeModel:
    def __init__(self, index: poet.TreeIndex, symbols: Symbols) -> None:
        self.index, self.symbols = index, symbols

    @classmethod
    def from_examples(cls, examples: Sequence[Example], symbols: Symbols | None = None) -> Self:
        symbols = symbols or Symbols.from_examples(examples)
        respell, arrange = symbols.spelling.respell, symbols.arrange
        index = poet.TreeIndex(
            (respell(source), respell(form), arrange(tag), arrange(source_tag))
            for (source, tag, source_tag), form in examples
        )
        return cls(index, symbols)

    @classmethod
    def read(cls, model_dir: Path, symbols: Symbols) -> Self:
        path = model_dir / _TREES
        with folder.reading(path):
            return cls(poet.TreeIndex.from_json(json.loads(path.read_bytes())), symbols)

    def to_store(self) -> dict[str, object]:
        return {_TREES: self.index.to_json()}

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
