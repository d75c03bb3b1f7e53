"""One HTML page that needs no other file. It is built as a tree, so users' text stays text."""

import base64
import io
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from med_jax.core import files
from med_jax.core.folder import read_metrics
from med_jax.core.paths import PathLike

Content = Element | str | float | None

PAGE_FORMATS = (".html", ".htm")

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem;
       color: #1b1f24; background: white }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ccd; }
table { border-collapse: collapse }
th, td { padding: .15rem .6rem; text-align: left; overflow-wrap: break-word; max-width: 36rem }
.list th { position: sticky; top: 0; background: white }
.list tr:nth-child(even) { background: #f3f5f8 }
.number { text-align: right; font-variant-numeric: tabular-nums }
.scroll { overflow: auto; max-height: 32rem }
figure { display: inline-block; vertical-align: top; margin: 0 2rem 1.5rem 0; max-width: 100%;
         overflow-x: auto }
.heat th, .heat td { padding: 0 .15rem; min-width: 1.1rem; text-align: center; font-weight: normal }
.heat td { border: 1px solid #eef; font-size: 11px }
.heat tr:first-child th { vertical-align: bottom }
.heat .long bdi { writing-mode: vertical-rl; font-size: 12px; white-space: nowrap }
.heat .marked { outline: 2px solid #d95f02; outline-offset: -2px }
img { max-width: 100% }
"""


def element(name: str, *children: Content, **attributes: str) -> Element:
    """`kind` stands for the attribute `class`."""
    node = Element(name, {"class" if k == "kind" else k: v for k, v in attributes.items() if v})
    for child in children:
        if isinstance(child, Element):
            node.append(child)
        elif len(node):
            node[-1].tail = (node[-1].tail or "") + _text(child)
        else:
            node.text = (node.text or "") + _text(child)
    return node


def _text(value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,}" if isinstance(value, int) else f"{value:.1f}"


def word(*parts: Content) -> Element:
    """Users' text, which keeps its own direction of writing and does not disturb its neighbours."""
    return element("bdi", *parts)


def section(title: str, explanation: str, *content: Element) -> Element:
    return element("section", element("h2", title), element("p", explanation), *content)


def table(headings: Sequence[str], rows: Iterable[Sequence[Content]]) -> Element:
    if not (rows := list(rows)):
        return element("p", element("em", "None."))
    columns = zip(*rows, strict=True)
    kinds = ["number" * any(isinstance(cell, int | float) for cell in cells) for cells in columns]

    def line(name: str, cells: Sequence[Content]) -> Element:
        pairs = zip(cells, kinds, strict=True)
        return element("tr", *(element(name, word(cell), kind=kind) for cell, kind in pairs))

    lines = [line("th", headings), *(line("td", row) for row in rows)]
    return element("div", element("table", *lines, kind="list"), kind="scroll")


def heat_map(
    caption: Content,
    rows: Sequence[str],
    columns: Sequence[str],
    shares: Iterable[Iterable[float]],
    *,
    numbered: bool = False,
    marked: Collection[tuple[int, int]] = (),
) -> Element:
    """Shares are from 0 to 1. It is a table, so that the browser's fonts draw every script."""

    def cell(row: int, column: int, share: float) -> Element:
        percent = round(100 * share)
        return element(
            "td",
            percent if numbered and percent else "",
            title=f"{percent}%",
            style=f"background:rgb(8 81 156/{percent}%){';color:white' * (share > 0.55)}",
            kind="marked" * ((row, column) in marked),
        )

    headings = (element("th", word(name), kind="long" * (len(name) > 2)) for name in columns)
    lines = [element("tr", element("th"), *headings)]
    for row, (name, values) in enumerate(zip(rows, shares, strict=True)):
        cells = (cell(row, column, float(share)) for column, share in enumerate(values))
        lines.append(element("tr", element("th", word(name)), *cells))
    return element("figure", element("figcaption", caption), element("table", *lines, kind="heat"))


def learning_curves(model_dir: Path) -> Element:
    from matplotlib.figure import Figure

    metrics, title = read_metrics(model_dir), "Learning curves"
    names = {"loss": "training loss", "dev_accuracy": "dev accuracy, %"}
    names = {key: name for key, name in names.items() if any(key in row for row in metrics)}
    if not names:
        return section(title, "The model folder has no record of its training.")
    figure = Figure(figsize=(4.5 * len(names), 2.8), layout="constrained")
    for place, (key, name) in enumerate(names.items(), 1):
        steps, values = zip(*((r["step"], r[key]) for r in metrics if key in r), strict=True)
        axes = figure.add_subplot(1, len(names), place, xlabel="step", ylabel=name)
        axes.plot(steps, values, marker="." if len(steps) < 30 else "")
        axes.locator_params(axis="x", nbins=5)
    figure.savefig(picture := io.BytesIO(), format="png", dpi=200)
    source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
    image = element("img", src=source, alt=title, width=str(450 * len(names)))
    return section(title, "The loss is the members' mean. Dev is scored if it was given.", image)


def write_page(path: PathLike, title: str, sections: Iterable[Element]) -> None:
    head = element(
        "head",
        element("meta", charset="utf-8"),
        Element("meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("title", title),
        element("style", _STYLE),
    )
    page = element("html", head, element("body", element("h1", title), *sections), lang="en")
    files.write_lines(path, ["<!DOCTYPE html>", tostring(page, "unicode", method="html")])
