"""The paper's coding: subtags and letters in one sequence, and the form letter by letter."""

from collections.abc import Sequence

import numpy as np

from med_jax.coding import Batch, Inputs, training_pairs
from med_jax.config import Config
from med_jax.core.batching import Selection
from med_jax.core.ragged import Ragged
from med_jax.examples import Example, Query
from med_jax.symbols import Symbols

# A form may outgrow its source by this much more than any training form did.
_SPARE_LETTERS = 10


class LetterCoding:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols

    def can_spell(self, word: str) -> bool:
        return self._symbols.can_spell(word)

    def encode(self, queries: Sequence[Query]) -> "_Encoded":
        return _Encoded(self._symbols, queries)


class _Encoded:
    def __init__(self, symbols: Symbols, queries: Sequence[Query]) -> None:
        encoded = list(map(symbols.encode_source, queries))
        self._symbols = symbols
        self._swaps = [swaps for _, swaps in encoded]
        self.sources = Ragged.of([ids for ids, _ in encoded])
        self.widths = self.sources.lengths
        self.spare = symbols.growth + _SPARE_LETTERS

    def inputs(self, indices: np.ndarray, width: int, member: int) -> Inputs:
        return Inputs(self.sources.padded(indices, width))

    def spell(self, indices: np.ndarray, outputs: np.ndarray, member: int) -> list[str]:
        swaps = map(self._swaps.__getitem__, indices.tolist())
        forms = zip(self._symbols.decode(outputs).tolist(), swaps, strict=True)
        return [form.translate(swap) if swap else form for form, swap in forms]

    def targets(self, indices: np.ndarray, forms: Sequence[str]) -> list[Ragged]:
        disguised = (
            form.translate({letter: stand_in for stand_in, letter in self._swaps[index].items()})
            for index, form in zip(indices.tolist(), forms, strict=True)
        )
        return [Ragged.of(list(map(self._symbols.encode_target, disguised)))]


class LetterTrainingSet:
    def __init__(self, config: Config, coding: LetterCoding, examples: Sequence[Example]) -> None:
        pairs, self.origins = training_pairs(examples, config.reversed_pairs)
        encoded = coding.encode([pair.query for pair in pairs])
        (targets,) = encoded.targets(np.arange(len(pairs)), [pair.form for pair in pairs])
        self.lengths = np.stack([encoded.widths, targets.lengths], axis=1)
        self.tables = Batch(Inputs(encoded.sources.packed), targets.packed)

    def widths(self, source: int, target: int) -> Batch:
        return Batch(Inputs(source), target)

    def choose(
        self, chosen: Selection, member: int, rng: np.random.Generator
    ) -> tuple[Batch, None]:
        return Batch(Inputs(chosen.slots), chosen.slots), None
