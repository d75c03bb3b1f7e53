"""The `debias` command. A command that needs JAX imports it only after reading its input."""

import sys

from debias.cli import bias, check, evaluate, report
from debias.config import PRESETS
from debias.formats import download
from debias.pipeline.projecting import ProjectOptions, project_files
from debias.pipeline.run import RunOptions, run
from debias.pipeline.tagging import TagOptions, tag_file
from debias.pipeline.training import TrainOptions, train_on_files
from med_jax.core.cli.commands import Command, run_program
from med_jax.core.storage.downloads import DownloadOptions

COMMANDS = {
    "check": Command(check.check, check.CheckOptions, positional="input"),
    "run": Command(run, RunOptions, PRESETS),
    "project": Command(project_files, ProjectOptions),
    "train": Command(train_on_files, TrainOptions, PRESETS),
    "tag": Command(tag_file, TagOptions),
    "evaluate": Command(evaluate.evaluate, evaluate.EvaluateOptions),
    "bias": Command(bias.bias, bias.BiasOptions),
    "report": Command(report.report, report.ReportOptions),
    "download": Command(download.download, DownloadOptions, positional="sets"),
}


def main() -> int:
    return run_program("debias", COMMANDS, sys.argv[1:])
