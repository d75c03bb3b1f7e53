"""The arrays that the network reads and writes, and the ids with a fixed meaning. It needs no JAX.

Axes: B batch, S source position, T target position, G subtag, K relative, J place in a script.
"""

from typing import Any, NamedTuple

from med_jax.core.arrays.batching import PAD

START, END = PAD + 1, PAD + 2
# Only in a network of edits.
COPY, DELETE, UNKNOWN, FIRST_LETTER = range(END + 1, END + 5)
CONTROL, VOWEL, CONSONANT, OTHER = KINDS = range(4)


class Hints(NamedTuple):
    """Known relatives of the source."""

    scripts: Any  # [B, K, J]: the edits that make each from the source; all `PAD` if there is none
    tags: Any  # [B, K, G]
    similarities: Any  # [B, K]


class Inputs(NamedTuple):
    """Ids, padded on the right. A network that writes letters has the subtags in `source`."""

    source: Any  # [B, S]
    tags: Any = None  # [B, G]
    source_tags: Any = None  # [B, G], or [B, 0] for lemmas
    hints: Hints | None = None


class Batch(NamedTuple):
    inputs: Inputs
    target: Any  # [B, T + 1]: `START`, symbols, `END`


class Sizes(NamedTuple):
    """How many ids of each sort there are. The last two are only for a network of edits."""

    source: int
    target: int
    subtags: int = 0
    letter_kinds: tuple[int, ...] = ()
