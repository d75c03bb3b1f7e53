"""Derives absl flags from `Settings` classes, and parses command lines and flag files."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from med_jax.core.errors import UserError
from med_jax.core.io.paths import STANDARD_STREAM, local_path
from med_jax.core.io.text import read_lines
from med_jax.core.settings import Settings, can_repeat, value_type

_DEFINERS: dict[type, Callable[..., Any]] = {
    str: flags.DEFINE_string,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    bool: flags.DEFINE_boolean,
}


@dataclasses.dataclass(frozen=True)
class Command:
    """A function that can be run from the command line. Its docstring is the help text.

    Attributes:
        function: called with an instance of `options` and, if there are presets, with the chosen
            preset, changed by any flags that name its fields.
        options: the class whose fields are the command's flags.
        presets: the training settings that `--preset` chooses from; one is named "default".
        positional: the flag whose value can be given without its name.
    """

    function: Callable[..., None]
    options: type[Settings]
    presets: Mapping[str, Settings] = dataclasses.field(default_factory=dict)
    positional: str | None = None

    @property
    def summary(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def preset_fields(self) -> tuple[dataclasses.Field[Any], ...]:
        return dataclasses.fields(self.presets["default"]) if self.presets else ()


def parse_flags(command: Command, arguments: Sequence[str]) -> list[Settings]:
    """Returns the command's options and, if it has presets, the chosen one with its overrides.

    A flag overrides a flag file, and a later flag file an earlier one.
    """
    given: dict[str, Any] = {}
    for layer in _layers(arguments):
        given |= _parse_layer(command, layer)

    def values_of(fields: Sequence[dataclasses.Field[Any]]) -> dict[str, Any]:
        return {field.name: given[field.name] for field in fields if field.name in given}

    for field in (option_fields := dataclasses.fields(command.options)):
        if field.default is dataclasses.MISSING and not given.get(field.name):
            raise UserError(f"--{field.name} is required. {field.metadata['meaning']}")
    options = command.options(**values_of(option_fields))
    if preset := command.presets.get(given.get("preset", "default")):
        return [options, dataclasses.replace(preset, **values_of(command.preset_fields))]
    return [options]


def _layers(arguments: Sequence[str], outer: tuple[Path, ...] = ()) -> Iterator[list[str]]:
    """Yields the arguments of each flag file, and last those that were given directly.

    absl would join them all in one list, and cannot read a file that has a byte-order mark. `outer`
    holds the flag files being read, to detect one that includes itself.
    """
    own, remaining = [], iter(arguments)
    for argument in remaining:
        name, has_value, value = argument.partition("=")
        if name not in ("--flagfile", "-flagfile"):
            own.append(argument)
            continue
        if not (path := value if has_value else next(remaining, "")):
            raise UserError("--flagfile needs the name of a file.")
        if (resolved := local_path(path).resolve()) in outer:
            raise UserError(f"The flag file {path} includes itself. Remove that line.")
        lines = (line.strip() for line in read_lines(path))
        inner = [line for line in lines if line and not line.startswith(("#", "//"))]
        yield from _layers(inner, (*outer, resolved))
    yield own


def _parse_layer(command: Command, arguments: Sequence[str]) -> dict[str, Any]:
    """Returns the values of the flags that one list of arguments sets, by name."""
    fields = dataclasses.fields(command.options) + command.preset_fields
    values = flags.FlagValues()
    for field in fields:
        is_path = field.metadata["path"]
        define = flags.DEFINE_multi_string if is_path else _DEFINERS[value_type(field)]
        define(field.name, None, "-", flag_values=values)
    if command.presets:
        flags.DEFINE_enum("preset", None, list(command.presets), "-", flag_values=values)
    try:
        _, *stray = values(["", *arguments])
    except flags.Error as error:
        raise UserError(f"{str(error).rstrip('.')} (see --help)") from None
    if stray and command.positional and not values[command.positional].present:
        values[command.positional].parse(stray.pop(0))
    if stray:
        raise UserError(f"Unexpected argument {stray[0]!r}. Flags are written --name=value.")
    given: dict[str, Any] = {name: values[name].value for name in values if values[name].present}
    paths = (field for field in fields if field.metadata["path"] and field.name in given)
    return given | {field.name: _paths(field, given[field.name]) for field in paths}


def _paths(field: dataclasses.Field[Any], names: Sequence[str]) -> str | tuple[str, ...]:
    """Returns the value of a path flag, with `~` expanded. Most such flags take only one path."""
    paths = [name if name in ("", STANDARD_STREAM) else str(local_path(name)) for name in names]
    if can_repeat(field):
        return tuple(filter(None, paths))
    if len(paths) > 1:
        raise UserError(
            f"--{field.name} is given more than once ({names[0]}, {names[1]}), and takes one path. "
            "Remove the others."
        )
    return paths[0]
