"""Fills the gaps of partly filled tables, guided by the given forms that are plausible."""

import collections
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from med_jax.analogy import Analogies
from med_jax.config import Search
from med_jax.edits.alphabet import decompose
from med_jax.examples import Answer, Example, Query
from med_jax.plausibility import Plausibility
from med_jax.screening import Shortfalls, find_obstacle, refuse_other_kind

if TYPE_CHECKING:
    from med_jax.inflector import Inflector

_LEAST_PLAUSIBILITY = 0.5


def complete_tables(
    inflector: "Inflector", cells: Sequence[Example], numbers: Sequence[int], shortfalls: Shortfalls
) -> list[Answer]:
    """An answer for each cell: its given form, with no probability, or else a new one.

    Args:
        numbers: the cells' lines or places, by which `shortfalls` names them.
    """
    description, queries = inflector.description, [cell.query for cell in cells]
    refuse_other_kind(queries, description.symbols)
    shortfalls.check_subtags(queries, numbers)
    unguided = _first_answers(inflector, queries)
    # The plausibility of each given form, by the word whose table it is in.
    trusted, doubted = (collections.defaultdict[str, list[float]](list) for _ in range(2))
    guides = []
    given = [row for row in zip(cells, numbers, unguided, strict=True) if row[0].form]
    for (cell, number, expected), chance in zip(
        given, _plausibilities(inflector, given), strict=True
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
    guided = dict(zip(gaps, _guided_answers(inflector, guides, gaps), strict=True))
    answers = []
    for (query, form), number, answer in zip(cells, numbers, unguided, strict=True):
        word = decompose(query.source)
        if form:
            answer = Answer(form)
        elif not answer.form:
            shortfalls.add_unanswered(number, inflector.explain_silence(query))
        elif not inflector.attested(query):
            if word in trust:
                answer = _mixed(guided[query], answer, trust[word])
            answer = Answer(answer.form, (answer.probability or 0) * regularity.get(word, 1))
        answers.append(answer)
    return answers


def _plausibilities(
    inflector: "Inflector", given: Sequence[tuple[Example, int, Answer]]
) -> Iterator[float]:
    if not given:
        return
    plausibility = Plausibility(inflector.description.examples, [cell for cell, *_ in given])
    for cell, _, expected in given:
        if find_obstacle(cell.query, inflector.description.symbols, cell.form):
            yield 0
        elif cell.form in (answer.form for answer in inflector.attested(cell.query)):
            yield 1
        else:
            yield plausibility.of(cell, expected)


def _first_answers(inflector: "Inflector", queries: Sequence[Query]) -> list[Answer]:
    search = Search()
    runs = (
        queries[n : n + search.words_per_run] for n in range(0, len(queries), search.words_per_run)
    )
    return [[*found, Answer("")][0] for run in runs for found in inflector.answers(run, search)]


def _guided_answers(
    inflector: "Inflector", guides: Sequence[Example], gaps: Sequence[Query]
) -> list[Answer]:
    if not gaps:
        return []
    informed, description = inflector.knowing(guides), inflector.description
    analogies = Analogies(description.examples, description.symbols, guides)

    def revised(query: Query, answer: Answer) -> Answer:
        if not answer.form or informed.attested(query):
            return answer
        if (other := analogies.revise(query, answer)) == answer:
            return answer
        return Answer(other.form, (other.probability or 0) * inflector.familiarity.weight(query))

    return list(map(revised, gaps, _first_answers(informed, gaps)))


def _mixed(guided: Answer, unguided: Answer, trust: float) -> Answer:
    """The likelier answer, where `trust` is the chance that the guiding forms are right."""
    if_right = trust * (guided.probability or 0)
    if_wrong = (1 - trust) * (unguided.probability or 0)
    if guided.form == unguided.form:
        return Answer(guided.form, if_right + if_wrong)
    return Answer(guided.form, if_right) if if_right > if_wrong else Answer(unguided.form, if_wrong)
