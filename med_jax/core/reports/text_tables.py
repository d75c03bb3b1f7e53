"""Formats tables of numbers as plain text or Markdown."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def mean_of(values: Sequence[float | None]) -> float | None:
    """Returns the mean, or None if any value is missing, since a partial mean would mislead."""
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known and len(known) == len(values) else None


def text_table(headings: Sequence[str], rows: Iterable[Sequence[Any]], **style: Any) -> list[str]:
    """Returns a table's lines. `style` is passed to `tabulate`; None is shown as a dash."""
    from tabulate import tabulate

    rows = list(rows)
    # A tag such as 1 or 1e3 must not be taken for a number.
    columns = enumerate(zip(*rows, strict=True))
    texts = [index for index, cells in columns if any(isinstance(cell, str) for cell in cells)]
    style = {"tablefmt": "plain", "missingval": "-", "disable_numparse": texts or False} | style
    return tabulate(rows, headings, **style).splitlines()


def markdown_table(
    headings: Sequence[str], rows: Mapping[str, Sequence[float | None]]
) -> list[str]:
    """Returns the lines of a Markdown table with named rows, and numbers to one decimal."""
    named = ([name.replace("|", "\\|"), *row] for name, row in rows.items())
    return text_table(
        ["", *headings], named, tablefmt="pipe", floatfmt=".1f", numalign="right", missingval=""
    )
