"""What the network reads, and what training and decoding need from either kind of output.

Axes: B batch, S source position, G subtag, K relative, J place in a relative's script.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from med_jax.core.batching import Selection
from med_jax.core.ragged import Packed, Ragged
from med_jax.examples import Example, Query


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


class Encoded(Protocol):
    """Some queries, ready for any member. Members differ in the direction that they read in."""

    sources: Ragged  # ids
    widths: np.ndarray  # the least width of a batch that holds each query
    spare: int  # how many more symbols than its source an output may have

    def inputs(self, indices: np.ndarray, width: int, member: int) -> Inputs:
        """A row for each index; -1 gives an empty one."""

    def spell(self, indices: np.ndarray, outputs: np.ndarray, member: int) -> list[str]:
        """The forms that a member's outputs [N, L] stand for."""

    def targets(self, indices: np.ndarray, forms: Sequence[str]) -> Sequence[Ragged]:
        """The outputs that stand for these forms, in each direction that members take in turn."""


class TrainingSet(Protocol):
    """A batch is a lookup in `tables`, each of whose fields is `Packed`."""

    lengths: np.ndarray  # [rows, 2]: of the source and of the target
    origins: np.ndarray  # [rows]: the example that each row was made from
    tables: Batch

    def widths(self, source: int, target: int) -> Batch:
        """What to pad each field to, in a bucket of these lengths."""

    def choose(
        self, chosen: Selection, member: int, rng: np.random.Generator
    ) -> tuple[Batch, np.ndarray | None]:
        """Each field's indices in its table, and any letters [B, S] that replace the source's."""


def look_up(indices: Any, tables: Any, widths: Any) -> Any:
    """The three are alike in their fields. It works on NumPy's arrays and on JAX's."""
    if isinstance(tables, Packed):
        return tables.padded(indices, widths)
    return tables and tables._make(map(look_up, indices, tables, widths))


def training_pairs(examples: Sequence[Example], reverse: bool) -> tuple[list[Example], np.ndarray]:
    """The examples, and each backwards too where its source has a tag; and their origins."""
    pairs = list(examples)
    if reverse and examples[0].query.source_tag:
        pairs += [Example(Query(form, q.source_tag, q.tag), q.source) for q, form in examples]
    return pairs, np.arange(len(pairs)) % len(examples)
