"""Frozen dataclasses whose fields carry their own help text and range."""

import dataclasses
import math
import typing
from typing import Any

from med_jax.core.errors import UserError

PRECISIONS = ("float32", "tensorfloat32", "bfloat16")


def setting(
    default: Any,
    meaning: str,
    *,
    choices: tuple[str, ...] = (),
    at_least: float = -math.inf,
    below: float = math.inf,
) -> Any:
    """A field of a `Settings` class."""
    metadata = {"meaning": meaning, "choices": choices, "at_least": at_least, "below": below}
    return dataclasses.field(default=default, metadata=metadata)


def required(meaning: str) -> Any:
    return setting(dataclasses.MISSING, meaning)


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
            if expected := _unmet_demand(field, value):
                raise UserError(f"--{field.name} must be {expected}, not {value!r}.")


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

    @property
    def restart_step(self) -> int | None:
        """The step by which the learning rate has run its course, to run it again, less high."""
        return None
