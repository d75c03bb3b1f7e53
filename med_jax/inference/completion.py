"""Fills the gaps of partly filled tables, guided by the given forms that are plausible."""

from collections.abc import Iterator, Sequence

from med_jax.data.examples import Answer, Example, Query
from med_jax.data.shortfalls import Shortfalls
from med_jax.data.spelling import decompose
from med_jax.data.validation import refuse_other_kind, why_unanswerable
from med_jax.inference.analogy import Analogies
from med_jax.inference.plausibility import Plausibility
from med_jax.inference.predictor import Predictor

_LEAST_PLAUSIBILITY = 0.5


def complete_tables(
    predictor: Predictor, cells: Sequence[Example], numbers: Sequence[int], shortfalls: Shortfalls
) -> list[Answer]:
    """Returns an answer for each cell: its given form, with no probability, or a predicted one.

    Args:
        cells: the cells of any number of tables. A gap has an empty form.
        numbers: the cells' line numbers or positions, for warnings.
        shortfalls: collects unknown subtags, doubted forms and unanswered cells.
    """
    queries = [cell.query for cell in cells]
    refuse_other_kind(queries, predictor.saved.tagset)
    shortfalls.check_subtags(queries, numbers)
    unguided = predictor.best_answers(queries)
    # By source word: the plausibility of its least plausible guide.
    trust: dict[str, float] = {}
    # By source word: a discount, since a doubted form may be right and the whole table irregular.
    regularity: dict[str, float] = {}
    guides = []
    for cell, number, expected, chance in _judge_given(predictor, cells, numbers, unguided):
        word = decompose(cell.query.source)
        if chance >= _LEAST_PLAUSIBILITY:
            guides.append(cell)
            trust[word] = min(chance, trust.get(word, 1))
        else:
            shortfalls.add_doubted(number, cell.form, expected.form)
            regularity[word] = min(1 - chance, regularity.get(word, 1))

    gaps = [query for query, form in cells if not form and decompose(query.source) in trust]
    guided = dict(zip(gaps, _guided_answers(predictor, guides, gaps), strict=True))
    answers = []
    for (query, form), number, answer in zip(cells, numbers, unguided, strict=True):
        word = decompose(query.source)
        if form:
            answer = Answer(form)
        elif not answer.form:
            shortfalls.add_unanswered(number, predictor.why_unanswered(query))
        elif not predictor.overrides.attested(query):
            if word in trust:
                answer = _mixed(guided[query], answer, trust[word])
            answer = Answer(answer.form, (answer.probability or 0) * regularity.get(word, 1))
        answers.append(answer)
    return answers


def _judge_given(
    predictor: Predictor, cells: Sequence[Example], numbers: Sequence[int], answers: list[Answer]
) -> Iterator[tuple[Example, int, Answer, float]]:
    """Yields (cell, number, the model's own answer, plausibility) for each cell that has a form."""
    if not (given := [cell for cell in cells if cell.form]):
        return
    plausibility = Plausibility(predictor.saved.examples, given)
    for cell, number, expected in zip(cells, numbers, answers, strict=True):
        if not cell.form:
            continue
        if why_unanswerable(cell.query, predictor.saved.tagset, cell.form):
            yield cell, number, expected, 0
        elif cell.form in (answer.form for answer in predictor.overrides.attested(cell.query)):
            yield cell, number, expected, 1
        else:
            yield cell, number, expected, plausibility.of(cell, expected)


def _guided_answers(
    predictor: Predictor, guides: Sequence[Example], gaps: Sequence[Query]
) -> list[Answer]:
    """Answers `gaps` with the network shown `guides`, then revises the answers by analogy."""
    if not gaps:
        return []
    informed, saved = predictor.with_given(guides), predictor.saved
    analogies = Analogies(saved.examples, saved.tagset, saved.spelling, guides)

    def revised(query: Query, answer: Answer) -> Answer:
        if not answer.form or informed.overrides.attested(query):
            return answer
        if (other := analogies.revise(query, answer)) == answer:
            return answer
        return Answer(other.form, (other.probability or 0) * predictor.familiarity.weight(query))

    return list(map(revised, gaps, informed.best_answers(gaps)))


def _mixed(guided: Answer, unguided: Answer, trust: float) -> Answer:
    """Returns the likelier answer, where `trust` is the chance that the guiding forms are right."""
    if_right = trust * (guided.probability or 0)
    if_wrong = (1 - trust) * (unguided.probability or 0)
    if guided.form == unguided.form:
        return Answer(guided.form, if_right + if_wrong)
    return Answer(guided.form, if_right) if if_right > if_wrong else Answer(unguided.form, if_wrong)
