"""Frozen dataclasses whose fields carry their own help text and range."""

import dataclasses
import math
import typing
from collections.abc import Mapping
from typing import Any, Self

from med_jax.core.errors import UserError, listed, option

PRECISIONS = ("float32", "tensorfloat32", "bfloat16")


# What a command does with the file or folder that a setting names.
INPUT, OUTPUT = "input", "output"


def setting(
    default: Any,
    meaning: str,
    *,
    choices: tuple[str, ...] = (),
    at_least: float = -math.inf,
    below: float = math.inf,
    path: str | None = None,
    formerly: Any = dataclasses.MISSING,
) -> Any:
    """A field of a `Settings` class. The flag of a `tuple[str, ...]` field can be repeated.

    Args:
        path: `INPUT` or `OUTPUT`, if the value names a file or a folder.
        formerly: for a new training setting, the value that describes the models stored before it
            existed, if that is not the default.
    """
    rules = {"choices": choices, "at_least": at_least, "below": below, "path": path}
    formerly = default if formerly is dataclasses.MISSING else formerly
    return dataclasses.field(
        default=default, metadata={"meaning": meaning, "formerly": formerly, **rules}
    )


def required(meaning: str, *, path: str | None = None) -> Any:
    return setting(dataclasses.MISSING, meaning, path=path)


def can_repeat(field: dataclasses.Field[Any]) -> bool:
    return typing.get_origin(field.type) is tuple


def value_type(field: dataclasses.Field[Any]) -> Any:
    """The type of a field, without its `| None`."""
    return (typing.get_args(field.type) or (field.type,))[0]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """Checks every field on construction, whether it came from a flag, a file or Python."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is None and type(None) in typing.get_args(field.type):
                continue
            for item in value if can_repeat(field) else [value]:
                if expected := _unmet_demand(field, item):
                    raise UserError(f"{option(field.name)} must be {expected}, not {item!r}.")


def _unmet_demand(field: dataclasses.Field[Any], value: Any) -> str | None:
    kind, rules = value_type(field), field.metadata
    if not isinstance(value, int | float if kind is float else kind):
        return f"of type {kind.__name__}"
    if rules["choices"] and value not in rules["choices"]:
        return f"one of {', '.join(rules['choices'])}"
    if kind in (int, float) and not rules["at_least"] <= value < rules["below"]:
        upper = f" and below {rules['below']}" if rules["below"] < math.inf else ""
        return f"at least {rules['at_least']}{upper}"
    return None


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainingSettings(Settings):
    """The settings that the shared training loop reads."""

    seed: int = setting(0, "Seed of all randomness.", at_least=0, below=2**31)
    ensemble_size: int = setting(5, "Number of members.", at_least=1, below=1000)
    steps: int | None = setting(
        None, "Training steps of each member; by default, set from the data's size.", at_least=1
    )
    batch_size: int = setting(32, "Examples in a training step.", at_least=1)
    optimizer: str = setting("adamw", "Update rule.", choices=("adamw", "adadelta", "sgd"))
    learning_rate: float = setting(0.003, "Highest learning rate.", at_least=0)
    schedule: str = setting(
        "cosine", "Course of the learning rate.", choices=("linear", "cosine", "constant")
    )
    weight_decay: float | None = setting(
        0.1, "Weight decay of adamw; if no value is shown, set from the steps.", at_least=0
    )
    clip_norm: float = setting(1.0, "Largest norm of a member's gradient.", at_least=1e-6)
    precision: str = setting(
        "float32",
        "Precision of matrix products on a GPU or TPU.",
        choices=PRECISIONS,
    )

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """A stored model's settings, with the former value of each one that was added since."""
        former = {field.name: field.metadata["formerly"] for field in dataclasses.fields(cls)}
        if unknown := sorted(stored.keys() - former.keys()):
            raise UserError(
                f"The model has settings that this release lacks ({listed(unknown)}). "
                "Upgrade med-jax."
            )
        return cls(**former | dict(stored))

    @property
    def restart_step(self) -> int | None:
        """The step by which the learning rate has run its course, to run it again, less high."""
        return None


def with_default(name: str, default: Any) -> Any:
    """A field of `TrainingSettings`, with the default that suits one tool."""
    (field,) = (field for field in dataclasses.fields(TrainingSettings) if field.name == name)
    return dataclasses.field(default=default, metadata=field.metadata)
