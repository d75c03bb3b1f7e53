"""Reads the files of gold text and projections, and trains a tagger in a model folder."""

import dataclasses
import logging

from debias.config import Config
from debias.formats.projection_file import Projection
from debias.formats.reading import CorpusOptions
from med_jax.core.runtime.options import ClusterOptions
from med_jax.core.settings import INPUT, OUTPUT, required, setting

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class GoldOptions(CorpusOptions):
    """The flags for the gold text and tag maps, which `debias train` and `debias run` share."""

    gold: tuple[str, ...] = required("Tagged text to learn from.", path=INPUT)
    dev: str | None = setting(
        None, "Tagged text to score during training; it changes nothing.", path=INPUT
    )
    tag_map: str | None = setting(
        None, "A map from the gold tags to those the model should give.", path=INPUT
    )
    projected_tag_map: str | None = setting(
        None, "A map for the projected tags, where they differ from the gold ones.", path=INPUT
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainOptions(ClusterOptions, GoldOptions):
    """The flags of `debias train`, apart from those of `Config`."""

    projected: tuple[str, ...] = setting((), "A file made by `debias project`.", path=INPUT)
    model_dir: str = required("The folder to train in.", path=OUTPUT)


def train_on_files(options: TrainOptions, config: Config) -> None:
    """Train a tagger on gold tags and, if given, projected ones.

    Run the same command again to resume.
    """
    gold = list(map(options.read_tagged, options.gold))
    dev = options.read_tagged(options.dev) if options.dev else None
    tag_map, projected_tag_map = map(options.read_map, (options.tag_map, options.projected_tag_map))
    parts = list(map(Projection.read, options.projected))
    projection = Projection.joined(parts) if parts else None

    from debias.training import task
    from med_jax.core.runtime import compilation_cache, hosts

    hosts.join(options)
    compilation_cache.enable_compilation_cache()
    task.train(
        gold,
        options.model_dir,
        config,
        projection=projection,
        dev=dev,
        tag_map=tag_map,
        projected_tag_map=projected_tag_map,
    )
    if hosts.is_first():
        logger.info("The model is in %s.", options.model_dir)
