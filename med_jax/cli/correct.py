"""`med-jax correct`."""

import dataclasses
import logging

from med_jax.core.errors import counted
from med_jax.core.io import files, paths, row_files
from med_jax.core.settings import INPUT, OUTPUT, required, setting
from med_jax.data.table import Row
from med_jax.data.validation import training_examples
from med_jax.evaluation import count_effects
from med_jax.formats.reading import load_table
from med_jax.inference.tree_model import TreeModel
from med_jax.pipeline import OutputOptions, correct_file
from poet import Correction

logger = logging.getLogger(__name__)

_CHANGES_SHOWN = 10


@dataclasses.dataclass(frozen=True, kw_only=True)
class CorrectOptions(OutputOptions):
    train: tuple[str, ...] = required(
        "The table that the predicting system was trained on.", path=INPUT
    )
    predictions: str = required(
        "The table with the predicted forms, or - for standard input.", path=INPUT
    )
    gold: str | None = setting(
        None, "The right forms, to count the changes that help and hurt.", path=INPUT
    )
    report: str | None = setting(
        None, "A file to write every change to, with its reason.", path=OUTPUT
    )
    seed: int = setting(0, "Seed for breaking ties.")


def correct(options: CorrectOptions) -> None:
    """Correct any system's predictions with POET.

    If the training data never has a form's edit tree with its tags, the form is replaced by one
    that is a single edit away and whose tree the training data does have.
    """
    inputs = [*options.train, options.predictions, options.gold]
    paths.check_outputs([options.output, options.report], inputs)
    paths.require_format(options.output, row_files.TABLE_FORMATS)
    paths.require_format(options.report, [".txt"])
    trees = TreeModel.of(training_examples([load_table(path, options) for path in options.train]))
    table = load_table(options.predictions, options, trees.tagset.known_subtags)
    gold = load_table(options.gold, options).examples() if options.gold else None
    changes = correct_file(trees, table, options.output, options.seed)
    reasons = [_explain(row, fix) for row, fix in changes.items()]
    if options.report:
        files.write_lines(options.report, reasons)
    else:
        for reason in reasons[:_CHANGES_SHOWN]:
            logger.info("%s", reason)
    hint = "; --report lists them all" if reasons[_CHANGES_SHOWN:] and not options.report else ""
    logger.info("Changed %d of %s%s.", len(changes), counted(len(table.rows), "row"), hint)
    if gold:
        made = ((row.query, row.form, fix.form) for row, fix in changes.items())
        logger.info("%d helped, %d hurt, %d did neither.", *count_effects(gold, made))


def _explain(row: Row, fix: Correction) -> str:
    """Describes one correction, with the edit tree and a training example that supports it."""
    return (
        f"line {row.line}: {row.query.source} {row.query.tag}: {row.form} → {fix.form}, "
        f"by {fix.tree}, seen {counted(fix.frequency, 'time')}, "
        f"as in {fix.example.source} → {fix.example.form}"
    )
