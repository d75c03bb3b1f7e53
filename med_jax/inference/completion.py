"""Fills the gaps of partly filled tables, guided by the given forms that are plausible."""

import collections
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
    """An answer for each cell: its given form, with no probability, or else a new one.

    Args:
        numbers: the cells' lines or places, by which `shortfalls` names them.
    """
    saved, queries = predictor.saved, [cell.query for cell in cells]
    refuse_other_kind(queries, saved.tagset)
    shortfalls.check_subtags(queries, numbers)
    unguided = predictor.best_answers(queries)
    # The plausibility of each given form, by the word whose table it is in.
    trusted, doubted = (collections.defaultdict[str, list[float]](list) for _ in range(2))
    guides = []
    given = [row for row in zip(cells, numbers, unguided, strict=True) if row[0].form]
    for (cell, number, expected), chance in zip(
        given, _plausibilities(predictor, given), strict=True
    ):
        if chance >= _LEAST_PLAUSIBILITY:
            guides.append(cell)
            trusted[decompose(cell.query.source)].append(chance)
        else:
            shortfalls.add_doubted(number, cell.form, expected.form)
            doubted[decompose(cell.query.source)].append(chance)

    trust = {word: min(chances) for word, chances in trusted.items()}
    # A doubted form may yet be right, and the rest of its table as unexpected.
    regularity = {word: 1 - max(chances) for word, chances in doubted.items()}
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


def _plausibilities(
    predictor: Predictor, given: Sequence[tuple[Example, int, Answer]]
) -> Iterator[float]:
    if not given:
        return
    plausibility = Plausibility(predictor.saved.examples, [cell for cell, *_ in given])
    for cell, _, expected in given:
        if why_unanswerable(cell.query, predictor.saved.tagset, cell.form):
            yield 0
        elif cell.form in (answer.form for answer in predictor.overrides.attested(cell.query)):
            yield 1
        else:
            yield plausibility.of(cell, expected)


def _guided_answers(
    predictor: Predictor, guides: Sequence[Example], gaps: Sequence[Query]
) -> list[Answer]:
    if not gaps:
        return []
    informed, saved = predictor.knowing(guides), predictor.saved
    analogies = Analogies(saved.examples, saved.tagset, saved.spelling, guides)

    def revised(query: Query, answer: Answer) -> Answer:
        if not answer.form or informed.overrides.attested(query):
            return answer
        if (other := analogies.revise(query, answer)) == answer:
            return answer
        return Answer(other.form, (other.probability or 0) * predictor.familiarity.weight(query))

    return list(map(revised, gaps, informed.best_answers(gaps)))


def _mixed(guided: Answer, unguided: Answer, trust: float) -> Answer:
    """The likelier answer, where `trust` is the chance that the guiding forms are right."""
    if_right = trust * (guided.probability or 0)
    if_wrong = (1 - trust) * (unguided.probability or 0)
    if guided.form == unguided.form:
        return Answer(guided.form, if_right + if_wrong)
    return Answer(guided.form, if_right) if if_right > if_wrong else Answer(unguided.form, if_wrong)
