"""`med-jax train`."""

import dataclasses
import logging

from med_jax.cli.options import TableOptions
from med_jax.config import Config
from med_jax.core.options import ClusterOptions
from med_jax.core.settings import INPUT, OUTPUT, required, setting
from med_jax.screening import training_examples

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainOptions(ClusterOptions, TableOptions):
    train: tuple[str, ...] = required("The table to learn from.", path=INPUT)
    dev: str | None = setting(
        None,
        "A table to measure accuracy and calibrate on, in place of held-out words.",
        path=INPUT,
    )
    model_dir: str = required("The folder to train in.", path=OUTPUT)


def train(options: TrainOptions, config: Config) -> None:
    """Train an ensemble on an inflection table.

    Run the same command again to resume.
    """
    tables = list(map(options.read, options.train))
    dev = options.read(options.dev) if options.dev else None
    training_examples(tables)
    if dev:
        dev.examples()

    from med_jax import training
    from med_jax.core import hosts
    from med_jax.core.compilation_cache import enable_compilation_cache

    hosts.join(options)
    enable_compilation_cache()
    training.train(tables, options.model_dir, config, dev=dev)
    if hosts.is_first():
        logger.info("The model is in %s.", options.model_dir)
