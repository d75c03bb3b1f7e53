"""The forms that a model knows, and which of them can tell it most about a new one.

A word's relatives are other forms of its own paradigm, or of one that looks like it, with tags near
the wanted one. They show what no rule predicts: a stem's other shape, a noun's class.

Axes: N queries, K relatives.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from med_jax.core.arrays.ragged import Ragged
from med_jax.core.arrays.vocabulary import Vocabulary
from med_jax.data.examples import Example, Query
from med_jax.data.linking import link_paradigms
from med_jax.data.spelling import decompose
from med_jax.features.edits.alphabet import code_points
from med_jax.features.edits.similarity import SimilarWords
from med_jax.features.edits.tag_table import TagTable

# The similarity of a paradigm that holds the very word; a cosine is at most 1.
OWN = 1.2
_LEAST_SIMILARITY = 0.4
_PARADIGMS_PER_WORD, _MOST_FORMS_PER_PARADIGM = 6, 2000
# Costs are whole numbers, which add up alike in any batch. This is the cost of an average change.
_UNIT = 1000
_GAIN_PER_SIMILARITY = 2 * _UNIT
_LEAST_SUBTAG_COST = 0.05
_PAIRS_FOR_SUBTAG_COSTS = 5000
_QUERIES_PER_CHUNK = 512


class Relatives(NamedTuple):
    entries: np.ndarray  # [N, K], best first; -1 in an empty place
    similarities: np.ndarray  # [N, K]


class Hiding(NamedTuple):
    """What a training example must not see: itself, and a random part of its paradigm."""

    rows: np.ndarray  # [N]: its place among the lexicon's examples
    shares: np.ndarray  # [N]: how much of its paradigm is hidden
    rng: np.random.Generator


class Lexicon:
    """The distinct (word, tag, paradigm) entries of both sides of some examples."""

    def __init__(self, examples: Sequence[Example], tag_table: TagTable) -> None:
        self._tag_table = tag_table
        self._word_ids, self._tag_ids = Vocabulary[str](), Vocabulary[str]()
        words = (decompose(word) for query, form in examples for word in (query.source, form))
        tags = (tag for query, _ in examples for tag in (query.source_tag, query.tag))
        sides = np.stack(
            [
                self._word_ids.extend(words),
                self._tag_ids.extend(tags),
                np.repeat(link_paradigms(examples), 2),
            ]
        )
        entries, of_side, self._counts = np.unique(
            sides.astype(int), axis=1, return_inverse=True, return_counts=True
        )
        self._word, self._tag, self._paradigm = entries
        self._entries_of_row = of_side.reshape(-1, 2)
        self._spellings = list(self._word_ids.ids)
        tag_bags = tag_table.encode(self._tag_ids.ids)
        self._indicators = tag_table.indicators(tag_bags)
        self.words = code_points(self._spellings).take(self._word)
        self.tags = tag_bags.take(self._tag)

        # Lemmas are compared with lemmas, and tell nothing as relatives.
        is_source = np.zeros(len(self._word), bool)
        is_source[self._entries_of_row[:, 0]] = True
        reinflects = bool(examples[0].query.source_tag)
        self._keys = np.flatnonzero(is_source | reinflects)
        forms = np.flatnonzero(~is_source | reinflects)
        # Later words come first, since those that a user adds are the last.
        latest, _ = _ranked(self._paradigm[forms], -forms, _MOST_FORMS_PER_PARADIGM)
        self._forms = forms[np.sort(latest)]
        self._keys_of_word = Ragged.grouping(self._word[self._keys], len(self._spellings))
        self._forms_of_paradigm = Ragged.grouping(self._paradigm[self._forms], len(examples))
        self._key_words = np.unique(self._word[self._keys])
        self._similar = SimilarWords([self._spellings[word] for word in self._key_words])
        self._subtag_costs = self._fit_subtag_costs()

    def relatives(
        self, queries: Sequence[Query], count: int, hiding: Hiding | None = None
    ) -> Relatives:
        shape = (len(queries), count)
        found = Relatives(np.full(shape, -1), np.zeros(shape, np.float32))
        for start in range(0, len(queries) if count else 0, _QUERIES_PER_CHUNK):
            part = slice(start, start + _QUERIES_PER_CHUNK)
            hidden = hiding and Hiding(hiding.rows[part], hiding.shares[part], hiding.rng)
            asker, entry, similarity, cost = self._candidates(queries[part], hidden)
            order, rank = _ranked(asker, cost, count)
            found.entries[start + asker[order], rank] = entry[order]
            found.similarities[start + asker[order], rank] = similarity[order]
        return found

    def _candidates(
        self, queries: Sequence[Query], hiding: Hiding | None
    ) -> tuple[np.ndarray, ...]:
        """The query, entry, similarity and cost of each form in a paradigm like a query's."""
        words = [decompose(query.source) for query in queries]
        word_ids = self._word_ids.encode(words)
        asker, paradigm, similarity = self._similar_paradigms(words, word_ids, hiding)
        forms = self._forms_of_paradigm.take(paradigm)
        asker, similarity = asker[forms.owners], similarity[forms.owners]
        entry = self._forms[forms.values]

        source_tags = self._tag_ids.encode(query.source_tag for query in queries)
        useless = (self._word[entry] == word_ids[asker]) & (self._tag[entry] == source_tags[asker])
        if hiding:
            own = self._paradigm[self._entries_of_row[hiding.rows, 0]][asker]
            unlucky = hiding.rng.random(len(entry)) < hiding.shares[asker]
            useless |= self._only_in(hiding.rows[asker], entry)
            useless |= unlucky & (self._paradigm[entry] == own)
        asker, entry, similarity = asker[~useless], entry[~useless], similarity[~useless]

        wanted = self._tag_table.indicators(self._tag_table.encode(q.tag for q in queries))
        # The cost of the subtags that differ, less a constant for each query.
        distances = ((1 - 2 * wanted) * self._subtag_costs) @ self._indicators.T
        cost = distances[asker, self._tag[entry]] - _GAIN_PER_SIMILARITY * similarity
        return asker, entry, similarity, cost

    def _similar_paradigms(
        self, words: Sequence[str], word_ids: np.ndarray, hiding: Hiding | None
    ) -> tuple[np.ndarray, ...]:
        """(query, paradigm, similarity), where a paradigm is as similar as its closest word."""
        asker, place, similarity = self._similar.find(words, _LEAST_SIMILARITY)
        known = np.flatnonzero(word_ids >= 0)
        keys = self._keys_of_word.take(np.append(self._key_words[place], word_ids[known]))
        asker = np.append(asker, known)[keys.owners]
        similarity = np.append(similarity.clip(max=1), np.full(len(known), OWN))[keys.owners]
        entry = self._keys[keys.values]
        if hiding:
            similarity[self._only_in(hiding.rows[asker], entry)] = 0
        paradigm = self._paradigm[entry]
        best, _ = _ranked(asker * len(self._word) + paradigm, -similarity, 1)
        best = best[similarity[best] > 0]
        best = best[_ranked(asker[best], -similarity[best], _PARADIGMS_PER_WORD)[0]]
        return asker[best], paradigm[best], similarity[best]

    def _only_in(self, rows: np.ndarray, entries: np.ndarray) -> np.ndarray:
        uses = (self._entries_of_row[rows] == entries[:, None]).sum(axis=1)
        return uses == self._counts[entries]

    def _fit_subtag_costs(self) -> np.ndarray:
        """How much a form changes with each subtag, by ridge regression within paradigms."""
        rng = np.random.default_rng(0)
        members = Ragged.grouping(self._paradigm, 0)
        first = rng.integers(len(self._word), size=_PAIRS_FOR_SUBTAG_COSTS)
        paradigm = self._paradigm[first]
        second = members.values[members.starts[paradigm] + rng.integers(members.lengths[paradigm])]
        first, second = first[first != second], second[first != second]
        pairs = zip(self._word[first].tolist(), self._word[second].tolist(), strict=True)
        changes = np.array(
            [Levenshtein.distance(*map(self._spellings.__getitem__, p)) for p in pairs]
        )
        differs = np.abs(self._indicators[self._tag[first]] - self._indicators[self._tag[second]])
        differs[:, 0] = 1  # the intercept, in the column of the padding
        ridge = differs.T @ differs + 10 * np.eye(differs.shape[1])
        slopes = np.linalg.solve(ridge, differs.T @ changes).clip(min=0)
        mean_change = changes.sum() / max(1, len(changes)) or 1
        return np.round(_UNIT * (slopes / mean_change + _LEAST_SUBTAG_COST)).astype(np.float32)


def _ranked(groups: np.ndarray, costs: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The places of each group's `count` cheapest items, and their ranks in the group."""
    order = np.lexsort((costs, groups))
    rank = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[rank < count], rank[rank < count]
