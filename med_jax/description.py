"""A MED model but for its weights. Reading it does not import JAX."""

import dataclasses
import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from med_jax.coding import training_pairs
from med_jax.config import Config
from med_jax.core import folder
from med_jax.core.pickling import PicklesFieldsOnly
from med_jax.edits.alphabet import Alphabet, decompose
from med_jax.edits.tag_table import TagTable
from med_jax.examples import Example, Query
from med_jax.letter_coding import LetterCoding
from med_jax.symbols import Symbols
from med_jax.tables.layouts import Layout

if TYPE_CHECKING:
    from med_jax.edits.coding import EditCoding

KIND = "med-jax"
_EXAMPLES = "examples.json"


@dataclasses.dataclass(frozen=True)
class Description(PicklesFieldsOnly):
    """`alphabet` is None where the network writes letters."""

    config: Config
    symbols: Symbols
    alphabet: Alphabet | None
    layout: Layout
    examples: Sequence[Example]

    @classmethod
    def of(cls, examples: Sequence[Example], layout: Layout, config: Config) -> Self:
        pairs, _ = training_pairs(examples, config.reversed_pairs)
        alphabet = None
        if config.output_symbols == "edits":
            sources = [decompose(pair.query.source) for pair in pairs]
            alphabet = Alphabet.from_pairs(sources, [decompose(pair.form) for pair in pairs])
        symbols = Symbols.from_examples(pairs)
        return cls(config.sized_for(len(examples)), symbols, alphabet, layout, examples)

    @classmethod
    def read(cls, model_dir: Path) -> Self:
        stored = folder.read_description(model_dir, KIND)
        with folder.reading(path := model_dir / _EXAMPLES):
            rows = json.loads(path.read_bytes())
            if folder.fingerprint(rows) != stored.data:
                raise ValueError("these are not the examples that the model was trained on")
            examples = [Example(Query(*query), form) for query, form in rows]
        with folder.reading(model_dir / folder.DESCRIPTION):
            alphabet = stored.tables["alphabet"]
            return cls(
                Config.from_stored(stored.settings),
                Symbols.from_json(stored.tables["symbols"]),
                alphabet and Alphabet.from_json(alphabet),
                tuple(stored.tables["layout"]),
                examples,
            )

    @functools.cached_property
    def tag_table(self) -> TagTable:
        return TagTable(self.symbols)

    def split_seen(self, examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
        """The examples whose query is not in the training data, and those whose query is."""
        identity = self.symbols.tagset.identity
        trained = {identity(example.query) for example in self.examples}
        parts: tuple[list[Example], list[Example]] = [], []
        for example in examples:
            parts[identity(example.query) in trained].append(example)
        return parts

    def coding(self, known: Sequence[Example]) -> "EditCoding | LetterCoding":
        """`known` are the forms that edits draw on."""
        if not self.alphabet:
            return LetterCoding(self.symbols)
        # It brings in SciPy, which the paper's network and `--help` should not wait for.
        from med_jax.edits.coding import EditCoding

        return EditCoding(self.config, self.alphabet, self.tag_table, known)

    def to_store(self) -> tuple[folder.Description, dict[str, object]]:
        """The content of `model.json`, and of the other files by name."""
        tables = {
            "symbols": dataclasses.asdict(self.symbols),
            "alphabet": self.alphabet and dataclasses.asdict(self.alphabet),
            "layout": self.layout,
        }
        settings, data = dataclasses.asdict(self.config), folder.fingerprint(self.examples)
        return folder.Description(KIND, settings, data, tables), {_EXAMPLES: self.examples}
