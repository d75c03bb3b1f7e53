"""A trained ensemble, ready to inflect."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from med_jax import paradigms, ranking
from med_jax.calibration import Calibration, Estimate
from med_jax.completion import complete_tables
from med_jax.config import Search
from med_jax.core import devices
from med_jax.core.checkpoints import load_weights
from med_jax.core.ensemble import Tree
from med_jax.core.errors import UserError
from med_jax.core.paths import PathLike, local_path
from med_jax.core.values import as_text, items_of
from med_jax.decoding import EnsembleDecoder
from med_jax.description import Description
from med_jax.evaluation import Evaluation, ModelEvaluation, are_right, score
from med_jax.examples import Answer, Example, Query, as_examples, as_query
from med_jax.familiarity import Familiarity
from med_jax.model import build_model, initial_weights
from med_jax.ranking import Candidate
from med_jax.revision import Reviser
from med_jax.screening import Shortfalls, find_obstacle, refuse_other_kind

Queries = Iterable[str | Sequence[str]]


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
        self.familiarity = Familiarity(description.symbols, description.examples)
        self._can_rescore = False
        self._know(description.examples)

    def __reduce__(self) -> tuple[object, ...]:
        make = functools.partial(type(self), poet=self._poet)
        return make, (self.description, self.weights, self._calibration)

    @classmethod
    def load(cls, model_dir: PathLike, *, poet: bool = False) -> Self:
        """With `poet`, answers are corrected by the edit trees of the training data."""
        folder = local_path(model_dir)
        return cls.restore(folder, Description.read(folder), poet=poet)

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

    def inflect(
        self, source: str, tag: str = "", source_tag: str = "", *, strict: bool = False
    ) -> str:
        """The form of `source` that `tag` names. A reinflection model also needs `source_tag`.

        Raises:
            UserError: if there is no answer or, with `strict`, if a subtag is unknown.
        """
        query = as_query((source, tag, source_tag))
        refuse_other_kind([query], self.description.symbols)
        shortfalls = Shortfalls(self.description.symbols, strict=strict)
        shortfalls.check_subtags([query], [1])
        (answers,) = self.answers([query], Search(rated=False))
        if not answers:
            raise UserError(f"Cannot inflect {query.source[:50]!r}: {self.explain_silence(query)}.")
        shortfalls.warn()
        self._prepare_to_rescore(query)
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
        lemma, _, source_tag = as_query((lemma, "", source_tag))
        queries = self.tables.cells(lemma, as_text(pos, "pos") or None, source_tag)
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
        shortfalls = Shortfalls(self.description.symbols, strict=strict)
        answers = complete_tables(self, rows, range(1, len(rows) + 1), shortfalls)
        shortfalls.warn()
        return answers

    def score(self, gold: Sequence[Example]) -> ModelEvaluation:
        """Scores the answers to `gold`'s queries, and their probabilities.

        Rows whose query is in the training data say nothing of new words. They are left out of the
        scores, and have their own in `seen`.
        """

        def scores_of(examples: Sequence[Example]) -> Evaluation:
            queries = [example.query for example in examples]
            return score(examples, dict(zip(queries, self.answers(queries, Search()), strict=True)))

        new, seen = self.description.split_seen(as_examples(gold))
        return ModelEvaluation(**vars(scores_of(new)), seen=scores_of(seen) if seen else None)

    def member_accuracies(self, gold: Sequence[Example]) -> list[float]:
        """The percentage of `gold` that each member gets right by its own search."""
        gold = as_examples(gold)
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
        # The network cannot change the first answer to a query whose form is known.
        is_open = [search.count > 1 or not self.attested(query) for query in queries]
        ranked = iter(self.candidates(list(itertools.compress(queries, is_open)), search))
        lists = []
        for query, is_asked in zip(queries, is_open, strict=True):
            answers = []
            if candidates := is_asked and next(ranked):
                chances = self._calibration.probabilities([score for _, score in candidates])
                weight = self.familiarity.weight(query)
                answers = [
                    Answer(c.form, weight * p) for c, p in zip(candidates, chances, strict=True)
                ]
            answers = self._reviser.revise(query, answers)[: search.count]
            lists.append(answers if search.rated else [Answer(form) for form, _ in answers])
        return lists

    def attested(self, query: Query) -> list[Answer]:
        """The forms that the model has been given for this very query."""
        return self._reviser.attested(query)

    def knowing(self, examples: Sequence[Example]) -> Self:
        """This ensemble, with more forms to draw on than its training data."""
        # copy.copy would go through __reduce__, and put the weights on the devices again.
        informed = object.__new__(type(self))
        vars(informed).update(vars(self))
        informed._know([*self.description.examples, *examples])
        return informed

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

    @property
    def _decoder(self) -> EnsembleDecoder:
        devices.claim_process()
        return self._loaded_decoder

    @functools.cached_property
    def _loaded_decoder(self) -> EnsembleDecoder:
        """Made on first use: an error while a pool's worker unpickles would hang the pool."""
        return EnsembleDecoder(build_model(self.description), self.weights)

    def _stream(self, queries: Queries, search: Search, strict: bool) -> Iterator[list[Answer]]:
        remaining, first = map(as_query, items_of(queries, "queries")), 1
        shortfalls = Shortfalls(self.description.symbols, strict=strict)
        while run := list(itertools.islice(remaining, search.words_per_run)):
            if first == 1:
                refuse_other_kind(run, self.description.symbols)
            numbers, first = range(first, first + len(run)), first + len(run)
            shortfalls.check_subtags(run, numbers)
            for query, number, answers in zip(run, numbers, self.answers(run, search), strict=True):
                if not answers:
                    shortfalls.add_unanswered(number, self.explain_silence(query))
                yield answers
        shortfalls.warn()

    def _obstacle(self, query: Query) -> str | None:
        if obstacle := find_obstacle(query, self.description.symbols):
            return obstacle
        if not self.coding.can_spell(query.source):
            return "the word has more distinct letters than the model's alphabet"
        return None
