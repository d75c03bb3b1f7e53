"""The `debias` command. A command that needs JAX imports it only after reading its input."""

import sys

from debias.cli import bias, check, evaluate, report
from debias.config import PRESETS
from debias.formats.public_data import download
from debias.pipeline import projecting, tagging, training
from med_jax.core.cli.commands import Command, run_program
from med_jax.core.storage.downloads import DownloadOptions

COMMANDS = {
    "check": Command(check.check, check.CheckOptions, positional="input"),
    "run": Command(training.run, training.RunOptions, PRESETS),
    "project": Command(projecting.project_files, projecting.ProjectOptions),
    "train": Command(training.train_on_files, training.TrainOptions, PRESETS),
    "tag": Command(tagging.tag_file, tagging.TagOptions),
    "evaluate": Command(evaluate.evaluate, evaluate.EvaluateOptions),
    "bias": Command(bias.bias, bias.BiasOptions),
    "report": Command(report.report, report.ReportOptions),
    "download": Command(download, DownloadOptions, positional="sets"),
}


def main() -> int:
    return run_program("debias", COMMANDS, sys.argv[1:])
