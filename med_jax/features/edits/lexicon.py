"""An index of the forms that a model knows, which finds the most helpful ones for a query.

These are the query's relatives: other forms of the same word, or of a similarly spelled word, whose
tags are close to the wanted tag. They show what no rule predicts, such as an irregular stem or a
noun's inflection class.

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

# The similarity of a paradigm that contains the query's own word. It beats any cosine.
OWN = 1.2
_LEAST_SIMILARITY = 0.4
_PARADIGMS_PER_WORD, _MOST_FORMS_PER_PARADIGM = 6, 2000
# The cost of an average change. Subtag costs are whole numbers, so their sums have no rounding.
_UNIT = 1000
_GAIN_PER_SIMILARITY = 2 * _UNIT
_LEAST_SUBTAG_COST = 0.05
_PAIRS_FOR_SUBTAG_COSTS = 5000
_QUERIES_PER_CHUNK = 512


class Relatives(NamedTuple):
    """Each query's relatives, as lexicon entries, and the similarity of their paradigms to it."""

    entries: np.ndarray  # [N, K], best first; -1 where there are fewer than K
    similarities: np.ndarray  # [N, K]


class Hiding(NamedTuple):
    """What to hide from each training query: its own row, and a random part of its paradigm."""

    rows: np.ndarray  # [N]: the query's index among the lexicon's examples
    shares: np.ndarray  # [N]: the probability of hiding each form of its paradigm
    rng: np.random.Generator


class Lexicon:
    """The distinct (word, tag, paradigm) entries among the sources and forms of some examples.

    Attributes:
        words: the code points of each entry.
        tags: the subtag ids of each entry.
    """

    def __init__(self, examples: Sequence[Example], tag_table: TagTable) -> None:
        self._tag_table = tag_table
        self._word_ids, self._tag_ids = Vocabulary[str](), Vocabulary[str]()
        words = (decompose(word) for query, form in examples for word in (query.source, form))
        tags = (tag for query, _ in examples for tag in (query.source_tag, query.tag))
        paradigms = np.repeat(link_paradigms(examples), 2)
        sides = np.stack([self._word_ids.extend(words), self._tag_ids.extend(tags), paradigms])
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

        # Lemmas are search keys and forms are relatives. In reinflection, every word is both.
        is_source = np.zeros(len(self._word), bool)
        is_source[self._entries_of_row[:, 0]] = True
        reinflects = bool(examples[0].query.source_tag)
        self._keys = np.flatnonzero(is_source | reinflects)
        forms = np.flatnonzero(~is_source | reinflects)
        # A large paradigm keeps its last words, because those that a user adds come last.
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
        """Returns up to `count` relatives for each query: the candidates with the lowest cost."""
        shape = (len(queries), count)
        found = Relatives(np.full(shape, -1), np.zeros(shape, np.float32))
        for start in range(0, len(queries) if count else 0, _QUERIES_PER_CHUNK):
            part = slice(start, start + _QUERIES_PER_CHUNK)
            hidden = hiding and Hiding(hiding.rows[part], hiding.shares[part], hiding.rng)
            query, entry, similarity, cost = self._candidates(queries[part], hidden)
            order, rank = _ranked(query, cost, count)
            found.entries[start + query[order], rank] = entry[order]
            found.similarities[start + query[order], rank] = similarity[order]
        return found

    def _candidates(
        self, queries: Sequence[Query], hiding: Hiding | None
    ) -> tuple[np.ndarray, ...]:
        """Lists the forms in the paradigms that resemble each query.

        Returns parallel arrays: query index, entry, similarity and cost. The cost rises with the
        subtags that differ from the wanted tag, and falls with the similarity.
        """
        words = [decompose(q.source) for q in queries]
        word_ids = self._word_ids.encode(words)
        query, paradigm, similarity = self._similar_paradigms(words, word_ids, hiding)
        forms = self._forms_of_paradigm.take(paradigm)
        query, similarity = query[forms.owners], similarity[forms.owners]
        entry = self._forms[forms.values]

        source_tags = self._tag_ids.encode(q.source_tag for q in queries)
        excluded = (self._word[entry] == word_ids[query]) & (self._tag[entry] == source_tags[query])
        if hiding:
            own = self._paradigm[self._entries_of_row[hiding.rows, 0]][query]
            drawn = hiding.rng.random(len(entry)) < hiding.shares[query]
            excluded |= self._only_in(hiding.rows[query], entry)
            excluded |= drawn & (self._paradigm[entry] == own)
        query, entry, similarity = query[~excluded], entry[~excluded], similarity[~excluded]

        wanted = self._tag_table.indicators(self._tag_table.encode(q.tag for q in queries))
        # The cost of the subtags that differ, less a constant for each query.
        distances = ((1 - 2 * wanted) * self._subtag_costs) @ self._indicators.T
        cost = distances[query, self._tag[entry]] - _GAIN_PER_SIMILARITY * similarity
        return query, entry, similarity, cost

    def _similar_paradigms(
        self, words: Sequence[str], word_ids: np.ndarray, hiding: Hiding | None
    ) -> tuple[np.ndarray, ...]:
        """Finds the paradigms that are most similar to each word.

        Returns parallel arrays: query index, paradigm and similarity. A paradigm's similarity is
        that of its closest word.
        """
        query, place, similarity = self._similar.find(words, _LEAST_SIMILARITY)
        known = np.flatnonzero(word_ids >= 0)
        keys = self._keys_of_word.take(np.append(self._key_words[place], word_ids[known]))
        query = np.append(query, known)[keys.owners]
        similarity = np.append(similarity.clip(max=1), np.full(len(known), OWN))[keys.owners]
        entry = self._keys[keys.values]
        if hiding:
            similarity[self._only_in(hiding.rows[query], entry)] = 0
        paradigm = self._paradigm[entry]
        best, _ = _ranked(query * len(self._word) + paradigm, -similarity, 1)
        best = best[similarity[best] > 0]
        best = best[_ranked(query[best], -similarity[best], _PARADIGMS_PER_WORD)[0]]
        return query[best], paradigm[best], similarity[best]

    def _only_in(self, rows: np.ndarray, entries: np.ndarray) -> np.ndarray:
        """Returns whether each entry occurs in no example other than the corresponding row."""
        uses = (self._entries_of_row[rows] == entries[:, None]).sum(axis=1)
        return uses == self._counts[entries]

    def _fit_subtag_costs(self) -> np.ndarray:
        """Estimates how much a form changes when each subtag changes.

        It is a ridge regression of edit distance on the differing subtags, over random pairs of
        entries from the same paradigm.
        """
        rng = np.random.default_rng(0)
        members = Ragged.grouping(self._paradigm, 0)
        first = rng.integers(len(self._word), size=_PAIRS_FOR_SUBTAG_COSTS)
        paradigm = self._paradigm[first]
        second = members.values[members.starts[paradigm] + rng.integers(members.lengths[paradigm])]
        first, second = first[first != second], second[first != second]
        words = np.array(self._spellings, object)[self._word]
        changes = np.array(list(map(Levenshtein.distance, words[first], words[second])))
        differs = np.abs(self._indicators[self._tag[first]] - self._indicators[self._tag[second]])
        differs[:, 0] = 1  # the intercept, in the column of the padding
        ridge = differs.T @ differs + 10 * np.eye(differs.shape[1])
        slopes = np.linalg.solve(ridge, differs.T @ changes).clip(min=0)
        mean_change = changes.sum() / max(1, len(changes)) or 1
        return np.round(_UNIT * (slopes / mean_change + _LEAST_SUBTAG_COST)).astype(np.float32)


def _ranked(groups: np.ndarray, costs: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the indices of each group's `count` cheapest items, and their ranks in the group."""
    order = np.lexsort((costs, groups))
    rank = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[rank < count], rank[rank < count]
