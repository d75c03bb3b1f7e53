"""Tags as bags of subtag ids."""

from collections.abc import Iterable

import numpy as np

from med_jax.core.ragged import Ragged
from med_jax.symbols import Symbols
from poet.tags import Subtags


class TagTable:
    """Numbers the subtags of a model from 1. Unknown ones are left out."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        tags = [self._names(tag) for tag in symbols.target_tags + symbols.source_tags]
        self.ids = {name: id_ for id_, name in enumerate(sorted(set().union(*tags)), 1)}
        self.id_count = len(self.ids) + 1
        self.width = max(1, *map(len, tags))

    def encode(self, tags: Iterable[str]) -> Ragged:
        tags = list(tags)
        names = {tag: self._names(self._symbols.arrange(tag)) for tag in set(tags)}
        ids = {tag: sorted(filter(None, map(self.ids.get, names[tag]))) for tag in names}
        return Ragged.of([ids[tag] for tag in tags])

    def indicators(self, tags: Ragged) -> np.ndarray:
        """[tags, ids]: 1 where the tag has the subtag."""
        table = np.zeros((len(tags), self.id_count), np.float32)
        table[tags.owners, tags.values] = 1
        return table

    def _names(self, tag: Subtags) -> list[str]:
        # A bag has no order, so each place of a subtag has to be a subtag of its own.
        placed = [f"{name};{place}" for place, name in enumerate(tag)]
        return [*tag, *(placed if self._symbols.order_matters else ())]
