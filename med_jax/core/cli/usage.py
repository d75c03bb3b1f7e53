"""Builds the text that `--help` prints."""

import dataclasses
import textwrap
from typing import Any

from med_jax.core.cli.flags import Command
from med_jax.core.settings import can_repeat, value_type


def help_text(name: str, command: Command) -> str:
    argument = f" {command.positional.upper()}" if command.positional else ""
    lines = [f"Usage: {name}{argument} [FLAGS]", "", command.summary, ""]
    for field in dataclasses.fields(command.options):
        default = "required" if field.default is dataclasses.MISSING else field.default
        lines.append(_describe(field, "" if default in (None, ()) else str(default)))
    lines.append(_entry("flagfile", "File of further flags, one on each line."))
    if presets := command.presets:
        choices = "|".join(presets)
        lines += [_entry("preset", f"The recipe, which sets all flags below: {choices}."), ""]
    for field in command.preset_fields:
        defaults = {key: getattr(preset, field.name) for key, preset in presets.items()}
        shown = ", ".join(f"{key}: {value}" for key, value in defaults.items() if value is not None)
        lines.append(_describe(field, shown))
    return "\n".join(lines)


def _describe(field: dataclasses.Field[Any], default: str) -> str:
    """Returns the help entry of one flag: its meaning, choices and default."""
    parts = [field.metadata["meaning"], "|".join(field.metadata["choices"])]
    if can_repeat(field):
        parts.append("Can be repeated.")
    if default:
        parts.append(f"[{default}]")
    flag = f"[no]{field.name}" if value_type(field) is bool else field.name
    return _entry(flag, " ".join(filter(None, parts)))


def _entry(flag: str, text: str) -> str:
    return textwrap.fill(text, 100, initial_indent=f"  --{flag:<19} ", subsequent_indent=" " * 24)
