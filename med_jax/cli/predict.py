"""`med-jax predict`."""

import dataclasses
from pathlib import Path

from med_jax.cli.options import AnswerOptions
from med_jax.core import files
from med_jax.core.settings import required, setting
from med_jax.description import Description
from med_jax.tables.layouts import PROBABILITY


@dataclasses.dataclass(frozen=True, kw_only=True)
class PredictOptions(AnswerOptions):
    model_dir: str = required("A folder made by `med-jax train`.")
    probabilities: bool | None = setting(
        None, "Add a column with each form's chance of being right; by default, with --nbest."
    )
    poet: bool = setting(False, "Correct the answers with the edit trees of the training data.")
    beam_size: int | None = setting(
        None, "Width of each member's search; by default, the model's.", at_least=1, below=101
    )
    batch_size: int | None = setting(
        None, "Words decoded at once; by default, what suits the device.", at_least=1
    )


def predict(options: PredictOptions) -> None:
    """Fill in the forms of a table.

    The table is written back in its own layout. Forms already in it are replaced.
    """
    description = Description.read(Path(options.model_dir))
    table = options.read(options.input, description.symbols.known_subtags)
    files.check_outputs([options.output], [options.input, options.model_dir])

    from med_jax.core.devices import enable_compilation_cache
    from med_jax.inflector import Inflector

    enable_compilation_cache()
    inflector = Inflector.load(options.model_dir, poet=options.poet)
    usually = options.nbest > 1 or PROBABILITY in table.layout
    rated = usually if options.probabilities is None else options.probabilities
    answers = inflector.nbest(
        table.queries,
        options.nbest,
        beam_size=options.beam_size,
        batch_size=options.batch_size,
        probabilities=rated,
        show_progress=True,
    )
    options.write(table, answers, description.layout, inflector.explain_silence)
