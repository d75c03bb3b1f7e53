"""`med-jax languages`."""

import re

from med_jax.config import Config
from med_jax.core.io import files, paths
from med_jax.core.reports.text_tables import markdown_table, mean_of
from med_jax.training.languages import LanguagesOptions, run_languages

_USUAL_COLUMN = re.compile("expected|(dev|test)(, % in training|, new rows)?")


def languages(options: LanguagesOptions, config: Config) -> None:
    """Train, predict and score for each language in a folder, and print the table.

    A language that fails does not stop the others. Run the same command again to resume.
    """
    names, outcome = run_languages(options, config)
    columns = list(dict.fromkeys(key for figures in outcome.figures.values() for key in figures))
    columns = [column for column in columns if options.details or _USUAL_COLUMN.fullmatch(column)]
    rows = {name: [outcome.figures.get(name, {}).get(key) for key in columns] for name in names}
    rows["mean"] = list(map(mean_of, zip(*rows.values(), strict=True)))
    files.write_lines(paths.STANDARD_STREAM, markdown_table(columns, rows))
    outcome.require_success()
