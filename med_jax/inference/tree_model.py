"""Connects POET to MED's queries, by normalizing their spelling and their order of subtags."""

import functools
from collections.abc import Sequence
from typing import Self

import poet
from med_jax.data.examples import Example, Query
from med_jax.data.spelling import Spelling
from med_jax.data.tag_spelling import unify_case
from med_jax.data.tagset import Tagset
from med_jax.data.validation import why_unanswerable
from poet.tags import Subtags


class TreeModel:
    """The edit trees of some examples, used to correct predictions and to propose forms."""

    def __init__(self, examples: Sequence[Example], tagset: Tagset, spelling: Spelling) -> None:
        self.tagset, self._respell = tagset, spelling.respell
        self.index = poet.TreeIndex(
            (self._respell(query.source), self._respell(form), *self._tags(query))
            for query, form in examples
        )

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        """Builds the trees from examples alone, without a trained model's tagset and spelling."""
        examples = unify_case(examples)
        return cls(examples, Tagset.of(examples), Spelling.of(examples))

    def correct(self, query: Query, prediction: str, seed: int) -> poet.Correction | None:
        """Returns POET's correction of `prediction`, or None if it stays as it is."""
        source, form = self._respell(query.source), self._respell(prediction)
        return poet.correct(self.index, source, form, *self._tags(query), seed=seed)

    def propose(self, query: Query, limit: int | None = None) -> list[poet.Proposal]:
        """Returns up to `limit` forms from the trees, best first; none for an invalid query."""
        if why_unanswerable(query, self.tagset):
            return []
        return self._proposer.propose(self._respell(query.source), *self._tags(query), limit=limit)

    def _tags(self, query: Query) -> tuple[Subtags, Subtags]:
        return self.tagset.arrange(query.tag), self.tagset.arrange(query.source_tag)

    @functools.cached_property
    def _proposer(self) -> poet.Proposer:
        return poet.Proposer(self.index)
