"""Flags for distributed training and sharded input, which both tools have."""

import dataclasses
import re

from med_jax.core.errors import UserError
from med_jax.core.settings import Settings, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class ClusterOptions(Settings):
    """How the processes of one training run find each other."""

    distributed: bool = setting(
        False, "Share the members among the processes of a Slurm, Open MPI or Cloud TPU job."
    )
    coordinator: str | None = setting(
        None, "Outside such a job, share them through HOST:PORT, where the first process listens."
    )
    process_count: int | None = setting(None, "With --coordinator: how many.", at_least=1)
    process_index: int | None = setting(None, "With --coordinator: which, from 0.", at_least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        place = (self.coordinator, self.process_count, self.process_index)
        if 0 < place.count(None) < len(place):
            raise UserError("Give all of --coordinator, --process_count and --process_index.")
        if self.coordinator and not re.fullmatch(r".+:\d{1,5}", self.coordinator):
            raise UserError(f"--coordinator must be HOST:PORT, not {self.coordinator!r}.")


@dataclasses.dataclass(frozen=True, kw_only=True)
class ShardOptions(Settings):
    """The flag that lets several processes each take a part of one input file."""

    shard: str = setting(
        "0/1", "I/N takes the I-th of N shares of the input, from 0. Outputs join in that order."
    )
