"""`debias bias`."""

import dataclasses

from med_jax.core import files
from med_jax.core.settings import Settings, required, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class BiasOptions(Settings):
    model_dir: str = required("A folder made by `debias train` with projected text.")
    output: str = setting(files.STANDARD_STREAM, "The table to write, or - for standard output.")
    heat_map: str | None = setting(None, "A .png, .svg or .pdf file to draw.")
    raw: bool = setting(False, "Show A itself, and not each row's softmax.")


def bias(options: BiasOptions) -> None:
    """Show the bias matrix A: which tags get projected onto the words of each gold tag."""
    files.check_outputs([options.output, options.heat_map], [options.model_dir])

    from debias.tagger import Tagger

    matrix = Tagger.load(options.model_dir).bias_matrix()
    if options.heat_map:
        matrix.draw(options.heat_map, raw=options.raw)
    files.write_lines(options.output, matrix.table(raw=options.raw))
