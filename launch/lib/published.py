"""The papers' accuracies, and the table that sets ours beside them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from med_jax.core.io import files
from med_jax.core.io.paths import STANDARD_STREAM
from med_jax.core.reports.text_tables import markdown_table, mean_of

Rows = Mapping[str, Mapping[str, float | None]]


def _rows(columns: str, rows: dict[str, list[float]]) -> dict[str, dict[str, float]]:
    return {name: dict(zip(columns.split(), row, strict=True)) for name, row in rows.items()}


# Kann & Schütze (2016), on the dev sets.
REINFLECTION = _rows(
    "arabic finnish georgian german navajo russian spanish turkish",
    {
        "Paper: members, mean": [83.1, 92.5, 95.7, 92.1, 85.0, 84.2, 96.3, 94.7],
        "Paper: ensemble": [88.8, 95.6, 97.3, 95.1, 91.1, 88.4, 97.5, 97.6],
        "The task's baseline": [58.8, 64.6, 91.5, 87.7, 60.9, 85.6, 95.6, 54.9],
    },
)
CELEX = _rows(
    "13SIA 2PIE 2PKE rP",
    {
        "Paper, CELEX: MODEL*TAG": [76.4, 92.1, 83.4, 81.8],
        "Paper, CELEX: MED": [82.3, 94.4, 86.8, 83.9],
        "Paper, CELEX: MED+POET": [83.9, 95.0, 87.6, 84.0],
    },
)
# The submitted version of Fang & Cohn (2016). Only Malagasy's gold corpus is the same as ours.
TAGGING = _rows(
    "da nl de el it pt es sv mg rw",
    {
        "Paper: Annotated": [89.3, 87.4, 89.5, 88.1, 85.9, 89.5, 90.6, 84.7, 81.5, 76.9],
        "Paper: Projected": [64.4, 81.9, 81.3, 78.9, 80.1, 81.9, 81.2, 74.9, 67.2, 61.9],
        "Paper: Ann+Proj": [85.4, 88.9, 90.2, 84.2, 86.1, 88.2, 91.3, 83.6, 78.6, 73.2],
        "Paper: Debias": [92.3, 91.7, 92.5, 92.8, 90.2, 92.9, 92.4, 89.1, 86.3, 82.5],
    },
)


def show_table(work_dir: str, columns: Sequence[str], rows: Rows, note: str = "") -> None:
    """Prints a Markdown table with a last column of means, and writes it to table.md."""
    cells = {name: [row.get(column) for column in columns] for name, row in rows.items()}
    with_means = {name: [*row, mean_of(row)] for name, row in cells.items()}
    lines = markdown_table([*columns, "mean"], with_means)
    for path in (STANDARD_STREAM, Path(work_dir, "table.md")):
        files.write_lines(path, [*lines, "", note] if note else lines)
