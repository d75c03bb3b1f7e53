"""Rows of cells, before anything is known of their meaning."""

import dataclasses
from collections.abc import Sequence

from med_jax.core.io.paths import PathLike
from med_jax.core.io.text import Text

# A float is a probability.
Cell = str | float
Rows = Sequence[Sequence[Cell]]

# In the order in which they are tried. Tags have semicolons of their own, so those come last.
SEPARATORS = {"tab": "\t", "comma": ",", "pipe": "|", "spaces": " ", "semicolon": ";"}
# Whitespace, and marks without width that copying and joining files leave behind.
_PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\ufeff\u200b"


@dataclasses.dataclass(frozen=True)
class Grid:
    """`separator` and `text` are those of the file; a workbook's sheet has a `name` instead."""

    path: PathLike
    rows: list[list[str]]
    lines: Sequence[int]  # where each row starts
    separator: str = "\t"
    text: Text = dataclasses.field(default_factory=lambda: Text(""))
    name: str = ""
    is_lined_up: bool = False  # so that a single space is part of a form
    quotes_are_letters: bool = False

    @property
    def kind(self) -> str:
        """The container and its separator, in words."""
        names = {mark: name for name, mark in SEPARATORS.items()}
        return f"xlsx, sheet {self.name}" if self.name else f"text, {names[self.separator]}"

    @property
    def is_csv(self) -> bool:
        return self.separator in ",;"


def trimmed(row: Sequence[str]) -> list[str]:
    """The cells without the space around them, up to the last that is not empty."""
    cells = [cell.strip(_PADDING) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells
