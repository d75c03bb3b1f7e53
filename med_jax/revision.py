"""What can overrule the network: a form that the data gives for the very query, or POET."""

import collections
from collections.abc import Sequence

from med_jax.description import Description
from med_jax.edits.alphabet import decompose
from med_jax.examples import Answer, Example, Query
from med_jax.tree_model import TreeModel


class Reviser:
    """A model without relatives takes no form from `known`."""

    def __init__(self, description: Description, known: Sequence[Example], *, poet: bool) -> None:
        config, symbols = description.config, description.symbols
        self._seed, self._arrange = config.seed, symbols.arrange
        self._trees = TreeModel.from_examples(description.examples, symbols) if poet else None
        self._known = collections.defaultdict(list)
        for example in known if config.relatives else ():
            self._known[decompose(example.query.source)].append(example)

    def attested(self, query: Query) -> list[str]:
        alike = self._known.get(decompose(query.source), ()) if self._known else ()
        return [form for other, form in alike if self._tags(other) == self._tags(query)]

    def revise(self, query: Query, answers: list[Answer]) -> list[Answer]:
        if forms := self.attested(query):
            counts = collections.Counter(forms).most_common()
            attested = [Answer(form, count / len(forms)) for form, count in counts]
            answers = attested + [Answer(form, 0.0) for form, _ in answers]
        elif self._trees and (fix := self._trees.correct(query, answers[0].form, self._seed)):
            first, *rest = answers
            answers = [first._replace(form=fix.form), Answer(first.form, 0.0), *rest]
        if len(answers) == 1:
            return answers
        distinct: dict[str, Answer] = {}
        for answer in answers:
            distinct.setdefault(decompose(answer.form), answer)
        return list(distinct.values())

    def _tags(self, query: Query) -> object:
        return self._arrange(query.tag), self._arrange(query.source_tag)
