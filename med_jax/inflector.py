"""A trained ensemble, ready to inflect."""

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from tqdm import tqdm

from med_jax import voting
from med_jax.core.checkpoints import load_weights
from med_jax.core.ensemble import Tree
from med_jax.core.errors import UserError
from med_jax.core.files import PathLike
from med_jax.decoding import EnsembleDecoder
from med_jax.description import Description
from med_jax.evaluation import Evaluation, score
from med_jax.examples import Example, Query, as_queries
from med_jax.model import Med, initial_weights
from med_jax.screening import find_obstacle, screen
from med_jax.tree_model import TreeModel

# Words are sorted by length within runs of this many, which bounds the memory in use.
_WORDS_PER_RUN = 50_000


def build_model(description: Description) -> Med:
    symbols = description.symbols
    return Med(description.config, symbols.source_count, symbols.target_count)


class Inflector:
    """Inflects words with a trained ensemble.

    >>> inflector = Inflector.load("runs/demo/spanish")
    >>> inflector.inflect("cantar", "V;IND;PRS;1;PL")
    'cantamos'
    """

    def __init__(
        self, description: Description, weights: Tree, trees: TreeModel | None = None
    ) -> None:
        self.description, self.weights, self._trees = description, weights, trees
        self._decoder = EnsembleDecoder(build_model(description), description.symbols, weights)

    @classmethod
    def load(cls, model_dir: PathLike, *, poet: bool = False) -> Self:
        """With `poet`, answers are corrected by the edit trees of the training data."""
        description = Description.read(Path(model_dir))
        initialize = functools.partial(initial_weights, build_model(description))
        weights = load_weights(Path(model_dir), initialize, description.config)
        trees = TreeModel.read(Path(model_dir), description.symbols) if poet else None
        return cls(description, weights, trees)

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
        return [
            forms[0] if forms else "" for forms in self.nbest(queries, 1, batch_size=batch_size)
        ]

    def nbest(
        self,
        queries: Iterable[str | tuple[str, ...]],
        count: int,
        *,
        beam_size: int | None = None,
        batch_size: int | None = None,
        show_progress: bool = False,
    ) -> list[list[str]]:
        """Up to `count` forms for each query: its answer, then the next most probable."""
        if min(count, 1 if beam_size is None else beam_size, batch_size or 1) < 1:
            raise UserError("count, beam_size and batch_size must be at least 1.")
        asked = as_queries(queries)
        screen(asked, self.description.symbols)
        answers = []
        with tqdm(total=len(asked), unit="word", delay=3, disable=not show_progress) as bar:
            for start in range(0, len(asked), _WORDS_PER_RUN):
                run = asked[start : start + _WORDS_PER_RUN]
                answers += self._rank(run, count, beam_size, batch_size)
                bar.update(len(run))
        return answers

    def score(self, gold: Sequence[Example]) -> Evaluation:
        """Scores the answers to `gold`'s queries."""
        queries = [example.query for example in gold]
        return score(gold, dict(zip(queries, self._rank(queries), strict=True)))

    def explain_silence(self, query: Query) -> str:
        """Why a query that got no answer got none."""
        return self._obstacle(query) or "no member brought the word to an end"

    def _rank(
        self,
        queries: Sequence[Query],
        count: int = 1,
        beam_size: int | None = None,
        batch_size: int | None = None,
    ) -> list[list[str]]:
        config, symbols = self.description.config, self.description.symbols
        beam_size = beam_size or config.beam_size
        places = [place for place, query in enumerate(queries) if not self._obstacle(query)]
        encoded = [symbols.encode_source(queries[place]) for place in places]
        sources = [ids for ids, _ in encoded]
        ranked: list[list[str]] = [[] for _ in sources]
        for index, ballots in self._decoder.ballots(sources, beam_size, batch_size):
            if config.voting == "majority":
                ranked[index] = voting.rank_by_majority(ballots, config.seed, sources[index])[:1]
            else:
                ranked[index] = voting.rank_by_probability(ballots)[:1]
        if count > 1:
            # A search of its own, so that asking for more forms never changes the first.
            for index, ballots in self._decoder.ballots(sources, max(count, beam_size), batch_size):
                others = voting.rank_by_probability(ballots)
                ranked[index] = list(dict.fromkeys(ranked[index] + others))[:count]
        answers: list[list[str]] = [[] for _ in queries]
        for place, forms, (_, swaps) in zip(places, ranked, encoded, strict=True):
            forms = [form.translate(swaps) for form in forms] if swaps else forms
            if (
                self._trees
                and forms
                and (fix := self._trees.correct(queries[place], forms[0], config.seed))
            ):
                forms = list(dict.fromkeys([fix.form, *forms]))[:count]
            answers[place] = forms
        return answers

    def _obstacle(self, query: Query) -> str | None:
        symbols = self.description.symbols
        if obstacle := find_obstacle(query, symbols):
            return obstacle
        if not symbols.can_spell(query.source):
            return "the word has more distinct letters than the model's alphabet"
        return None
