"""Frozen dataclasses whose fields carry their own help text and range."""

import dataclasses
import math
import typing
from collections.abc import Mapping, Sequence
from typing import Any, Self

from med_jax.core.errors import UserError, listed, option

PRECISIONS = ("float32", "tensorfloat32", "bfloat16")


INPUT, OUTPUT = "input", "output"


def setting(
    default: Any,
    meaning: str,
    *,
    choices: tuple[str, ...] = (),
    at_least: float = -math.inf,
    below: float = math.inf,
    path: str | None = None,
    formats: Sequence[str] | None = None,
    formerly: Any = dataclasses.MISSING,
) -> Any:
    """Declares a field of a `Settings` class. The flag of a `tuple[str, ...]` can be repeated.

    Args:
        meaning: the help text of the flag.
        path: `INPUT` or `OUTPUT`, if the value names a file or folder that is read or written.
        formats: marks an output file, which a command then refuses to write over an input. These
            are the extensions that it may have; if there are none, the command checks that itself.
        formerly: for a new training setting, the value that describes the models stored before it
            existed, if that is not the default.
    """
    rules = {"choices": choices, "at_least": at_least, "below": below, "formats": formats}
    rules["formerly"] = default if formerly is dataclasses.MISSING else formerly
    rules["path"] = path if formats is None else OUTPUT
    return dataclasses.field(default=default, metadata={"meaning": meaning, **rules})


def required(meaning: str, **rules: Any) -> Any:
    """Declares a field of a `Settings` class that has no default. See `setting` for `rules`."""
    return setting(dataclasses.MISSING, meaning, **rules)


def can_repeat(field: dataclasses.Field[Any]) -> bool:
    """Whether a field holds a tuple, so that its flag can be given several times."""
    return typing.get_origin(field.type) is tuple


def value_type(field: dataclasses.Field[Any]) -> Any:
    """Returns the type of a field without its `| None`, or the item type of a tuple field."""
    return (typing.get_args(field.type) or (field.type,))[0]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """Base class of settings. It checks each field's type, choices and range on construction."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is None and type(None) in typing.get_args(field.type):
                continue
            for item in value if can_repeat(field) else [value]:
                if expected := _unmet_requirement(field, item):
                    raise UserError(f"{option(field.name)} must be {expected}, not {item!r}.")


def _unmet_requirement(field: dataclasses.Field[Any], value: Any) -> str | None:
    """Returns the requirement that the value fails, such as "at least 1", or None if valid."""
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
        "float32", "Precision of matrix products on a GPU or TPU.", choices=PRECISIONS
    )

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuilds a stored model's settings. Any added since take their `formerly` value.

        Args:
            stored: the settings by name, as in the model's `model.json`.

        Returns:
            The settings, as an instance of this class.

        Raises:
            UserError: if a setting is invalid, or unknown to this release.

        Example:
            >>> import med_jax
            >>> med_jax.Config.from_stored({"seed": 7}).seed
            7
        """
        former = {field.name: field.metadata["formerly"] for field in dataclasses.fields(cls)}
        if unknown := sorted(stored.keys() - former.keys()):
            raise UserError(
                f"The model has settings that this release lacks ({listed(unknown)}). "
                "Upgrade med-jax."
            )
        return cls(**former | dict(stored))

    @property
    def restart_step(self) -> int | None:
        """The step at which the learning-rate schedule restarts, at a lower peak, if it does."""
        return None


def with_default(name: str, default: Any) -> Any:
    """Redeclares a field of `TrainingSettings` in a subclass, with another default."""
    field = TrainingSettings.__dataclass_fields__[name]
    return dataclasses.field(default=default, metadata=field.metadata)
