"""MED on the languages of a SIGMORPHON shared task, each from that task's training file alone.

python launch/inflection_tasks.py --task=2017-low --data_dir=DATA --work_dir=runs/low
"""

import dataclasses
import json
import statistics
import sys
import time
from pathlib import Path
from typing import NamedTuple

import med_jax
from med_jax.core import files
from med_jax.core.commands import Command, run_command
from med_jax.core.devices import enable_compilation_cache
from med_jax.core.settings import Settings, required, setting

_EIGHT = "arabic,finnish,georgian,german,navajo,russian,spanish,turkish"


class SharedTask(NamedTuple):
    """The languages, and the files' names with {} for a language."""

    languages: str
    train: str
    dev: str
    test: str


TASKS = {
    "2016": SharedTask(_EIGHT, "{}-task2-train", "{}-task2-dev", "{}-task2-test"),
    **{
        f"2017-{size}": SharedTask(_EIGHT, f"{{}}-train-{size}", "{}-dev", "{}-uncovered-test")
        for size in ("low", "medium", "high")
    },
    "2023": SharedTask("amh,grc,heb,jap,swa", "{}.trn", "{}.dev", "{}.tst"),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(Settings):
    task: str = setting("2016", "The shared task.", choices=tuple(TASKS))
    data_dir: str = required("The folder of the task's files, gzipped or not.")
    work_dir: str = required("The folder for the models and their scores.")
    languages: str | None = setting(None, "Separated by commas; by default, the usual ones.")
    use_dev: bool = setting(False, "Give training the dev file, in place of holding words out.")
    test: bool = setting(False, "Score the test file too.")

    def read(self, pattern: str, language: str) -> med_jax.Table:
        return med_jax.read_table(
            files.plain_or_gzipped(Path(self.data_dir, pattern.format(language)))
        )


def run_language(options: Options, config: med_jax.Config, language: str) -> dict[str, float]:
    task, folder = TASKS[options.task], Path(options.work_dir, language)
    train, dev = options.read(task.train, language), options.read(task.dev, language)
    was_begun, start = folder.exists(), time.monotonic()
    inflector = med_jax.train(train, folder, config, dev=dev if options.use_dev else None)
    figures = {} if was_begun else {"seconds": time.monotonic() - start}
    if inflector.estimate:
        figures |= {"expected": inflector.estimate.accuracy, "margin": inflector.estimate.margin}
    parts = {"dev": dev} | ({"test": options.read(task.test, language)} if options.test else {})
    for part, table in parts.items():
        scores = inflector.score(table.examples())
        figures[part] = scores.accuracy
        figures[f"{part}, calibration error"] = scores.calibration_error or 0
        figures[f"{part}, most confident 80%"] = scores.confident_accuracy or 0
    return figures


def experiment(options: Options, config: med_jax.Config) -> None:
    """Train or resume a model for each language, and print a table of their scores."""
    enable_compilation_cache()
    results = {}
    for language in (options.languages or TASKS[options.task].languages).split(","):
        results[language] = run_language(options, config, language)
        path = Path(options.work_dir, f"{language}.json")
        if path.exists():
            results[language] = json.loads(path.read_bytes()) | results[language]
        files.write_lines(path, [json.dumps(results[language])])
    print("| |", " | ".join(results), "| mean |")
    for name in dict.fromkeys(name for figures in results.values() for name in figures):
        if None not in (row := [figures.get(name) for figures in results.values()]):
            values = [value or 0 for value in row]
            cells = (f"{value:.1f}" for value in [*values, statistics.fmean(values)])
            print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    command = Command(experiment, Options, med_jax.PRESETS)
    sys.exit(run_command("inflection_tasks.py", command, sys.argv[1:]))
