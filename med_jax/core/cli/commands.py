"""Runs commands: chooses one, sets up logging, and reports errors without a traceback."""

import dataclasses
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from med_jax.core.cli.flags import Command, parse_flags
from med_jax.core.cli.usage import help_text
from med_jax.core.errors import UserError, naming_flags
from med_jax.core.io import paths, privacy
from med_jax.core.settings import INPUT, Settings, can_repeat
from med_jax.core.storage.folder import DESCRIPTION

_HELP_FLAGS = {"--help", "-help", "-h", "--helpfull", "--helpshort"}
_OBJECTS_PER_COLLECTION = 200_000


def run_program(program: str, commands: Mapping[str, Command], arguments: Sequence[str]) -> int:
    """Runs the command that the first argument names, and returns the exit status."""
    _hold_closed_streams()
    name = arguments[0] if arguments else ""
    if name in commands:
        return run_command(f"{program} {name}", commands[name], arguments[1:])
    lines = [f"  {key:<11}{command.summary.splitlines()[0]}" for key, command in commands.items()]
    usage = "\n".join([f"Usage: {program} COMMAND [--help] [FLAGS]", "", *lines])
    if name in _HELP_FLAGS:
        print(usage)
        return 0
    print(f"Unknown command {name!r}.\n{usage}" if name else usage, file=sys.stderr)
    return 2


def run_script(command: Command) -> None:
    """Runs a script that consists of one command, and exits with its status."""
    _hold_closed_streams()
    sys.exit(run_command(Path(sys.argv[0]).name, command, sys.argv[1:]))


def run_command(name: str, command: Command, arguments: Sequence[str]) -> int:
    """Parses the flags, runs the command, and returns the exit status."""
    if _HELP_FLAGS.intersection(arguments):
        print(help_text(name, command))
        return 0

    def work() -> None:
        options, *recipe = parse_flags(command, arguments)
        inputs = list(_input_paths(options))
        _check_output_files(options, inputs)
        # `model.json` has the permissions of a model's content.
        sources = [Path(path, DESCRIPTION) if Path(path).is_dir() else path for path in inputs]
        with privacy.derived_from(sources):
            command.function(options, *recipe)

    return run_reporting(name, work)


def _input_paths(options: Settings) -> Iterator[str]:
    """Yields the files and folders that the options name as inputs."""
    for field in dataclasses.fields(options):
        if field.metadata["path"] == INPUT and (value := getattr(options, field.name)):
            yield from value if can_repeat(field) else [value]


def _check_output_files(options: Settings, inputs: Sequence[str]) -> None:
    """Refuses output files that would replace an input, or whose names promise another format."""
    fields = [f for f in dataclasses.fields(options) if f.metadata["formats"] is not None]
    paths.check_outputs([getattr(options, field.name) for field in fields], inputs)
    for field in fields:
        if formats := field.metadata["formats"]:
            paths.require_format(getattr(options, field.name), formats)


def run_reporting(name: str, work: Callable[[], object]) -> int:
    """Calls `work` and returns the exit status. Logs and one-line errors go to standard error."""
    _log_to_standard_error()
    # Tables are millions of small objects without cycles, which the collector would keep scanning.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        with naming_flags():
            work()
    except BrokenPipeError:
        _discard_unwritten_output()
        return 1
    except (UserError, OSError) as error:
        _discard_unwritten_output()
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print(f"{name}: Out of memory. Split the input, or lower --batch_size.", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"{name}: {str(interrupt) or 'Interrupted.'}", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0


def _hold_closed_streams() -> None:
    """Keeps a file that is opened later from taking the descriptor of a closed standard stream.

    Standard input and output are opened in the wrong direction, so that using them still fails.
    """
    for stream, mode in ((sys.stdin, os.O_WRONLY), (sys.stdout, os.O_RDONLY)):
        if stream is None:
            os.open(os.devnull, mode)
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115


def _discard_unwritten_output() -> None:
    """Flushes standard output or else redirects it, so that Python's flush on exit cannot fail."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _log_to_standard_error() -> None:
    for package in ("med_jax", "debias"):
        logger = logging.getLogger(package)
        logger.handlers = [logging.StreamHandler(sys.stderr)]
        logger.setLevel(logging.INFO)
        # Orbax logs through absl, which gives the root logger a handler of its own.
        logger.propagate = False
    for library in ("absl", "asyncio"):
        logging.getLogger(library).addFilter(_is_not_about_a_raised_error)
    if sys.unraisablehook is sys.__unraisablehook__:
        sys.unraisablehook = _report_unless_late_storage_callback


def _is_not_about_a_raised_error(record: logging.LogRecord) -> bool:
    """Filters out the tracebacks that Orbax's threads log for an error that it then raises."""
    return not record.exc_info


def _report_unless_late_storage_callback(unraisable: Any) -> None:
    """Reports an unraisable exception, unless it is an after-effect of a failure in Orbax.

    After one array fails to be read or saved, the others report to an event loop that has closed.
    """
    if str(unraisable.exc_value) != "Event loop is closed":
        sys.__unraisablehook__(unraisable)
