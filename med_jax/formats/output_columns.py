"""Puts answers into the cells of a table that has a row for each form."""

import itertools
from collections.abc import Iterator, Sequence

from med_jax.core.io.grid import Cell
from med_jax.data.examples import Answer
from med_jax.data.table import PROBABILITY, Layout, Row
from med_jax.formats import layouts
from med_jax.formats.base import Answers, Filled, TableFile


class OutputColumns:
    """Where a table's forms and probabilities are written, in its own columns or in new ones."""

    def __init__(self, own: Layout, header: Sequence[str], filled: Filled) -> None:
        layout = layouts.with_form_column(own, filled.usual)
        if filled.with_probabilities and PROBABILITY not in layout:
            layout = (*layout, PROBABILITY)
        self._own, self.layout = own, layout
        is_taken = PROBABILITY in (heading.strip().lower() for heading in header)
        # The heading of each new column, by its place.
        self._added = {
            place: f"model {role}" if role == PROBABILITY and is_taken else role
            for place, role in enumerate(layout)
            if role not in own
        }

    def fill(
        self, table: TableFile, answers: Answers, header_line: int | None
    ) -> Iterator[list[Cell]]:
        """The rows of the table, or of any chunk of it, with these answers."""
        by_line = {row.line: (row, found) for row, found in zip(table.rows, answers, strict=True)}
        for line, original in zip(table.raw.lines, table.raw.rows, strict=True):
            if line == header_line:
                yield self._widened(original, self._added)
            elif line not in by_line:
                yield list(original)
            else:
                yield from self._answered(original, *by_line[line])

    def _answered(
        self, original: list[str], row: Row, answers: Sequence[Answer] | None
    ) -> Iterator[list[Cell]]:
        if row.fault:
            yield list(original if answers is None else self._without_form(original))
            return
        cells = self._widened(original, dict.fromkeys(self._added, ""))
        if answers is None:
            yield cells
            return
        place = self.layout.index(PROBABILITY) if PROBABILITY in self.layout else None
        # Far down a long table, the column may turn out to hold a note.
        if place is not None and row.probability is None and str(cells[place]).strip():
            place = None
        for form, probability in answers or [Answer("")]:
            cells[self.layout.index("form")] = form
            if place is not None:
                cells[place] = "" if probability is None else probability
            yield list(cells)

    def _widened(self, original: list[str], added: dict[int, str]) -> list[Cell]:
        cells: list[Cell] = [*original, *[""] * (len(self._own) - len(original))]
        for place, content in added.items():
            cells.insert(place, content)
        return cells

    def _without_form(self, original: list[str]) -> list[str]:
        """A broken row without its old form, unless its cells have shifted and hide which it is."""
        cells = dict(zip(self._own, original, strict=False))
        has_shifted = layouts.has_subtags(cells.get("form", "")) or (
            len(original) > len(self._own) and not layouts.may_be_tag(cells.get("tag", ""))
        )
        if has_shifted:
            return original
        return [
            ""
            if role == "form" or (role == PROBABILITY and layouts.parse_probability(cell))
            else cell
            for role, cell in zip(
                itertools.chain(self._own, itertools.repeat("")), original, strict=False
            )
        ]
