"""`med-jax propose`."""

import dataclasses

from tqdm import tqdm

from med_jax.cli.options import AnswerOptions
from med_jax.core import files
from med_jax.core.settings import required
from med_jax.examples import Answer, Query
from med_jax.screening import find_obstacle, screen
from med_jax.tree_model import TreeModel


@dataclasses.dataclass(frozen=True, kw_only=True)
class ProposeOptions(AnswerOptions):
    train: str = required("The table to take edit trees from.")


def propose(options: ProposeOptions) -> None:
    """Fill in the forms of a table from edit trees alone, with no training."""
    files.check_outputs([options.output], [options.train, options.input])
    training = options.read(options.train)
    trees = TreeModel.from_examples(training.examples())
    table = options.read(options.input, trees.symbols.known_subtags)
    screen(table.queries, trees.symbols)

    def answer(query: Query) -> list[Answer]:
        if find_obstacle(query, trees.symbols):
            return []
        return [Answer(proposal.form) for proposal in trees.propose(query, options.nbest)]

    def explain_silence(query: Query) -> str:
        return find_obstacle(query, trees.symbols) or "no edit tree fits the word"

    answers = list(map(answer, tqdm(table.queries, unit="word", delay=3)))
    options.write(table, answers, training.layout, explain_silence)
