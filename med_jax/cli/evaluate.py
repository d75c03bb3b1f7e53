"""`med-jax evaluate`."""

import dataclasses
import json

from med_jax import evaluation
from med_jax.core.io import files, paths
from med_jax.core.settings import INPUT, required, setting
from med_jax.formats.base import TableOptions
from med_jax.formats.reading import load_table


@dataclasses.dataclass(frozen=True, kw_only=True)
class EvaluateOptions(TableOptions):
    gold: str = required("The table with the right forms.", path=INPUT)
    predictions: str = required(
        "The table with the predicted forms, or - for standard input.", path=INPUT
    )
    json: bool = setting(False, "Print one JSON object instead of a table.")
    by_tag: bool = setting(True, "Add a row for each target tag to the table.")


def evaluate(options: EvaluateOptions) -> None:
    """Score predictions against the right forms."""
    result = evaluation.evaluate(
        load_table(options.gold, options), load_table(options.predictions, options)
    )
    if options.json:
        lines = [json.dumps(dataclasses.asdict(result), ensure_ascii=False)]
    else:
        lines = evaluation.format_report(result, by_tag=options.by_tag)
    files.write_lines(paths.STANDARD_STREAM, lines)
