"""A trained ensemble, ready to inflect."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

from med_jax.config import Search
from med_jax.core.errors import UserError
from med_jax.core.io.paths import PathLike, local_path
from med_jax.core.runtime.member_axis import Tree
from med_jax.core.storage.checkpoints import load_weights
from med_jax.core.values import as_text, items_of
from med_jax.data.examples import Answer, Example
from med_jax.data.paradigms import Paradigms
from med_jax.data.shortfalls import Shortfalls
from med_jax.data.validation import refuse_other_kind
from med_jax.data.values import as_examples, as_query
from med_jax.evaluation import ModelEvaluation
from med_jax.inference.calibration import Calibration, Estimate
from med_jax.inference.completion import complete_tables
from med_jax.inference.ensemble import EnsembleDecoder
from med_jax.inference.predictor import Predictor
from med_jax.inference.scoring import score_members, score_model
from med_jax.network.model import initial_weights
from med_jax.saved_model import SavedModel

Queries = Iterable[str | Sequence[str]]


class Inflector:
    """Inflects words with a trained ensemble.

    >>> inflector = Inflector.load("runs/spanish")
    >>> inflector.inflect("cantar", "V;IND;PRS;1;PL")
    'cantamos'
    """

    def __init__(
        self,
        saved: SavedModel,
        weights: Tree,
        calibration: Calibration | None = None,
        *,
        poet: bool = False,
    ) -> None:
        self.saved, self.weights = saved, weights
        decoder = EnsembleDecoder(saved.scheme.network(), weights)
        self.predictor = Predictor(saved, decoder, calibration or Calibration(), poet=poet)

    def __reduce__(self) -> tuple[object, ...]:
        make = functools.partial(type(self), poet=self.predictor.poet)
        return make, (self.saved, self.weights, self.predictor.calibration)

    @classmethod
    def load(cls, model_dir: PathLike, *, poet: bool = False) -> Self:
        """With `poet`, answers are corrected by the edit trees of the training data."""
        folder = local_path(model_dir)
        return cls.restore(folder, SavedModel.read(folder), poet=poet)

    @classmethod
    def restore(cls, folder: Path, saved: SavedModel, *, poet: bool = False) -> Self:
        """As `load`, for a caller that has read the saved already."""
        initialize = functools.partial(initial_weights, saved.scheme.network())
        weights = load_weights(folder, initialize, saved.config)
        return cls(saved, weights, Calibration.read(folder), poet=poet)

    @property
    def estimate(self) -> Estimate | None:
        """The accuracy to expect on new words, if training could measure it."""
        return self.predictor.calibration.estimate

    def inflect(
        self, source: str, tag: str = "", source_tag: str = "", *, strict: bool = False
    ) -> str:
        """The form of `source` that `tag` names. A reinflection model also needs `source_tag`.

        Raises:
            UserError: if there is no answer or, with `strict`, if a subtag is unknown.
        """
        query = as_query((source, tag, source_tag))
        refuse_other_kind([query], self.saved.tagset)
        shortfalls = Shortfalls(self.saved.tagset, strict=strict)
        shortfalls.check_subtags([query], [1])
        if not (answers := self.predictor.answers([query], Search(with_probabilities=False))[0]):
            reason = self.predictor.why_unanswered(query)
            raise UserError(f"Cannot inflect {query.source[:50]!r}: {reason}.")
        shortfalls.warn()
        self.predictor.prepare_to_rescore(query)
        return answers[0].form

    def inflect_batch(
        self, queries: Queries, *, batch_size: int | None = None, strict: bool = False
    ) -> list[str]:
        """One form for each (source, tag) or (source, tag, source_tag); "" where there is none.

        With `strict`, here and in the other methods, an unknown subtag or a query without an answer
        raises `UserError`.
        """
        lists = self.nbest(queries, 1, batch_size=batch_size, probabilities=False, strict=strict)
        return [answers[0].form if answers else "" for answers in lists]

    def nbest(
        self,
        queries: Queries,
        count: int,
        *,
        beam_size: int | None = None,
        batch_size: int | None = None,
        probabilities: bool = True,
        strict: bool = False,
    ) -> list[list[Answer]]:
        """Up to `count` forms for each query, best first, each with its chance of being right.

        Without `probabilities` these are None, which saves time where members vote by majority.
        """
        search = Search(count, beam_size, batch_size, probabilities)
        return list(self._stream(queries, search, strict))

    def stream(self, queries: Queries, *, strict: bool = False) -> Iterator[Answer]:
        """An answer for each of any number of queries, in bounded memory. Its form may be ""."""
        return ([*answers, Answer("")][0] for answers in self._stream(queries, Search(), strict))

    def paradigm(
        self, lemma: str, pos: str | None = None, *, source_tag: str = "", strict: bool = False
    ) -> dict[str, Answer]:
        """The whole table of a word, by tag.

        Args:
            pos: the part of speech; by default, that of the most similar training words.
            source_tag: the word's own tag, which a reinflection model needs.
        """
        word = as_query((lemma, "", source_tag))
        queries = self._paradigms.cells(word.source, as_text(pos, "pos") or None, word.source_tag)
        answers = self.nbest(queries, 1, strict=strict)
        return {q.tag: found[0] for q, found in zip(queries, answers, strict=True) if found}

    def complete(
        self, cells: Iterable[tuple[str | Sequence[str], str]], *, strict: bool = False
    ) -> list[Answer]:
        """Fills in partly filled tables, drawing on each given form as far as it is plausible.

        Args:
            cells: (query, form), such as (("Haus", "N;DAT;PL"), ""). A given form is returned as
                it is, with no probability; a cell without an answer stays empty. Given forms that
                the model doubts are named in a warning.
        """
        rows = as_examples(cells)
        shortfalls = Shortfalls(self.saved.tagset, strict=strict)
        answers = complete_tables(self.predictor, rows, range(1, len(rows) + 1), shortfalls)
        shortfalls.warn()
        return answers

    def score(self, gold: Sequence[Example]) -> ModelEvaluation:
        """Scores the answers to `gold`'s queries, and their probabilities.

        Rows whose query is in the training data say nothing of new words. They are left out of the
        scores, and have their own in `seen`.
        """
        return score_model(self.predictor, as_examples(gold))

    def member_accuracies(self, gold: Sequence[Example]) -> list[float]:
        """The percentage of `gold` that each member gets right by its own search."""
        return score_members(self.predictor, as_examples(gold))

    @functools.cached_property
    def _paradigms(self) -> Paradigms:
        return Paradigms(self.saved.examples, self.saved.tagset, self.saved.spelling)

    def _stream(self, queries: Queries, search: Search, strict: bool) -> Iterator[list[Answer]]:
        remaining, first = map(as_query, items_of(queries, "queries")), 1
        shortfalls = Shortfalls(self.saved.tagset, strict=strict)
        inflect = functools.partial(self.predictor.answers, search=search)
        while run := list(itertools.islice(remaining, search.words_per_run)):
            if first == 1:
                refuse_other_kind(run, self.saved.tagset)
            numbers, first = range(first, first + len(run)), first + len(run)
            yield from shortfalls.answered(
                run, numbers, inflect, lambda n: self.predictor.why_unanswered(run[n])
            )
        shortfalls.warn()
