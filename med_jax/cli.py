"""The `med-jax` command. JAX is imported only once the input is known to be good."""

import dataclasses
import json
import logging
import sys
from collections.abc import Collection
from pathlib import Path

from med_jax import evaluation
from med_jax.config import PRESETS, Config
from med_jax.core import files
from med_jax.core.commands import Command, run_program
from med_jax.core.errors import counted, listed
from med_jax.core.settings import Settings, required, setting
from med_jax.description import Description
from med_jax.tables import Table, read_table

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TableOptions(Settings):
    columns: str | None = setting(
        None,
        "The tables' columns in order, from source_tag, source, tag, form and _ (ignore). "
        "Usually recognised without this flag.",
    )
    encoding: str = setting("utf-8", "Encoding of files that have no byte-order mark.")

    def read(self, path: files.PathLike, known_subtags: Collection[str] = ()) -> Table:
        return read_table(
            path, columns=self.columns, encoding=self.encoding, known_subtags=known_subtags
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainOptions(TableOptions):
    train: str = required("The table to learn from.")
    dev: str | None = setting(None, "A table to score during training; it changes nothing.")
    model_dir: str = required("The folder to train in.")


def train(options: TrainOptions, config: Config) -> None:
    """Train an ensemble on an inflection table.

    Run the same command again to resume.
    """
    table = options.read(options.train)
    dev = options.read(options.dev) if options.dev else None

    from med_jax import training
    from med_jax.core.devices import enable_compilation_cache

    enable_compilation_cache()
    training.train(table, options.model_dir, config, dev=dev)
    logger.info("The model is in %s.", options.model_dir)


@dataclasses.dataclass(frozen=True, kw_only=True)
class PredictOptions(TableOptions):
    model_dir: str = required("A folder made by `med-jax train`.")
    input: str = required("The table to fill in, or - for standard input.")
    output: str = setting(files.STANDARD_STREAM, "The file to write, or - for standard output.")
    nbest: int = setting(1, "Rows to write for each word, best first.", at_least=1, below=101)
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
    symbols = description.symbols
    table = options.read(options.input, symbols.source_subtags | symbols.target_subtags)
    files.check_output(options.output, [options.input, options.model_dir])

    from med_jax.core.devices import enable_compilation_cache
    from med_jax.inflector import Inflector

    enable_compilation_cache()
    inflector = Inflector.load(options.model_dir)
    answers = inflector.nbest(
        table.queries,
        options.nbest,
        beam_size=options.beam_size,
        batch_size=options.batch_size,
        show_progress=True,
    )
    files.write_lines(options.output, table.answered(answers, description.layout))
    if unanswered := [
        f"line {row.line} ({inflector.explain_silence(row.query)})"
        for row, forms in zip(table.rows, answers, strict=True)
        if not forms
    ]:
        logger.warning(
            "%s: %s left without a form: %s.",
            *(table.path, counted(len(unanswered), "row"), listed(unanswered)),
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class EvaluateOptions(TableOptions):
    gold: str = required("The table with the right forms.")
    predictions: str = required("The table with the predicted forms, or - for standard input.")
    json: bool = setting(False, "Print one JSON object instead of a table.")
    by_tag: bool = setting(True, "Add a row for each target tag to the table.")


def evaluate(options: EvaluateOptions) -> None:
    """Score predictions against the right forms."""
    result = evaluation.evaluate(options.read(options.gold), options.read(options.predictions))
    if options.json:
        lines = [json.dumps(dataclasses.asdict(result), ensure_ascii=False)]
    else:
        lines = evaluation.format_report(result, by_tag=options.by_tag)
    files.write_lines(files.STANDARD_STREAM, lines)


COMMANDS = {
    "train": Command(train, TrainOptions, PRESETS),
    "predict": Command(predict, PredictOptions),
    "evaluate": Command(evaluate, EvaluateOptions),
}


def main() -> int:
    return run_program("med-jax", COMMANDS, sys.argv[1:])
