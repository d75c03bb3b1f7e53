"""`med-jax propose`."""

import dataclasses
from collections.abc import Sequence

from med_jax.config import Search
from med_jax.core.settings import INPUT, required
from med_jax.data.examples import Answer, Query
from med_jax.data.validation import training_examples, why_unanswerable
from med_jax.formats.reading import load_table
from med_jax.inference.tree_model import TreeModel
from med_jax.pipeline import AnswerOptions, Filling


@dataclasses.dataclass(frozen=True, kw_only=True)
class ProposeOptions(AnswerOptions):
    train: tuple[str, ...] = required("The table to take edit trees from.", path=INPUT)


def propose(options: ProposeOptions) -> None:
    """Fill in the forms of a table from edit trees alone, with no training."""
    options.check_output(*options.train, options.input)
    tables = [load_table(path, options) for path in options.train]
    trees = TreeModel.of(training_examples(tables))

    def inflect(queries: Sequence[Query]) -> list[list[Answer]]:
        return [[Answer(p.form) for p in trees.propose(query, options.nbest)] for query in queries]

    def why_unanswered(query: Query) -> str:
        return why_unanswerable(query, trees.tagset) or "no edit tree fits the word"

    filling = Filling(options, trees.tagset, Search(options.nbest))
    filling.run(inflect, why_unanswered, tables[0].layout)
