"""MED: inflection and reinflection with an ensemble of attention encoder-decoders."""

from typing import TYPE_CHECKING

from med_jax.core.exports import on_first_use

if TYPE_CHECKING:
    from med_jax.config import PRESETS, Config
    from med_jax.core.errors import UserError
    from med_jax.evaluation import evaluate
    from med_jax.examples import Answer
    from med_jax.inflector import Inflector
    from med_jax.tables import Table, read_table
    from med_jax.training import train

__all__ = [
    "PRESETS",
    "Answer",
    "Config",
    "Inflector",
    "Table",
    "UserError",
    "evaluate",
    "read_table",
    "train",
]

__getattr__ = on_first_use(
    {
        "med_jax.config": ["PRESETS", "Config"],
        "med_jax.core.errors": ["UserError"],
        "med_jax.evaluation": ["evaluate"],
        "med_jax.examples": ["Answer"],
        "med_jax.inflector": ["Inflector"],
        "med_jax.tables": ["Table", "read_table"],
        "med_jax.training": ["train"],
    }
)
