"""When two tags, and so two queries, are the same."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from med_jax.examples import Example, Query
from med_jax.spelling import compose
from med_jax.tag_order import TagOrder, order_is_meaningful
from med_jax.tag_spelling import TagSpelling, case_variants
from poet.tags import Subtags, subtags

# A query's word in one Unicode spelling, and its two tags as arranged subtags.
Identity = tuple[str, Subtags, Subtags]


class Tagset:
    """The tags of some reference data: a model's training rows, or the gold table of a score.

    Tags are the same whatever the case and order of their subtags, unless the reference data uses
    case or order to tell forms apart.
    """

    def __init__(self, tags: Sequence[Subtags], *, order_matters: bool) -> None:
        self._spelling = TagSpelling(frozenset().union(*tags))
        self._order = None if order_matters else TagOrder(tags)
        self.arrange = functools.lru_cache(maxsize=2**16)(self._arrange)

    @classmethod
    def of(cls, examples: Iterable[Example], tags: Mapping[str, int]) -> Self:
        """`tags` is `count_tags(examples)`. The examples are read only where tags are in doubt."""
        variants = case_variants(examples, tags)

        @functools.cache
        def unified(tag: str) -> Subtags:
            return tuple(variants.get(name, name) for name in subtags(tag))

        order_matters = order_is_meaningful(examples, {tag: unified(tag) for tag in tags})
        return cls(list(map(unified, tags)), order_matters=order_matters)

    def identity(self, query: Query) -> Identity:
        """Equal for two queries if, and only if, they ask for the same form."""
        try:
            tags = self.arrange(query.tag), self.arrange(query.source_tag)
        except ValueError:
            tags = (query.tag,), (query.source_tag,)
        return compose(query.source.strip()), *tags

    def _arrange(self, tag: str) -> Subtags:
        """The subtags of a tag as the reference data spells them, and in its order."""
        names = self._spelling.respell(subtags(tag))
        return self._order.arrange(names) if self._order else names
