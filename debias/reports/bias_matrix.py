"""The learned matrix A, as a table and a heat map."""

import dataclasses
import io
from pathlib import Path

import numpy as np

from med_jax.core.errors import UserError
from med_jax.core.io import files
from med_jax.core.io.grid import Cell
from med_jax.core.io.paths import PathLike
from med_jax.core.reports.text_tables import text_table

IMAGE_FORMATS = ("png", "svg", "pdf")


@dataclasses.dataclass(frozen=True)
class BiasMatrix:
    """`values` [gold tags, projected tags] is the members' mean A."""

    gold_tags: list[str]
    projected_tags: list[str]
    values: np.ndarray

    def probabilities(self) -> np.ndarray:
        """softmax(Aᵀ o) for each certain `o`: how a word of each gold tag gets projected."""
        weights = np.exp(self.values - self.values.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def rows(self, *, raw: bool = False) -> list[list[Cell]]:
        """A header of the projected tags, and a row for each gold tag."""
        values = (self.values if raw else self.probabilities()).tolist()
        rows = ([tag, *row] for tag, row in zip(self.gold_tags, values, strict=True))
        return [["gold\\projected", *self.projected_tags], *rows]

    def table(self, *, raw: bool = False) -> list[str]:
        """`rows` as lines, with the columns lined up."""
        header, *rows = self.rows(raw=raw)
        return text_table(list(map(str, header)), rows, floatfmt=".3f")

    def draw(self, path: PathLike, *, raw: bool = False) -> None:
        image_format = Path(path).suffix[1:].lower()
        if image_format not in IMAGE_FORMATS:
            raise UserError(f"The name {path} must end in one of {', '.join(IMAGE_FORMATS)}.")
        from matplotlib.figure import Figure

        rows, columns = self.values.shape
        figure = Figure(figsize=(2.5 + 0.3 * columns, 1.5 + 0.3 * rows), layout="constrained")
        axes = figure.add_subplot(xlabel="projected tag", ylabel="gold tag")
        image = axes.imshow(self.values if raw else self.probabilities(), cmap="Blues")
        # Tags such as PRP$ are not formulas.
        axes.set_xticks(range(columns), self.projected_tags, rotation=90, parse_math=False)
        axes.set_yticks(range(rows), self.gold_tags, parse_math=False)
        figure.colorbar(image, label="A" if raw else "P(projected | gold)", shrink=0.8)
        figure.savefig(picture := io.BytesIO(), format=image_format, dpi=120)
        files.write_bytes(path, picture.getvalue())
