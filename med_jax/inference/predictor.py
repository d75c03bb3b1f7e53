"""Answers queries: the ensemble's ranked forms, with probabilities and any overriding forms."""

import itertools
from collections.abc import Sequence

import numpy as np

from med_jax.config import Search
from med_jax.data.examples import Answer, Example, Query
from med_jax.data.validation import why_unanswerable
from med_jax.inference.calibration import Calibration
from med_jax.inference.ensemble import EnsembleDecoder
from med_jax.inference.familiarity import Familiarity
from med_jax.inference.overrides import Overrides
from med_jax.inference.ranking import Candidate, rank
from med_jax.saved_model import SavedModel


class Predictor:
    """A trained ensemble with the forms that it can draw on. It takes only well-formed queries.

    Args:
        poet: whether to correct answers with the edit trees of the training data.
        given: forms to draw on besides the training data.
    """

    def __init__(
        self,
        saved: SavedModel,
        decoder: EnsembleDecoder,
        calibration: Calibration,
        *,
        poet: bool = False,
        given: Sequence[Example] = (),
    ) -> None:
        self.saved, self.decoder, self.calibration, self.poet = saved, decoder, calibration, poet
        known = [*saved.examples, *given]
        self.featurizer, self.familiarity = saved.scheme.featurizer(known), Familiarity(saved)
        self.overrides = Overrides(saved, known, poet=poet)
        self._can_rescore = False

    def knowing(self, given: Sequence[Example]) -> "Predictor":
        return Predictor(self.saved, self.decoder, self.calibration, poet=self.poet, given=given)

    def answers(self, queries: Sequence[Query], search: Search) -> list[list[Answer]]:
        """Each query's answers, best first; none where `why_unanswered` has the reason."""
        # The network cannot change the first answer to a query whose form is known.
        is_open = [search.count > 1 or not self.overrides.attested(query) for query in queries]
        ranked = iter(self.candidates(list(itertools.compress(queries, is_open)), search))
        lists = []
        for query, is_asked in zip(queries, is_open, strict=True):
            answers = []
            if candidates := is_asked and next(ranked):
                chances = self.calibration.probabilities([score for _, score in candidates])
                weight = self.familiarity.weight(query)
                answers = [
                    Answer(c.form, weight * p) for c, p in zip(candidates, chances, strict=True)
                ]
            answers = self.overrides.apply(query, answers)[: search.count]
            lists.append(
                answers if search.with_probabilities else [Answer(a.form) for a in answers]
            )
        return lists

    def best_answers(self, queries: Sequence[Query]) -> list[Answer]:
        """One answer for each query, whose form may be empty."""
        size = (search := Search()).words_per_run
        runs = (queries[start : start + size] for start in range(0, len(queries), size))
        return [[*found, Answer("")][0] for run in runs for found in self.answers(run, search)]

    def candidates(self, queries: Sequence[Query], search: Search) -> list[list[Candidate]]:
        """What the network alone says, with its raw scores."""
        places = [place for place, query in enumerate(queries) if not self.why_unreadable(query)]
        found: list[list[Candidate]] = [[] for _ in queries]
        if places:
            encoded = self.featurizer.encode([queries[place] for place in places])
            ranked, spell = (
                rank(self.saved.config, self.decoder, encoded, search),
                self.saved.scheme.as_answer,
            )
            for place, candidates in zip(places, ranked, strict=True):
                found[place] = [
                    Candidate(form, c.score) for c in candidates if (form := spell(c.form))
                ]
        return found

    def why_unreadable(self, query: Query) -> str | None:
        """Why the network cannot take this query, if it cannot."""
        reason = why_unanswerable(query, self.saved.tagset)
        if not reason and not self.featurizer.can_spell(query.source):
            return "the word has more distinct letters than the model's alphabet"
        return reason

    def why_unanswered(self, query: Query) -> str:
        return self.why_unreadable(query) or "no member brought the word to an end"

    def prepare_to_rescore(self, query: Query) -> None:
        """Compiles with the first word what would otherwise hold up the first doubtful one."""
        if not self._can_rescore and self.saved.config.voting == "rescoring":
            self._can_rescore = True
            encoded = self.featurizer.encode([query])
            form, _ = self.decoder.hypotheses(encoded, self.saved.config.beam_size)[0][0][0]
            self.decoder.scores(encoded, np.zeros(1, int), [form])
