"""What can overrule the network: a form that the data gives for the very query, or POET."""

import collections
from collections.abc import Sequence

from med_jax.data.examples import Answer, Example, Query
from med_jax.data.spelling import compose
from med_jax.data.tagset import Identity
from med_jax.inference.tree_model import TreeModel
from med_jax.saved_model import SavedModel


class Overrides:
    """A model without relatives takes no form from `known`."""

    def __init__(self, saved: SavedModel, known: Sequence[Example], *, poet: bool) -> None:
        config, self._identity = saved.config, saved.tagset.identity
        self._seed = config.seed
        self._trees = TreeModel(saved.examples, saved.tagset, saved.spelling) if poet else None
        self._forms: dict[Identity, list[str]] = {}
        for query, form in known if config.relatives else ():
            self._forms.setdefault(self._identity(query), []).append(form)

    def attested(self, query: Query) -> list[Answer]:
        """The known forms for this very query, which share the probability 1 by their counts."""
        forms = self._forms.get(self._identity(query)) if self._forms else None
        counts = collections.Counter(forms).most_common() if forms else ()
        return [Answer(form, count / len(forms or ())) for form, count in counts]

    def apply(self, query: Query, answers: list[Answer]) -> list[Answer]:
        if attested := self.attested(query):
            answers = attested + [Answer(form, 0.0) for form, _ in answers]
        elif (
            answers
            and self._trees
            and (fix := self._trees.correct(query, answers[0].form, self._seed))
        ):
            first, *rest = answers
            answers = [first._replace(form=fix.form), Answer(first.form, 0.0), *rest]
        if len(answers) < 2:
            return answers
        distinct: dict[str, Answer] = {}
        for answer in answers:
            distinct.setdefault(compose(answer.form), answer)
        return list(distinct.values())
