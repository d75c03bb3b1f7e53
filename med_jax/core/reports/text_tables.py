"""Tables of figures, as plain text and Markdown."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def mean_of(values: Sequence[float | None]) -> float | None:
    """None if any is missing: a mean of fewer would pass for the mean of all."""
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known and len(known) == len(values) else None


def text_table(headings: Sequence[str], rows: Iterable[Sequence[Any]], **style: Any) -> list[str]:
    """The lines of a table. `style` is passed to `tabulate`; None is shown as a dash."""
    from tabulate import tabulate

    rows = list(rows)
    # A tag such as 1 or 1e3 must not be taken for a number.
    texts = [
        n
        for n, column in enumerate(zip(*rows, strict=True))
        if any(isinstance(c, str) for c in column)
    ]
    style = {"tablefmt": "plain", "missingval": "-", "disable_numparse": texts or False} | style
    return tabulate(rows, headings, **style).splitlines()


def markdown_table(
    headings: Sequence[str], rows: Mapping[str, Sequence[float | None]]
) -> list[str]:
    """A Markdown table with a named row for each item of `rows`, and figures to one decimal."""
    named = ([name.replace("|", "\\|"), *row] for name, row in rows.items())
    return text_table(
        ["", *headings], named, tablefmt="pipe", floatfmt=".1f", numalign="right", missingval=""
    )
