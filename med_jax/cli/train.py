"""`med-jax train`."""

import dataclasses
import logging

from med_jax.cli.options import TableOptions
from med_jax.config import Config
from med_jax.core.options import ClusterOptions
from med_jax.core.settings import required, setting
from med_jax.screening import check_vocabulary

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainOptions(ClusterOptions, TableOptions):
    train: str = required("The table to learn from.")
    dev: str | None = setting(
        None, "A table to measure accuracy and calibrate on, in place of held-out words."
    )
    model_dir: str = required("The folder to train in.")


def train(options: TrainOptions, config: Config) -> None:
    """Train an ensemble on an inflection table.

    Run the same command again to resume.
    """
    table = options.read(options.train)
    dev = options.read(options.dev) if options.dev else None
    check_vocabulary(table)
    if dev:
        dev.examples()

    from med_jax import training
    from med_jax.core import hosts
    from med_jax.core.devices import enable_compilation_cache

    hosts.join(options)
    enable_compilation_cache()
    training.train(table, options.model_dir, config, dev=dev)
    if hosts.is_first():
        logger.info("The model is in %s.", options.model_dir)
