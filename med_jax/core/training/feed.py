"""Training data that stays on the device: each step sends only its random choices."""

import abc
from collections.abc import Sequence
from typing import Any, NamedTuple


class Draw(NamedTuple):
    shape: Any  # a place in `Feed.shapes`, the same for all members
    choices: Any  # NumPy arrays, of the same shapes at every step


class Feed(abc.ABC):
    """The batches of a training run.

    Attributes:
        tables: the data, as a tree of NumPy arrays.
        shapes: whatever `assemble` needs to know of each shape that a batch can have.
        row_axis: the axis of a batch's arrays along which devices can share it.
    """

    tables: Any
    shapes: Sequence[Any]
    row_axis = 0

    @abc.abstractmethod
    def draw(self, member: int, step: int) -> Draw:
        """On the host, as a function of the seed and these two."""

    @abc.abstractmethod
    def assemble(self, tables: Any, choices: Any, shape: Any) -> Any:
        """One member's batch, inside `jit`."""

    def batch(self, member: int, step: int) -> Any:
        shape, choices = self.draw(member, step)
        return self.assemble(self.tables, choices, self.shapes[shape])
