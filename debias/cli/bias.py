"""`debias bias`: shows a tagger's bias matrix."""

import dataclasses

from med_jax.core.io import files, paths
from med_jax.core.io.grid import Grid
from med_jax.core.io.row_files import TABLE_FORMATS, row_writer
from med_jax.core.settings import INPUT, Settings, required, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class BiasOptions(Settings):
    """The flags of `debias bias`."""

    model_dir: str = required("A folder made by `debias train` with projected text.", path=INPUT)
    output: str = setting(
        paths.STANDARD_STREAM,
        "The table to write, or - for standard output.",
        formats=(".txt", *TABLE_FORMATS),
    )
    heat_map: str | None = setting(None, "A .png, .svg or .pdf file to draw.", formats=())
    raw: bool = setting(False, "Show A itself, and not each row's softmax.")


def bias(options: BiasOptions) -> None:
    """Show the bias matrix A: which tags get projected onto the words of each gold tag."""

    from debias.tagger import Tagger

    matrix = Tagger.load(options.model_dir).bias_matrix()
    if options.heat_map:
        matrix.draw(options.heat_map, raw=options.raw)
    if paths.extension(options.output) in TABLE_FORMATS:
        with row_writer(options.output, Grid(options.output, [], [], name="A")) as write:
            write(matrix.rows(raw=options.raw))
    else:
        files.write_lines(options.output, matrix.table(raw=options.raw))
