"""Groups examples into paradigms: the sets of forms that belong to one word."""

from collections.abc import Hashable, Iterable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from med_jax.core.arrays.vocabulary import Vocabulary
from med_jax.data.examples import Example
from poet.tags import subtags


def link_paradigms(examples: Iterable[Example]) -> np.ndarray:
    """Returns the number of each example's paradigm, with shape [examples].

    Two examples are in one paradigm if they share a lemma or, in reinflection, a form with its tag,
    directly or through other examples.
    """
    cells = Vocabulary[Hashable]()
    pairs = (
        ((q.source, q.source_tag), (form, q.tag) if q.source_tag else (q.source, ""))
        for q, form in examples
    )
    # Each example is an edge between two (word, tag) nodes. Shape: [examples, 2].
    ends = cells.extend((word, frozenset(subtags(tag))) for pair in pairs for word, tag in pair)
    ends = ends.reshape(-1, 2)
    links = sparse.coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(cells.next_id,) * 2)
    return connected_components(links, directed=False)[1][ends[:, 0]]
