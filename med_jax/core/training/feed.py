"""The interface for training data. It stays on the device; each step sends only random choices."""

import abc
from collections.abc import Sequence
from typing import Any, NamedTuple


class Draw(NamedTuple):
    """The random choices that make up one member's batch at one step."""

    shape: Any  # an index into `Feed.shapes`, the same for all members
    choices: Any  # NumPy arrays, of the same shapes at every step


class Feed(abc.ABC):
    """Makes the batches of a training run.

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
        """Makes a batch's random choices on the host, as a function of (seed, member, step)."""

    @abc.abstractmethod
    def assemble(self, tables: Any, choices: Any, shape: Any) -> Any:
        """Builds one member's batch from the tables and its choices. It runs inside `jit`."""

    def batch(self, member: int, step: int) -> Any:
        """Draws and assembles one batch outside `jit`, for inspection."""
        shape, choices = self.draw(member, step)
        return self.assemble(self.tables, choices, self.shapes[shape])
