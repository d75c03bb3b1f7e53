"""Finds a table's separator, titles and header. Each tool says what its headings are."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from med_jax.core.io.delimited import sample_lines
from med_jax.core.io.grid import Grid, trimmed
from med_jax.core.io.text import Text

MOST_TITLE_ROWS = 20
_HEADING_LETTERS = 200

# The cells of the rows that are not empty, by their place in the grid.
FilledRows = dict[int, list[str]]
Header = TypeVar("Header")


def mostly(test: Callable[[Any], object], items: Sequence[Any]) -> bool:
    """Whether more than half of the items pass the test."""
    return 2 * sum(map(bool, map(test, items))) > len(items)


def is_tabbed(text: Text) -> bool:
    """Whether at least half of the first lines have a tab between two cells."""
    lines = [line for line in map(str.strip, sample_lines(text)) if line]
    return not mostly(lambda line: "\t" not in line, lines)


def commonest_separator(text: Text, marks: str) -> str:
    """Of these marks, the one that most of the first lines have outside their quotes."""
    lines = [re.sub(r'"[^"]*"(?=[,;\t]|$)', "", line) for line in sample_lines(text)]
    return max(marks, key=lambda mark: sum(mark in line for line in lines))


def filled_rows(grid: Grid, most: int | None = None) -> FilledRows:
    rows = ((place, cells) for place, row in enumerate(grid.rows) if (cells := trimmed(row)))
    return dict(itertools.islice(rows, most))


def heading_key(cell: str) -> str:
    """A heading in lower case, without its punctuation, bracketed remark or plural s."""
    return re.sub(r"\(.*\)|[\W_]", "", cell[:_HEADING_LETTERS].lower()).removesuffix("s")


def find_header(
    rows: FilledRows,
    read_header: Callable[[int], Header | None],
    is_data: Callable[[list[str]], bool],
) -> tuple[int, Header] | None:
    """The place of the header and what `read_header` makes of it, if one comes before any data."""
    for place, cells in itertools.islice(rows.items(), MOST_TITLE_ROWS):
        if header := read_header(place):
            return place, header
        if len(cells) > 1 and is_data(cells):
            break
    return None


def find_titles(rows: FilledRows) -> list[int]:
    """The places of single cells that an empty row sets off from a table of several columns."""
    singles = itertools.takewhile(lambda place: sum(map(bool, rows[place])) == 1, rows)
    titles = list(itertools.islice(singles, MOST_TITLE_ROWS + 1))
    is_few = 0 < len(titles) <= MOST_TITLE_ROWS and len(titles) < len(rows) / 2
    return titles if is_few and titles[-1] + 1 not in rows else []
