"""Tables of figures, in Markdown."""

import statistics
from collections.abc import Mapping, Sequence


def mean_of(values: Sequence[float | None]) -> float | None:
    """None if any is missing: a mean of fewer would pass for the mean of all."""
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known and len(known) == len(values) else None


def markdown_table(
    headings: Sequence[str], rows: Mapping[str, Sequence[float | str | None]]
) -> list[str]:
    def cell(value: float | str | None) -> str:
        if isinstance(value, str):
            return value.replace("|", "\\|")
        return "" if value is None else f"{value:.1f}"

    cells = [["", *headings], *([cell(name), *map(cell, row)] for name, row in rows.items())]
    first, *widths = (max(3, *map(len, column)) for column in zip(*cells, strict=True))
    cells.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    padded = ([name.ljust(first), *map(str.rjust, row, widths)] for name, *row in cells)
    return [f"| {' | '.join(row)} |" for row in padded]
