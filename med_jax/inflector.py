"""A trained ensemble, ready to inflect."""

import copy
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from med_jax import paradigms, ranking
from med_jax.analogy import Analogies
from med_jax.calibration import Calibration, Estimate
from med_jax.config import Search
from med_jax.core.checkpoints import load_weights
from med_jax.core.ensemble import Tree
from med_jax.core.errors import UserError
from med_jax.core.files import PathLike
from med_jax.decoding import EnsembleDecoder
from med_jax.description import Description
from med_jax.evaluation import Evaluation, are_right, score
from med_jax.examples import Answer, Example, Query, as_queries
from med_jax.model import build_model, initial_weights
from med_jax.ranking import Candidate
from med_jax.revision import Reviser
from med_jax.screening import UnknownSubtags, find_obstacle, refuse_other_kind


class Inflector:
    """Inflects words with a trained ensemble.

    >>> inflector = Inflector.load("runs/spanish")
    >>> inflector.inflect("cantar", "V;IND;PRS;1;PL")
    'cantamos'
    """

    def __init__(
        self,
        description: Description,
        weights: Tree,
        calibration: Calibration | None = None,
        *,
        poet: bool = False,
    ) -> None:
        self.description, self.weights = description, weights
        self._calibration, self._poet = calibration or Calibration(), poet
        self._decoder = EnsembleDecoder(build_model(description), weights)
        self._can_rescore = False
        self._know(description.examples)

    @classmethod
    def load(cls, model_dir: PathLike, *, poet: bool = False) -> Self:
        """With `poet`, answers are corrected by the edit trees of the training data."""
        return cls.restore(Path(model_dir), Description.read(Path(model_dir)), poet=poet)

    @classmethod
    def restore(cls, folder: Path, description: Description, *, poet: bool = False) -> Self:
        """As `load`, for a caller that has read the description already."""
        initialize = functools.partial(initial_weights, build_model(description))
        weights = load_weights(folder, initialize, description.config)
        return cls(description, weights, Calibration.read(folder), poet=poet)

    @property
    def estimate(self) -> Estimate | None:
        """The accuracy to expect on new words, if training could measure it."""
        return self._calibration.estimate

    def inflect(self, source: str, tag: str = "", source_tag: str = "") -> str:
        """The form of `source` that `tag` names. A reinflection model also needs `source_tag`.

        Raises:
            UserError: if there is no answer.
        """
        query = Query(source, tag, source_tag)
        if form := self.inflect_batch([query])[0]:
            self._prepare_to_rescore(query)
            return form
        raise UserError(f"Cannot inflect {source[:50]!r}: {self.explain_silence(query)}.")

    def inflect_batch(
        self, queries: Iterable[str | tuple[str, ...]], *, batch_size: int | None = None
    ) -> list[str]:
        """One form for each (source, tag) or (source, tag, source_tag); "" where there is none."""
        lists = self.nbest(queries, 1, batch_size=batch_size, probabilities=False)
        return [answers[0].form if answers else "" for answers in lists]

    def nbest(
        self,
        queries: Iterable[str | tuple[str, ...]],
        count: int,
        *,
        beam_size: int | None = None,
        batch_size: int | None = None,
        probabilities: bool = True,
    ) -> list[list[Answer]]:
        """Up to `count` forms for each query, best first, each with its chance of being right.

        Without `probabilities` these are None, which saves time where members vote by majority.
        """
        return list(self._stream(queries, Search(count, beam_size, batch_size, probabilities)))

    def stream(self, queries: Iterable[str | tuple[str, ...]]) -> Iterator[Answer]:
        """An answer for each of any number of queries, in bounded memory. Its form may be ""."""
        return (
            answers[0] if answers else Answer("") for answers in self._stream(queries, Search())
        )

    def paradigm(
        self, lemma: str, pos: str | None = None, *, source_tag: str = ""
    ) -> dict[str, Answer]:
        """The whole table of a word, by tag.

        Args:
            pos: the part of speech; by default, that of the most similar training words.
            source_tag: the word's own tag, which a reinflection model needs.
        """
        queries = self.tables.cells(lemma, pos, source_tag)
        answers = self.nbest(queries, 1)
        return {q.tag: found[0] for q, found in zip(queries, answers, strict=True) if found}

    def complete(self, cells: Iterable[tuple[str | tuple[str, ...], str]]) -> list[Answer]:
        """Fills in partly filled tables, drawing on all the forms that are given.

        Args:
            cells: (query, form), such as (("Haus", "N;DAT;PL"), ""). A given form is returned as
                it is, with no probability; a cell without an answer stays empty.
        """
        cells = list(cells)
        rows = list(map(Example, as_queries(query for query, _ in cells), (f for _, f in cells)))
        given = [row for row in rows if row.form and not self._obstacle(row.query, row.form)]
        informed = self
        if given:
            informed = copy.copy(self)
            informed._know([*self.description.examples, *given])
        found = iter(informed.nbest([row.query for row in rows if not row.form], 1))
        analogies = Analogies(self.description.examples, self.description.symbols, given)

        def fill(query: Query, answers: list[Answer]) -> Answer:
            if not answers or informed._reviser.attested(query):
                return [*answers, Answer("")][0]
            return analogies.revise(query, answers[0])

        return [Answer(form) if form else fill(query, next(found)) for query, form in rows]

    def score(self, gold: Sequence[Example]) -> Evaluation:
        """Scores the answers to `gold`'s queries, and their probabilities."""
        queries = [example.query for example in gold]
        return score(gold, dict(zip(queries, self.answers(queries, Search()), strict=True)))

    def member_accuracies(self, gold: Sequence[Example]) -> list[float]:
        """The percentage of `gold` that each member gets right by its own search."""
        usable = [example for example in gold if not self._obstacle(example.query)]
        if not usable:
            return [0.0] * self._decoder.size
        encoded = self.coding.encode([example.query for example in usable])
        ballots = self._decoder.ballots(encoded, self.description.config.beam_size)
        return [
            100 * sum(are_right(usable, [form for (form, _), *_ in of_member])) / len(gold)
            for of_member in zip(*ballots, strict=True)
        ]

    def explain_silence(self, query: Query) -> str:
        """Why a query that got no answer got none."""
        return self._obstacle(query) or "no member brought the word to an end"

    def answers(self, queries: Sequence[Query], search: Search) -> list[list[Answer]]:
        """As `nbest`, for a caller that screens the queries itself."""
        lists = []
        for query, candidates in zip(queries, self.candidates(queries, search), strict=True):
            answers = []
            if candidates:
                chances = self._calibration.probabilities([score for _, score in candidates])
                answers = list(map(Answer, (form for form, _ in candidates), chances))
                answers = self._reviser.revise(query, answers)[: search.count]
            lists.append(answers if search.rated else [Answer(form) for form, _ in answers])
        return lists

    def candidates(
        self, queries: Sequence[Query], search: Search | None = None
    ) -> list[list[Candidate]]:
        """What the network alone says, with its raw scores."""
        places = [place for place, query in enumerate(queries) if not self._obstacle(query)]
        found: list[list[Candidate]] = [[] for _ in queries]
        if not places:
            return found
        encoded = self.coding.encode([queries[place] for place in places])
        ranked = ranking.rank(self.description.config, self._decoder, encoded, search or Search())
        respell = self.description.symbols.spelling.respell
        for place, candidates in zip(places, ranked, strict=True):
            if self.description.alphabet:
                candidates = [Candidate(respell(form), score) for form, score in candidates]
            found[place] = [candidate for candidate in candidates if candidate.form]
        return found

    @functools.cached_property
    def tables(self) -> paradigms.Tables:
        return paradigms.Tables(self.description.examples, self.description.symbols)

    def _prepare_to_rescore(self, query: Query) -> None:
        """Compiles with the first word what would otherwise hold up the first doubtful one."""
        if not self._can_rescore and self.description.config.voting == "rescoring":
            self._can_rescore = True
            encoded = self.coding.encode([query])
            form, _ = self._decoder.ballots(encoded, self.description.config.beam_size)[0][0][0]
            self._decoder.scores(encoded, np.zeros(1, int), [form])

    def _know(self, examples: Sequence[Example]) -> None:
        self.coding = self.description.coding(examples)
        self._reviser = Reviser(self.description, examples, poet=self._poet)

    def _stream(
        self, queries: Iterable[str | tuple[str, ...]], search: Search
    ) -> Iterator[list[Answer]]:
        remaining, unknown = iter(queries), UnknownSubtags(self.description.symbols)
        runs = iter(lambda: as_queries(itertools.islice(remaining, search.words_per_run)), [])
        for number, run in enumerate(runs):
            if not number:
                refuse_other_kind(run, self.description.symbols)
            unknown.count(run)
            yield from self.answers(run, search)
        unknown.warn()

    def _obstacle(self, query: Query, form: str = "") -> str | None:
        if obstacle := find_obstacle(query, self.description.symbols, form):
            return obstacle
        if not self.coding.can_spell(query.source):
            return "the word has more distinct letters than the model's alphabet"
        return None
