"""The `debias` command. A command that needs JAX imports it only after reading its input."""

import sys

from debias.cli import bias, check, download, evaluate, project, report, run, tag, train
from debias.config import PRESETS
from med_jax.core.commands import Command, run_program
from med_jax.core.downloads import DownloadOptions

COMMANDS = {
    "check": Command(check.check, check.CheckOptions, positional="input"),
    "run": Command(run.run, run.RunOptions, PRESETS),
    "project": Command(project.project, project.ProjectOptions),
    "train": Command(train.train, train.TrainOptions, PRESETS),
    "tag": Command(tag.tag, tag.TagOptions),
    "evaluate": Command(evaluate.evaluate, evaluate.EvaluateOptions),
    "bias": Command(bias.bias, bias.BiasOptions),
    "report": Command(report.report, report.ReportOptions),
    "download": Command(download.download, DownloadOptions, positional="sets"),
}


def main() -> int:
    return run_program("debias", COMMANDS, sys.argv[1:])
