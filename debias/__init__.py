"""A part-of-speech tagger that learns from few gold tags and many projected ones."""

from typing import TYPE_CHECKING

from med_jax.core.exports import on_first_use

if TYPE_CHECKING:
    from debias.config import PRESETS, Config
    from debias.evaluation import evaluate
    from debias.parallel import project
    from debias.projection import Projection
    from debias.reading import read_corpus
    from debias.tag_maps import TagMap
    from debias.tagger import Tagger
    from debias.training import train
    from debias.writing import write_tagged
    from med_jax.core.errors import UserError

__all__ = [
    "PRESETS",
    "Config",
    "Projection",
    "TagMap",
    "Tagger",
    "UserError",
    "evaluate",
    "project",
    "read_corpus",
    "train",
    "write_tagged",
]

__getattr__ = on_first_use(
    {
        "debias.config": ["PRESETS", "Config"],
        "debias.reading": ["read_corpus"],
        "debias.evaluation": ["evaluate"],
        "debias.parallel": ["project"],
        "debias.projection": ["Projection"],
        "debias.tag_maps": ["TagMap"],
        "debias.tagger": ["Tagger"],
        "debias.training": ["train"],
        "debias.writing": ["write_tagged"],
        "med_jax.core.errors": ["UserError"],
    }
)
