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
    """The learned matrix A, which relates a word's gold tag to the tag projected onto it.

    Attributes:
        values: A [gold tags, projected tags], averaged over the ensemble.
    """

    gold_tags: list[str]
    projected_tags: list[str]
    values: np.ndarray

    def probabilities(self) -> np.ndarray:
        """Computes the softmax of each row of A.

        Returns:
            P(projected tag | gold tag), as an array [gold tags, projected tags].

        Example:
            >>> from debias import Tagger
            >>> matrix = Tagger.load("runs/tagger/model").bias_matrix()
            >>> round(float(matrix.probabilities()[0].sum()), 3)
            1.0
        """
        weights = np.exp(self.values - self.values.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def rows(self, *, raw: bool = False) -> list[list[Cell]]:
        """Lays the matrix out as rows of cells.

        Args:
            raw: whether to give A itself, instead of `probabilities`.

        Returns:
            A header of the projected tags, and then a row for each gold tag.

        Example:
            >>> from debias import Tagger
            >>> matrix = Tagger.load("runs/tagger/model").bias_matrix()
            >>> matrix.rows()[0][1:] == matrix.projected_tags
            True
        """
        values = (self.values if raw else self.probabilities()).tolist()
        rows = ([tag, *row] for tag, row in zip(self.gold_tags, values, strict=True))
        return [["gold\\projected", *self.projected_tags], *rows]

    def table(self, *, raw: bool = False) -> list[str]:
        """Formats the matrix as a text table.

        Args:
            raw: whether to show A itself, instead of `probabilities`.

        Returns:
            The lines of the table, with aligned columns.

        Example:
            >>> from debias import Tagger
            >>> matrix = Tagger.load("runs/tagger/model").bias_matrix()
            >>> "NOUN" in matrix.table()[0]
            True
        """
        header, *rows = self.rows(raw=raw)
        return text_table(list(map(str, header)), rows, floatfmt=".3f")

    def draw(self, path: PathLike, *, raw: bool = False) -> None:
        """Draws the matrix as a heat map.

        Args:
            path: the .png, .svg or .pdf file to write.
            raw: whether to draw A itself, instead of `probabilities`.

        Raises:
            UserError: if the name has another extension, or the file cannot be written.

        Example:
            >>> from debias import Tagger
            >>> matrix = Tagger.load("runs/tagger/model").bias_matrix()
            >>> matrix.draw("runs/bias.svg")
        """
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
