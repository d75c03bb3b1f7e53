"""The `med-jax` command. A command that needs JAX imports it only after reading its input."""

import sys

from med_jax.cli import (
    check,
    correct,
    download,
    evaluate,
    languages,
    paradigm,
    predict,
    propose,
    report,
    train,
)
from med_jax.config import PRESETS
from med_jax.core.commands import Command, run_program
from med_jax.core.downloads import DownloadOptions

COMMANDS = {
    "check": Command(check.check, check.CheckOptions, positional="input"),
    "train": Command(train.train, train.TrainOptions, PRESETS),
    "predict": Command(predict.predict, predict.PredictOptions),
    "paradigm": Command(paradigm.paradigm, paradigm.ParadigmOptions, positional="lemma"),
    "evaluate": Command(evaluate.evaluate, evaluate.EvaluateOptions),
    "languages": Command(languages.languages, languages.LanguagesOptions, PRESETS),
    "correct": Command(correct.correct, correct.CorrectOptions),
    "propose": Command(propose.propose, propose.ProposeOptions),
    "report": Command(report.report, report.ReportOptions),
    "download": Command(download.download, DownloadOptions, positional="sets"),
}


def main() -> int:
    return run_program("med-jax", COMMANDS, sys.argv[1:])
