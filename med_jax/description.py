"""A MED model but for its weights. Reading it does not import JAX."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from med_jax.config import Config
from med_jax.core import folder
from med_jax.examples import Example
from med_jax.layouts import Layout
from med_jax.symbols import Symbols

_KIND = "med-jax"


@dataclasses.dataclass(frozen=True)
class Description:
    config: Config
    symbols: Symbols
    layout: Layout

    @classmethod
    def read(cls, model_dir: Path) -> Self:
        stored = folder.read_description(model_dir, _KIND)
        with folder.reading(model_dir / folder.DESCRIPTION):
            return cls(
                Config(**stored.settings),
                Symbols.from_json(stored.tables["symbols"]),
                tuple(stored.tables["layout"]),
            )

    def to_store(self, examples: Sequence[Example]) -> folder.Description:
        return folder.Description(
            kind=_KIND,
            settings=dataclasses.asdict(self.config),
            data=folder.fingerprint(examples),
            tables={"symbols": dataclasses.asdict(self.symbols), "layout": self.layout},
        )
