"""A scheme holds all that differs between decoders, such as those of letters and of edits.

`saved_model.SCHEMES` chooses one by `Config.output_symbols`; no other code asks which it is.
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
    least_epoch: int  # a smaller set is repeated to this many rows

    def widths(self, source: int, target: int) -> Batch:
        """What to pad each field to, in a bucket of these lengths."""

    def choose(
        self, chosen: Selection, member: int, rng: np.random.Generator
    ) -> tuple[Batch, np.ndarray | None]:
        """Each field's indices in its table, and any letters [B, S] that replace the source's."""


class Featurizer(Protocol):
    """Turns queries into arrays, drawing on some known examples."""

    def can_spell(self, word: str) -> bool: ...

    def encode(self, queries: Sequence[Query]) -> Encoded: ...


class AttentionLabels(NamedTuple):
    """The names of an attention map's rows and columns."""

    written: list[str]
    read: list[str]
    is_real: np.ndarray  # [positions]: which of the attended positions `read` names
    cursor: Sequence[tuple[int, int]] = ()  # for each edit, its row and the column it is made at


@dataclasses.dataclass(frozen=True)
class Scheme(PicklesFieldsOnly, abc.ABC):
    """What a model knows of its training data's symbols, and the decoder that suits them."""

    config: Config
    tagset: Tagset
    spelling: Spelling
    letters: Letters
    # What a row of an attention map is, for the report.
    attention_note: ClassVar[str]

    @classmethod
    def fit(cls, pairs: Sequence[Example], *shared: Any) -> Self:
        """The scheme for some training pairs. `shared` are the fields of this class."""
        return cls(*shared)

    @classmethod
    def from_json(cls, tables: dict[str, Any], *shared: Any) -> Self:
        return cls(*shared)

    def to_json(self) -> dict[str, Any]:
        """What is stored besides the fields of this class."""
        return {"alphabet": None}

    def as_written(self, form: str) -> str:
        """A form in the Unicode spelling that the network writes."""
        return form

    def as_answer(self, written: str) -> str:
        """What the network has written, in the training data's Unicode spelling."""
        return written

    @abc.abstractmethod
    def network(self) -> "Med":
        """One member's network. Only this method imports JAX."""

    @abc.abstractmethod
    def featurizer(self, known: Sequence[Example]) -> Featurizer: ...

    @abc.abstractmethod
    def training_set(self, examples: Sequence[Example]) -> TrainingSet: ...

    @abc.abstractmethod
    def attention_labels(self, example: Example, row: Batch) -> AttentionLabels: ...


def look_up(indices: Any, tables: Any, widths: Any) -> Any:
    """The three are alike in their fields. It works on NumPy's arrays and on JAX's."""
    if isinstance(tables, Packed):
        return tables.padded(indices, widths)
    return tables and tables._make(map(look_up, indices, tables, widths))
