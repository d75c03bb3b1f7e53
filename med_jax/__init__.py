"""MED: inflection and reinflection with an ensemble of attention encoder-decoders."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from med_jax.config import PRESETS, Config
    from med_jax.core.errors import UserError
    from med_jax.evaluation import evaluate
    from med_jax.inflector import Inflector
    from med_jax.tables import read_table
    from med_jax.training import train

__all__ = ["PRESETS", "Config", "Inflector", "UserError", "evaluate", "read_table", "train"]

# Imported on first use, so that commands which need no JAX do not wait for it.
_HOMES = {
    "PRESETS": "config",
    "Config": "config",
    "Inflector": "inflector",
    "UserError": "core.errors",
    "evaluate": "evaluation",
    "read_table": "tables",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
