"""Queries, with their relatives, as the arrays that a network of edits reads."""

import functools
from collections.abc import Sequence

import numpy as np

from med_jax.coding import Hints, Inputs
from med_jax.config import Config
from med_jax.core.ragged import Ragged
from med_jax.edits.alphabet import Alphabet, code_points, decompose
from med_jax.edits.lexicon import Lexicon, Relatives
from med_jax.edits.tag_table import TagTable
from med_jax.examples import Example, Query
from med_jax.symbols import START

# A script may write this many more letters than any did in training.
_SPARE_LETTERS = 10


class EditCoding:
    """`examples` are the forms to draw on: the training data, and any that a user adds."""

    def __init__(
        self, config: Config, alphabet: Alphabet, tag_table: TagTable, examples: Sequence[Example]
    ) -> None:
        self.config, self.alphabet, self.tag_table = config, alphabet, tag_table
        self.examples = examples
        self.directions = 2 if config.both_directions else 1

    @functools.cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.examples, self.tag_table)

    def can_spell(self, word: str) -> bool:
        return True

    def encode(self, queries: Sequence[Query]) -> "EncodedEdits":
        return EncodedEdits(self, queries, self.lexicon.relatives(queries, self.config.relatives))


class EncodedEdits:
    """`relatives` may have several rows for each query: all queries' first, then their second…"""

    def __init__(self, coding: EditCoding, queries: Sequence[Query], relatives: Relatives) -> None:
        self._coding, self._similarities = coding, relatives.similarities
        alphabet, tag_table = coding.alphabet, coding.tag_table
        self.points = code_points([decompose(query.source) for query in queries])
        self._points = self.points, self.points.mirrored()
        self._sources = tuple(map(alphabet.ids, self._points))
        self.sources = self._sources[0]
        self.spare = alphabet.most_written + _SPARE_LETTERS
        self._tags = tag_table.encode(query.tag for query in queries)
        self._source_tags = tag_table.encode(query.source_tag for query in queries)

        # Each distinct pair of a query and a relative is aligned once.
        row, rank = np.nonzero(relatives.entries >= 0)
        pairs = relatives.entries[row, rank] * len(queries) + row % len(queries)
        distinct, script_of_pair = np.unique(pairs, return_inverse=True)
        entry, asker = np.divmod(distinct, max(1, len(queries)))
        sources = self.points.take(asker)
        self._hints = alphabet.scripts(sources, coding.lexicon.words.take(entry))[:2]
        self._hint_tags = coding.lexicon.tags.take(entry)
        # A relative further from the source than any training form is no relative.
        near = self._hints[0].lengths <= sources.lengths + alphabet.most_written
        self._script_of = np.full(relatives.entries.shape, -1)
        self._script_of[row, rank] = np.where(near[script_of_pair], script_of_pair, -1)
        self.widths = self.points.lengths.copy()
        np.maximum.at(self.widths, asker[near], self._hints[0].lengths[near])

    def inputs(self, indices: np.ndarray, width: int, member: int) -> Inputs:
        return self.inputs_with(indices, width, member, indices, width)

    def inputs_with(
        self, indices: np.ndarray, width: int, member: int, hint_rows: np.ndarray, hint_width: int
    ) -> Inputs:
        """As `inputs`, with these rows of the relatives, their scripts cut at `hint_width`."""
        direction = member % self._coding.directions
        hints = None
        if self._coding.config.relatives:
            scripts = np.where(indices[:, None] < 0, -1, self._script_of[hint_rows])
            hints = Hints(
                self._hints[direction].padded(scripts, hint_width),
                self._hint_tags.padded(scripts, self._width_of(self._hint_tags)),
                self._similarities[hint_rows],
            )
        return Inputs(
            self._sources[direction].padded(indices, width),
            self._tags.padded(indices, self._width_of(self._tags)),
            self._source_tags.padded(indices, self._source_tag_width),
            hints,
        )

    def spell(self, indices: np.ndarray, outputs: np.ndarray, member: int) -> list[str]:
        direction = member % self._coding.directions
        sources = self._points[direction].padded(indices, self.points.lengths[indices].max())
        forms = self._coding.alphabet.apply(outputs, sources).tolist()
        return [form[::-1] for form in forms] if direction else forms

    def targets(self, indices: np.ndarray, forms: Sequence[str]) -> list[Ragged]:
        scripts = self._coding.alphabet.scripts(self.points.take(indices), code_points(forms))
        return [script.after(START) for script in scripts[: self._coding.directions]]

    def _width_of(self, tags: Ragged) -> int:
        return max(self._coding.tag_table.width, tags.longest)

    @property
    def _source_tag_width(self) -> int:
        return self._width_of(self._source_tags) if self._coding.examples[0].query.source_tag else 0
