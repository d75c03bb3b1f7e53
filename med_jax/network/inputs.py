"""The network's input and target arrays, and the reserved ids. This module does not import JAX.

`START` and `END` serve both decoders. The edit ids and the kinds of letters are only used by the
edit decoder.

Axes: B batch, S source position, T target position, G subtag, K relative, J position in a script.
"""

from typing import Any, NamedTuple

from med_jax.core.arrays.batching import PAD

START, END = PAD + 1, PAD + 2
COPY, DELETE, UNKNOWN, FIRST_LETTER = range(END + 1, END + 5)
CONTROL, VOWEL, CONSONANT, OTHER = KINDS = range(4)


class Hints(NamedTuple):
    """Known forms that are related to the source (its relatives), as hints for the edit decoder."""

    scripts: Any  # [B, K, J]: the edits from the source to each; all `PAD` for a missing one
    tags: Any  # [B, K, G]
    similarities: Any  # [B, K]


class Inputs(NamedTuple):
    """A batch of queries as ids, padded on the right.

    For the letter decoder only `source` is set, and it includes the subtags.
    """

    source: Any  # [B, S]
    tags: Any = None  # [B, G]
    source_tags: Any = None  # [B, G], or [B, 0] for lemmas
    hints: Hints | None = None


class Batch(NamedTuple):
    """A batch of queries with their target sequences."""

    inputs: Inputs
    target: Any  # [B, T + 1]: `START`, symbols, `END`


class Sizes(NamedTuple):
    """The vocabulary sizes of a network. The last two fields are only for the edit decoder."""

    source: int
    target: int
    subtags: int = 0
    letter_kinds: tuple[int, ...] = ()  # one of `KINDS` for each source id
