"""Writes a report as a self-contained HTML page. The template escapes all users' text."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from med_jax.core.io import files
from med_jax.core.io.paths import PathLike

PAGE_FORMATS = (".html", ".htm")

# A cell of a listing. A string is escaped unless it is `Markup`.
Content = str | float | None


class Listing(NamedTuple):
    """A table with a row of headings."""

    headings: list[str]
    rows: list[list[Content]]

    def holds_numbers(self, column: int) -> bool:
        """Whether a column has a number in its first rows, and so is aligned to the right."""
        return any(isinstance(row[column], int | float) for row in self.rows[:20])


class HeatMap(NamedTuple):
    """A matrix of values from 0 to 1, drawn as a table so that browser fonts show every script.

    Attributes:
        numbered: whether each cell shows its percentage.
        marked: the (row, column) of each cell to outline.
    """

    caption: str
    rows: Sequence[str]
    columns: Sequence[str]
    shares: Iterable[Iterable[float]]
    numbered: bool = False
    marked: Collection[tuple[int, int]] = ()


class Picture(NamedTuple):
    """An image to embed in the page, and its displayed width in pixels."""

    content: str  # a PNG file in base64
    width: int


class Section(NamedTuple):
    """A titled part of a page: a paragraph, and any table, heat maps and picture."""

    title: str
    explanation: str
    listing: Listing | None = None
    heat_maps: Sequence[HeatMap] = ()
    picture: Picture | None = None


def write_page(path: PathLike, title: str, summary: str, sections: Iterable[Section]) -> None:
    import jinja2

    loader = jinja2.PackageLoader(__package__, "")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["shown"] = _shown
    template = environment.get_template("page.html")
    files.write_lines(path, [template.render(title=title, summary=summary, sections=sections)])


def _shown(value: Content) -> str:
    """Formats a cell: integers with thousands separators, and floats to one decimal."""
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,}" if isinstance(value, int) else f"{value:.1f}"
