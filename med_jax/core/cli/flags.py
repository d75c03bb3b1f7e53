"""From a command line and its flag files to settings."""

import dataclasses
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


def parse(
    arguments: Sequence[str],
    options: type[Settings],
    presets: Mapping[str, Settings],
    positional: str | None,
) -> list[Settings]:
    """An instance of `options` and, if there are presets, the chosen one with its changes.

    A flag overrides a flag file, and a later flag file an earlier one.
    """
    option_fields = dataclasses.fields(options)
    recipe_fields = dataclasses.fields(presets["default"]) if presets else ()
    given: dict[str, Any] = {}
    for layer in _layers(arguments):
        given |= _parse_layer(layer, option_fields + recipe_fields, list(presets), positional)

    def own(fields: Sequence[dataclasses.Field[Any]]) -> dict[str, Any]:
        return {field.name: given[field.name] for field in fields if field.name in given}

    for field in option_fields:
        if field.default is dataclasses.MISSING and not given.get(field.name):
            raise UserError(f"--{field.name} is required. {field.metadata['meaning']}")
    parsed = [options(**own(option_fields))]
    if presets:
        preset = presets[given.get("preset", "default")]
        parsed.append(dataclasses.replace(preset, **own(recipe_fields)))
    return parsed


def _layers(arguments: Sequence[str], outer: tuple[Path, ...] = ()) -> Iterator[list[str]]:
    """The arguments of each flag file, and last those that were given directly.

    absl would join them all in one list, and cannot read a file that has a byte-order mark.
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


def _parse_layer(
    arguments: Sequence[str],
    fields: Sequence[dataclasses.Field[Any]],
    presets: Sequence[str],
    positional: str | None,
) -> dict[str, Any]:
    values = flags.FlagValues()
    for field in fields:
        is_path = field.metadata["path"]
        define = flags.DEFINE_multi_string if is_path else _DEFINERS[value_type(field)]
        define(field.name, None, "-", flag_values=values)
    if presets:
        flags.DEFINE_enum("preset", None, presets, "-", flag_values=values)
    try:
        _, *stray = values(["", *arguments])
    except flags.Error as error:
        raise UserError(f"{str(error).rstrip('.')} (see --help)") from None
    if stray and positional and not values[positional].present:
        values[positional].parse(stray.pop(0))
    if stray:
        raise UserError(f"Unexpected argument {stray[0]!r}. Flags are written --name=value.")
    given: dict[str, Any] = {name: values[name].value for name in values if values[name].present}
    paths = (field for field in fields if field.metadata["path"] and field.name in given)
    return given | {field.name: _paths(field, given[field.name]) for field in paths}


def _paths(field: dataclasses.Field[Any], names: Sequence[str]) -> str | tuple[str, ...]:
    paths = [name if name in ("", STANDARD_STREAM) else str(local_path(name)) for name in names]
    if can_repeat(field):
        return tuple(filter(None, paths))
    if len(paths) > 1:
        raise UserError(
            f"--{field.name} is given more than once ({names[0]}, {names[1]}), and takes one path. "
            "Remove the others."
        )
    return paths[0]
