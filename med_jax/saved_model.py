"""Everything saved with a model except its weights. Reading it does not import JAX."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from med_jax.config import Config
from med_jax.core.storage import folder
from med_jax.data.examples import Example, Query, with_reversed_pairs
from med_jax.data.spelling import Spelling
from med_jax.data.table import Layout
from med_jax.data.tagset import Tagset
from med_jax.features.edits.scheme import EditScheme
from med_jax.features.letters.alphabet import Letters
from med_jax.features.letters.scheme import LetterScheme
from med_jax.features.scheme import Scheme

KIND = "med-jax"
# The scheme for each value of `Config.output_symbols`.
SCHEMES: dict[str, type[Scheme]] = {"edits": EditScheme, "letters": LetterScheme}
_EXAMPLES = "examples.json"


@dataclasses.dataclass(frozen=True)
class SavedModel:
    """Everything saved with a model except its weights: settings, vocabulary and training rows.

    Attributes:
        layout: the columns of the training table, which outputs follow where their input has none.
    """

    scheme: Scheme
    layout: Layout
    examples: Sequence[Example]

    @classmethod
    def of(cls, examples: Sequence[Example], layout: Layout, config: Config) -> Self:
        """What a model that is trained on these examples will store."""
        pairs, _ = with_reversed_pairs(examples, config.reversed_pairs)
        spelling, config = Spelling.of(pairs), config.sized_for(len(examples))
        shared = config, Tagset.of(pairs), spelling, Letters.of(pairs, spelling)
        return cls(SCHEMES[config.output_symbols].fit(pairs, *shared), layout, examples)

    @classmethod
    def read(cls, model_dir: Path) -> Self:
        stored = folder.read_description(model_dir, KIND)
        with folder.reading(path := model_dir / _EXAMPLES):
            rows = json.loads(path.read_bytes())
            if folder.fingerprint(rows) != stored.data:
                raise ValueError("these are not the examples that the model was trained on")
            examples = [Example(Query(*query), form) for query, form in rows]
        with folder.reading(model_dir / folder.DESCRIPTION):
            config, symbols = Config.from_stored(stored.settings), dict(stored.tables["symbols"])
            sources, targets = (
                tuple(map(tuple, symbols.pop(f"{s}_tags"))) for s in ("source", "target")
            )
            tagset = Tagset(sources, targets, symbols.pop("order_matters"))
            shared = config, tagset, Spelling(**symbols.pop("spelling")), Letters(**symbols)
            scheme = SCHEMES[config.output_symbols].from_json(stored.tables, *shared)
            return cls(scheme, tuple(stored.tables["layout"]), examples)

    @property
    def config(self) -> Config:
        return self.scheme.config

    @property
    def tagset(self) -> Tagset:
        return self.scheme.tagset

    @property
    def spelling(self) -> Spelling:
        return self.scheme.spelling

    def split_seen(self, examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
        """The examples whose query is not in the training data, and those whose query is."""
        trained = {self.tagset.identity(example.query) for example in self.examples}
        parts: tuple[list[Example], list[Example]] = [], []
        for example in examples:
            parts[self.tagset.identity(example.query) in trained].append(example)
        return parts

    def to_store(self) -> tuple[folder.Description, dict[str, object]]:
        """The content of `model.json`, and of the other files by name."""
        symbols = dataclasses.asdict(self.scheme.letters) | dataclasses.asdict(self.tagset)
        symbols["spelling"] = dataclasses.asdict(self.spelling)
        tables = {"symbols": symbols, **self.scheme.to_json(), "layout": self.layout}
        rows = [[[q.source, q.tag, q.source_tag], form] for q, form in self.examples]
        settings = dataclasses.asdict(self.config)
        return folder.Description(KIND, settings, folder.fingerprint(rows), tables), {
            _EXAMPLES: rows
        }
