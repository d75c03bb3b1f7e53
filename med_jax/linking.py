"""Which examples belong to one word's paradigm."""

from collections.abc import Hashable, Iterable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from med_jax.examples import Example
from poet.tags import subtags


def number(items: Iterable[Hashable], known: dict) -> np.ndarray:
    """The numbers of `items` in `known`, which gains those that it lacks."""
    return np.fromiter((known.setdefault(item, len(known)) for item in items), int)


def link_paradigms(examples: Iterable[Example]) -> np.ndarray:
    """A paradigm's number for each example.

    Examples are linked by a lemma that they share or, in reinflection, by a form with its tag.
    """
    cells: dict[Hashable, int] = {}
    ends = number(
        (
            (word, frozenset(subtags(tag)))
            for (source, tag, source_tag), form in examples
            for word, tag in [(source, source_tag), (form, tag) if source_tag else (source, "")]
        ),
        cells,
    ).reshape(-1, 2)
    links = sparse.coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(len(cells),) * 2)
    return connected_components(links, directed=False)[1][ends[:, 0]]
