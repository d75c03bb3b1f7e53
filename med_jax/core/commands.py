"""Command lines: absl flags derived from `Settings` classes, and errors without traceback."""

import dataclasses
import gc
import inspect
import logging
import os
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from med_jax.core.errors import UserError
from med_jax.core.settings import Settings, value_type
from med_jax.core.usage import help_text

_HELP_FLAGS = {"--help", "-help", "-h", "--helpfull", "--helpshort"}
_OBJECTS_PER_COLLECTION = 200_000
_DEFINERS: dict[type, Callable[..., Any]] = {
    str: flags.DEFINE_string,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    bool: flags.DEFINE_boolean,
}


@dataclasses.dataclass(frozen=True)
class Command:
    """A function with its flags. Its docstring is the help text.

    It is called with an instance of `options`. With `presets`, it also gets the chosen preset,
    changed by any flags that name the preset's fields. `positional` is the flag that can be given
    without its name.
    """

    function: Callable[..., None]
    options: type[Settings]
    presets: Mapping[str, Settings] = dataclasses.field(default_factory=dict)
    positional: str | None = None

    @property
    def summary(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def recipe_fields(self) -> tuple[dataclasses.Field[Any], ...]:
        return dataclasses.fields(self.presets["default"]) if self.presets else ()


def run_program(program: str, commands: Mapping[str, Command], arguments: Sequence[str]) -> int:
    """Runs the command that the first argument names, and returns the exit status."""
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
    """The main function of a script that is one command."""
    sys.exit(run_command(Path(sys.argv[0]).name, command, sys.argv[1:]))


def run_command(name: str, command: Command, arguments: Sequence[str]) -> int:
    """Parses the flags, runs the command, and returns the exit status."""
    if _HELP_FLAGS.intersection(arguments):
        print(
            help_text(name, command.summary, command.options, command.presets, command.positional)
        )
        return 0
    return run_reporting(name, lambda: command.function(*_parse(name, command, arguments)))


def run_reporting(name: str, work: Callable[[], object]) -> int:
    """Does the work with its log on standard error, and a user's mistake as one line there."""
    _log_to_standard_error()
    # Tables are millions of small objects without cycles, which the collector would keep scanning.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        work()
    except BrokenPipeError:
        # Python flushes standard output on exit, which would fail again and print an error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (UserError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print(f"{name}: Out of memory. Split the input, or lower --batch_size.", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"{name}: {str(interrupt) or 'Interrupted.'}", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0


def _parse(name: str, command: Command, arguments: Sequence[str]) -> list[Settings]:
    option_fields = dataclasses.fields(command.options)
    values = flags.FlagValues()
    for field in option_fields + command.recipe_fields:
        _DEFINERS[value_type(field)](field.name, None, "-", flag_values=values)
    if command.presets:
        flags.DEFINE_enum("preset", "default", list(command.presets), "-", flag_values=values)
    try:
        _, *stray = values([name, *arguments])
    except flags.Error as error:
        problem = str(error).removeprefix("ERROR:: ").rstrip(".")
        raise UserError(f"{problem} (see --help)") from None
    if stray and command.positional and not values[command.positional].present:
        values[command.positional].parse(stray.pop(0))
    if stray:
        raise UserError(f"Unexpected argument {stray[0]!r}. Flags are written --name=value.")

    def given(fields: Sequence[dataclasses.Field[Any]]) -> dict[str, Any]:
        return {f.name: values[f.name].value for f in fields if values[f.name].present}

    for field in option_fields:
        if field.default is dataclasses.MISSING and not values[field.name].value:
            raise UserError(f"--{field.name} is required. {field.metadata['meaning']}")
    parsed = [command.options(**given(option_fields))]
    if command.presets:
        preset = command.presets[values.preset]
        parsed.append(dataclasses.replace(preset, **given(command.recipe_fields)))
    return parsed


def _log_to_standard_error() -> None:
    for package in ("med_jax", "debias"):
        logger = logging.getLogger(package)
        logger.handlers = [logging.StreamHandler(sys.stderr)]
        logger.setLevel(logging.INFO)
        # Orbax logs through absl, which gives the root logger a handler of its own.
        logger.propagate = False
    # Orbax logs a traceback from each of its threads for an error that it then raises.
    for library in ("absl", "asyncio"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    if sys.unraisablehook is sys.__unraisablehook__:
        sys.unraisablehook = _report_unless_late_storage_callback


def _report_unless_late_storage_callback(unraisable: Any) -> None:
    """After one array fails to be read or saved, the others report to a loop that has closed."""
    if str(unraisable.exc_value) != "Event loop is closed":
        sys.__unraisablehook__(unraisable)
