"""Encodes tags as unordered sets of subtag ids."""

from collections.abc import Iterable

import numpy as np

from med_jax.core.arrays.ragged import Ragged
from med_jax.core.arrays.vocabulary import Vocabulary
from med_jax.data.tagset import Tagset
from poet.tags import Subtags


class TagTable:
    """The vocabulary of a model's subtags, numbered from 1.

    Attributes:
        ids: the id of each subtag.
        id_count: the number of ids, including 0 for padding.
        width: the largest number of ids in a training tag.
    """

    def __init__(self, tagset: Tagset) -> None:
        self._tagset = tagset
        tags = [self._names(tag) for tag in tagset.target_tags + tagset.source_tags]
        vocabulary = Vocabulary(sorted(set().union(*tags)), first_id=1)
        self.ids, self.id_count = vocabulary.ids, vocabulary.next_id
        self.width = max(1, *map(len, tags))

    def encode(self, tags: Iterable[str]) -> Ragged:
        """Returns the sorted subtag ids of each tag. Unknown subtags are left out."""
        tags = list(tags)
        names = {tag: self._names(self._tagset.arrange(tag)) for tag in set(tags)}
        ids = {tag: sorted(filter(None, map(self.ids.get, names[tag]))) for tag in names}
        return Ragged.of([ids[tag] for tag in tags])

    def indicators(self, tags: Ragged) -> np.ndarray:
        """Returns a matrix [tags, ids] that is 1 where the tag has the subtag."""
        table = np.zeros((len(tags), self.id_count), np.float32)
        table[tags.owners, tags.values] = 1
        return table

    def _names(self, tag: Subtags) -> list[str]:
        """Returns the tag's subtags and, if their order matters, each again with its position."""
        placed = [f"{name};{place}" for place, name in enumerate(tag)]
        return [*tag, *(placed if self._tagset.order_matters else ())]
