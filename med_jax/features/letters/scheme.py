"""The paper's scheme: the input is one sequence of subtags and letters; the output is letters.

    <w> IN=pos=ADJ IN=case=GEN OUT=pos=ADJ OUT=case=ACC i s o l i e r t e r </w>

A letter has the same id on both sides, so with identity initialisation the network starts out close
to copying its input.
"""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.random import Generator

from med_jax.core.arrays.batching import PAD, Selection
from med_jax.core.arrays.ragged import Ragged
from med_jax.core.arrays.vocabulary import Vocabulary
from med_jax.data.examples import Example, Query, with_reversed_pairs
from med_jax.data.spelling import visible
from med_jax.features.scheme import END_LABEL, START_LABEL, AttentionLabels, Scheme
from med_jax.network.inputs import END, START, Batch, Inputs, Sizes

if TYPE_CHECKING:
    from med_jax.network.model import Med

_SOURCE_PREFIX, _TARGET_PREFIX = "IN=", "OUT="
# An output may exceed its source's length by this much more than any training form did.
_SPARE_LETTERS = 10


class LetterScheme(Scheme):
    """The scheme in which the network outputs letters. It also serves as its `Featurizer`."""

    attention_note = "Each row is a letter of the answer."

    @functools.cached_property
    def subtags(self) -> Vocabulary[str]:
        names = [_TARGET_PREFIX + subtag for subtag in sorted(self.tagset.target_subtags)]
        names += [_SOURCE_PREFIX + subtag for subtag in sorted(self.tagset.source_subtags)]
        return Vocabulary(names, self.letters.vocabulary.next_id)

    def network(self) -> "Med":
        from med_jax.network import letter_decoder, model

        sizes = Sizes(self.subtags.next_id, self.letters.vocabulary.next_id)
        return model.Med(self.config, sizes, letter_decoder.LetterDecoder)

    def featurizer(self, known: Sequence[Example]) -> Self:
        return self

    def training_set(self, examples: Sequence[Example]) -> "_TrainingSet":
        return _TrainingSet(self, examples)

    def can_spell(self, word: str) -> bool:
        """Returns whether there are enough known letters to substitute for the unseen ones."""
        return len(set(self.spelling.respell(word))) <= len(self.letters.letters)

    def encode(self, queries: Sequence[Query]) -> "_Encoded":
        return _Encoded(self, queries)

    def encode_source(self, query: Query) -> tuple[list[int], dict[int, int]]:
        """Returns the query's input ids, and the table from `Letters.replace_unseen`.

        Unknown subtags are left out.
        """
        word, swaps = self.letters.replace_unseen(self.spelling.respell(query.source))
        return [START, *self._tag_ids(query.tags), *self.letters.encode(word), END], swaps

    def attention_labels(self, example: Example, row: Batch) -> AttentionLabels:
        names = {id_: name for name, id_ in self.subtags.ids.items()}
        subtags = [names[id_] for id_ in row.inputs.source.tolist() if id_ in names]
        letters = map(visible, self.spelling.respell(example.query.source))
        read = [START_LABEL, *subtags, *letters, END_LABEL]
        written = [*map(visible, example.form), END_LABEL]
        return AttentionLabels(written, read, row.inputs.source != PAD)

    @functools.cached_property
    def _tag_ids(self) -> Callable[[tuple[str, str]], tuple[int, ...]]:
        """A cached function from a query's two tags to the ids of their known subtags."""

        @functools.lru_cache(maxsize=2**16)
        def tag_ids(tags: tuple[str, str]) -> tuple[int, ...]:
            target, source = map(self.tagset.arrange, tags)
            names = [*(_SOURCE_PREFIX + n for n in source), *(_TARGET_PREFIX + n for n in target)]
            return tuple(filter(None, map(self.subtags.ids.get, names)))

        return tag_ids


class _Encoded:
    """The `Encoded` queries of the letter scheme. All members read from left to right."""

    def __init__(self, scheme: LetterScheme, queries: Sequence[Query]) -> None:
        encoded = list(map(scheme.encode_source, queries))
        self._letters = scheme.letters
        self._swaps = [swaps for _, swaps in encoded]
        self.sources = Ragged.of([ids for ids, _ in encoded])
        self.widths = self.sources.lengths
        self.spare = scheme.letters.growth + _SPARE_LETTERS

    def inputs(self, indices: np.ndarray, width: int, member: int) -> Inputs:
        return Inputs(self.sources.padded(indices, width))

    def spell(self, indices: np.ndarray, outputs: np.ndarray, member: int) -> list[str]:
        swaps = map(self._swaps.__getitem__, indices.tolist())
        forms = zip(self._letters.decode(outputs).tolist(), swaps, strict=True)
        return [form.translate(swap) if swap else form for form, swap in forms]

    def targets(self, indices: np.ndarray, forms: Sequence[str]) -> list[Ragged]:
        substituted = (
            form.translate({letter: stand_in for stand_in, letter in self._swaps[index].items()})
            for index, form in zip(indices.tolist(), forms, strict=True)
        )
        return [Ragged.of([[START, *self._letters.encode(form), END] for form in substituted])]


class _TrainingSet:
    """The `TrainingSet` of the letter scheme, which has no data augmentation."""

    least_epoch = 1

    def __init__(self, scheme: LetterScheme, examples: Sequence[Example]) -> None:
        pairs, self.origins = with_reversed_pairs(examples, scheme.config.reversed_pairs)
        encoded = scheme.encode([pair.query for pair in pairs])
        (targets,) = encoded.targets(np.arange(len(pairs)), [pair.form for pair in pairs])
        self.lengths = np.stack([encoded.widths, targets.lengths], axis=1)
        self.tables = Batch(Inputs(encoded.sources.packed), targets.packed)

    def widths(self, source: int, target: int) -> Batch:
        return Batch(Inputs(source), target)

    def choose(self, chosen: Selection, member: int, rng: Generator) -> tuple[Batch, None]:
        return Batch(Inputs(chosen.slots), chosen.slots), None
