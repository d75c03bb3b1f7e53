"""`med-jax propose`."""

import dataclasses

from med_jax.cli.filling import Filling
from med_jax.cli.options import AnswerOptions
from med_jax.config import Search
from med_jax.core.settings import INPUT, required
from med_jax.examples import Answer, Query
from med_jax.screening import find_obstacle, training_examples
from med_jax.tree_model import TreeModel


@dataclasses.dataclass(frozen=True, kw_only=True)
class ProposeOptions(AnswerOptions):
    train: tuple[str, ...] = required("The table to take edit trees from.", path=INPUT)


def propose(options: ProposeOptions) -> None:
    """Fill in the forms of a table from edit trees alone, with no training."""
    options.check_output(*options.train, options.input)
    tables = list(map(options.read, options.train))
    trees = TreeModel.from_examples(training_examples(tables))
    filling = Filling(options, trees.symbols, Search(options.nbest).words_per_run)

    def answer(query: Query) -> list[Answer]:
        if find_obstacle(query, trees.symbols):
            return []
        return [Answer(proposal.form) for proposal in trees.propose(query, options.nbest)]

    def explain_silence(query: Query) -> str:
        return find_obstacle(query, trees.symbols) or "no edit tree fits the word"

    filling.run(lambda queries: list(map(answer, queries)), explain_silence, tables[0].layout)
