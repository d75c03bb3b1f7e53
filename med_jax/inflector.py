"""A trained ensemble, ready to inflect."""

import collections
import copy
import functools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from tqdm import tqdm

from med_jax import paradigms, ranking
from med_jax.analogy import Analogies
from med_jax.calibration import Calibration, Estimate
from med_jax.core.checkpoints import load_weights
from med_jax.core.ensemble import Tree
from med_jax.core.errors import UserError
from med_jax.core.files import PathLike
from med_jax.decoding import EnsembleDecoder
from med_jax.description import Description
from med_jax.edits.alphabet import decompose
from med_jax.evaluation import Evaluation, score
from med_jax.examples import Answer, Example, Query, as_queries
from med_jax.model import build_model, initial_weights
from med_jax.ranking import Candidate, Search
from med_jax.screening import find_obstacle, screen
from med_jax.tree_model import TreeModel

# Words are sorted by length within runs of this many, which bounds the memory in use.
_WORDS_PER_RUN = 20_000


class Inflector:
    """Inflects words with a trained ensemble.

    >>> inflector = Inflector.load("runs/demo/spanish")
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
        self._calibration = calibration or Calibration()
        self._decoder = EnsembleDecoder(build_model(description), weights)
        examples, symbols = description.examples, description.symbols
        self._trees = TreeModel.from_examples(examples, symbols) if poet else None
        self._know(examples)

    @classmethod
    def load(cls, model_dir: PathLike, *, poet: bool = False) -> Self:
        """With `poet`, answers are corrected by the edit trees of the training data."""
        folder = Path(model_dir)
        description = Description.read(folder)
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
        show_progress: bool = False,
    ) -> list[list[Answer]]:
        """Up to `count` forms for each query, best first, each with its chance of being right.

        Without `probabilities` these are None, which saves time where members vote by majority.
        """
        if min(count, 1 if beam_size is None else beam_size, batch_size or 1) < 1:
            raise UserError("count, beam_size and batch_size must be at least 1.")
        asked = as_queries(queries)
        screen(asked, self.description.symbols)
        search = Search(count, beam_size, batch_size, scored=probabilities or count > 1)
        answers = []
        hidden = not show_progress or len(asked) <= _WORDS_PER_RUN
        with tqdm(total=len(asked), unit="word", disable=hidden) as bar:
            for start in range(0, len(asked), _WORDS_PER_RUN):
                run = asked[start : start + _WORDS_PER_RUN]
                answers += self._answers(run, search)
                bar.update(len(run))
        if probabilities:
            return answers
        return [[Answer(answer.form) for answer in of_word] for of_word in answers]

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
        analogies = Analogies(self.description.examples, self.description.symbols)
        given_of = collections.defaultdict(list)
        for row in given:
            given_of[decompose(row.query.source)].append(row)

        def fill(query: Query, answers: list[Answer]) -> Answer:
            if not answers or self._identity(query) in informed._attested:
                return [*answers, Answer("")][0]
            return analogies.revise(query, answers[0], given_of[decompose(query.source)])

        return [Answer(form) if form else fill(query, next(found)) for query, form in rows]

    def score(self, gold: Sequence[Example]) -> Evaluation:
        """Scores the answers to `gold`'s queries, and their probabilities."""
        queries = [example.query for example in gold]
        return score(gold, dict(zip(queries, self._answers(queries, Search()), strict=True)))

    def explain_silence(self, query: Query) -> str:
        """Why a query that got no answer got none."""
        return self._obstacle(query) or "no member brought the word to an end"

    def candidates(
        self, queries: Sequence[Query], search: Search | None = None
    ) -> list[list[Candidate]]:
        """What the network alone says, with its raw scores."""
        places = [place for place, query in enumerate(queries) if not self._obstacle(query)]
        found: list[list[Candidate]] = [[] for _ in queries]
        if not places:
            return found
        encoded = self._coding.encode([queries[place] for place in places])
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

    def _know(self, examples: Sequence[Example]) -> None:
        self._coding = self.description.coding(examples)
        self._attested: dict[object, list[str]] = collections.defaultdict(list)
        for query, form in examples if self.description.config.relatives else ():
            self._attested[self._identity(query)].append(form)

    def _identity(self, query: Query) -> object:
        arrange = self.description.symbols.arrange
        return decompose(query.source), arrange(query.tag), arrange(query.source_tag)

    def _answers(self, queries: Sequence[Query], search: Search) -> list[list[Answer]]:
        lists = []
        for query, candidates in zip(queries, self.candidates(queries, search), strict=True):
            answers = []
            if candidates:
                chances = self._calibration.probabilities([score for _, score in candidates])
                answers = list(map(Answer, (form for form, _ in candidates), chances))
                answers = self._revised(query, answers)
            lists.append(answers[: search.count])
        return lists

    def _revised(self, query: Query, answers: list[Answer]) -> list[Answer]:
        """Puts first what the training data says for this very query, or else POET's correction."""
        seed = self.description.config.seed
        if self._attested and (forms := self._attested.get(self._identity(query))):
            counts = collections.Counter(forms).most_common()
            attested = [Answer(form, count / len(forms)) for form, count in counts]
            answers = attested + [Answer(form, 0.0) for form, _ in answers]
        elif self._trees and (fix := self._trees.correct(query, answers[0].form, seed)):
            answers = [
                answers[0]._replace(form=fix.form),
                Answer(answers[0].form, 0.0),
                *answers[1:],
            ]
        if len(answers) == 1:
            return answers
        first: dict[str, Answer] = {}
        for answer in answers:
            first.setdefault(decompose(answer.form), answer)
        return list(first.values())

    def _obstacle(self, query: Query, form: str = "") -> str | None:
        if obstacle := find_obstacle(query, self.description.symbols, form):
            return obstacle
        if not self._coding.can_spell(query.source):
            return "the word has more distinct letters than the model's alphabet"
        return None
