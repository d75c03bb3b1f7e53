"""Which examples belong to one word's paradigm."""

from collections.abc import Hashable, Iterable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from med_jax.core.arrays.vocabulary import Vocabulary
from med_jax.data.examples import Example
from poet.tags import subtags


def link_paradigms(examples: Iterable[Example]) -> np.ndarray:
    """A paradigm's number for each example.

    Examples are linked by a lemma that they share or, in reinflection, by a form with its tag.
    """
    cells = Vocabulary[Hashable]()
    ends = cells.extend(
        (word, frozenset(subtags(tag)))
        for q, form in examples
        for word, tag in [
            (q.source, q.source_tag),
            (form, q.tag) if q.source_tag else (q.source, ""),
        ]
    ).reshape(-1, 2)
    links = sparse.coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(cells.next_id,) * 2)
    return connected_components(links, directed=False)[1][ends[:, 0]]
