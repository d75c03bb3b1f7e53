"""The interface of a scheme: a way to represent words for the network, with its matching decoder.

There are two schemes, edits and letters. `saved_model.SCHEMES` picks one by
`Config.output_symbols`, and no other code depends on which one it is.
"""

import abc
import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from med_jax.config import Config
from med_jax.core.arrays.batching import Selection
from med_jax.core.arrays.ragged import Packed, Ragged
from med_jax.core.pickling import PicklesFieldsOnly
from med_jax.data.examples import Example, Query
from med_jax.data.spelling import Spelling
from med_jax.data.tagset import Tagset
from med_jax.features.letters.alphabet import Letters
from med_jax.network.inputs import Batch, Inputs

if TYPE_CHECKING:
    from med_jax.network.model import Med

START_LABEL, END_LABEL = "<w>", "</w>"


class Encoded(Protocol):
    """A list of queries, encoded so that any ensemble member can run on them.

    Methods take the member's number because some members read words from right to left.
    """

    sources: Ragged  # the source ids of each query
    widths: np.ndarray  # for each query, the smallest batch width that fits it
    spare: int  # how many more symbols than its source an output may have

    def inputs(self, indices: np.ndarray, width: int, member: int) -> Inputs:
        """Returns the network's inputs for the queries at `indices`; -1 gives a padding row."""

    def spell(self, indices: np.ndarray, outputs: np.ndarray, member: int) -> list[str]:
        """Converts a member's output ids [N, L] for the queries at `indices` into strings."""

    def targets(self, indices: np.ndarray, forms: Sequence[str]) -> Sequence[Ragged]:
        """Returns the target ids of these forms, as one `Ragged` for each reading direction."""


class TrainingSet(Protocol):
    """The encoded training rows, from which batches are looked up.

    Each field of `tables` is a `Packed` table of sequences; see `look_up`.
    """

    lengths: np.ndarray  # [rows, 2]: of the source and of the target
    origins: np.ndarray  # [rows]: the example that each row was made from
    tables: Batch
    least_epoch: int  # a smaller set is repeated to this many rows

    def widths(self, source: int, target: int) -> Batch:
        """Returns the padded width of each field, for a batch with these longest lengths."""

    def choose(
        self, chosen: Selection, member: int, rng: np.random.Generator
    ) -> tuple[Batch, np.ndarray | None]:
        """Makes the random choices for a batch of the chosen rows.

        Returns each field's indices into its table, and optionally ids [B, S] that replace the
        source's letters wherever they are not `PAD`.
        """


class Featurizer(Protocol):
    """Turns queries into arrays, possibly with hints from known examples."""

    def can_spell(self, word: str) -> bool:
        """Returns whether the word's letters can all be represented."""

    def encode(self, queries: Sequence[Query]) -> Encoded:
        """Encodes queries whose source words pass `can_spell`."""


class AttentionLabels(NamedTuple):
    """The labels of an attention map's rows (`written`) and columns (`read`)."""

    written: list[str]
    read: list[str]
    is_real: np.ndarray  # [positions]: which of the attended positions `read` names
    cursor: Sequence[tuple[int, int]] = ()  # for each edit, the (row, column) of the cursor


@dataclasses.dataclass(frozen=True)
class Scheme(PicklesFieldsOnly, abc.ABC):
    """A model's vocabulary, and the factory for the network and featurizer that use it.

    Attributes:
        attention_note: the report's explanation of what a row of an attention map shows.
    """

    config: Config
    tagset: Tagset
    spelling: Spelling
    letters: Letters
    attention_note: ClassVar[str]

    @classmethod
    def fit(cls, pairs: Sequence[Example], *shared: Any) -> Self:
        """Builds the scheme from training pairs. `shared` holds the fields of the base class."""
        return cls(*shared)

    @classmethod
    def from_json(cls, tables: dict[str, Any], *shared: Any) -> Self:
        """Rebuilds the scheme from the result of `to_json` and the fields of the base class."""
        return cls(*shared)

    def to_json(self) -> dict[str, Any]:
        """Returns what has to be saved in addition to the fields of the base class."""
        return {"alphabet": None}

    def as_written(self, form: str) -> str:
        """Converts a form to the Unicode normalisation that the network writes."""
        return form

    def as_answer(self, written: str) -> str:
        """Converts the network's output to the Unicode normalisation of the training data."""
        return written

    @abc.abstractmethod
    def network(self) -> "Med":
        """Returns the network of one member. This is the only method that imports JAX."""

    @abc.abstractmethod
    def featurizer(self, known: Sequence[Example]) -> Featurizer:
        """Returns a featurizer that may take hints from the `known` examples."""

    @abc.abstractmethod
    def training_set(self, examples: Sequence[Example]) -> TrainingSet:
        """Encodes the examples for training."""

    @abc.abstractmethod
    def attention_labels(self, example: Example, row: Batch) -> AttentionLabels:
        """Labels the attention map of an example. `row` is its encoding, without a batch axis."""


def look_up(indices: Any, tables: Any, widths: Any) -> Any:
    """Gathers a padded batch from `Packed` tables. It works on both NumPy and JAX arrays.

    The three arguments are nested named tuples of the same structure, such as `Batch`. A field
    whose table is None stays None.
    """
    if isinstance(tables, Packed):
        return tables.padded(indices, widths)
    return tables and tables._make(map(look_up, indices, tables, widths))
