"""Accuracy, Levenshtein distance and reciprocal rank, as the SIGMORPHON scorers define them."""

import collections
import dataclasses
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from med_jax.core.errors import UserError, counted, listed
from med_jax.examples import Answer, Example, Query
from med_jax.spelling import compose
from med_jax.tables import Table

logger = logging.getLogger(__name__)

CONFIDENT_SHARE = 0.8
_CALIBRATION_BINS = 10


@dataclasses.dataclass(frozen=True)
class Scores:
    """Means over the gold rows; `accuracy` is a percentage."""

    accuracy: float
    levenshtein: float
    normalized_levenshtein: float
    mean_reciprocal_rank: float
    count: int


@dataclasses.dataclass(frozen=True)
class Evaluation(Scores):
    missing: int  # gold rows without a prediction, which count as wrong
    # Both in percent, and None unless the answers come with probabilities.
    calibration_error: float | None
    confident_accuracy: float | None
    by_tag: dict[str, Scores]


class Effects(NamedTuple):
    helped: int
    hurt: int
    neither: int


class _Outcome(NamedTuple):
    percent_right: float
    distance: float
    normalized_distance: float
    reciprocal_rank: float


def _identity(query: Query) -> tuple[str, ...]:
    return compose(query.source), query.tag.replace(" ", ""), query.source_tag.replace(" ", "")


def _loose_identity(query: Query) -> tuple[object, ...]:
    """Also ignores the case and order of subtags, and what separates them."""
    tags = (sorted(re.findall(r"[^\s;,|]+", tag.casefold())) for tag in query[1:])
    return compose(query.source), *map(tuple, tags)


def _judge(guesses: Sequence[str], right_forms: Sequence[str]) -> _Outcome:
    right = set(map(compose, right_forms))
    ranked = dict.fromkeys(map(compose, guesses))
    rank = next((rank for rank, guess in enumerate(ranked, 1) if guess in right), None)
    if rank == 1:
        return _Outcome(100, 0, 0, 1)
    best = guesses[0] if guesses else ""
    distances = {form: Levenshtein.distance(best, form) for form in right_forms}
    distance = min(distances.values())
    normalized = min(edits / len(form) for form, edits in distances.items())
    return _Outcome(0, distance, normalized, 1 / rank if rank else 0)


def _mean(outcomes: Sequence[_Outcome]) -> Scores:
    accuracy, distance, normalized, reciprocal_rank = (
        sum(column) / len(outcomes) for column in zip(*outcomes, strict=True)
    )
    return Scores(accuracy, distance, normalized, reciprocal_rank, len(outcomes))


def _right_forms(gold: Sequence[Example]) -> dict[tuple[str, ...], list[str]]:
    forms = collections.defaultdict(list)
    for query, form in gold:
        forms[_identity(query)].append(form)
    return forms


def are_right(gold: Sequence[Example], forms: Sequence[str]) -> list[bool]:
    """Whether each row's form is one that `gold` gives for its query."""
    right = _right_forms(gold)
    return [
        compose(form) in map(compose, right[_identity(example.query)])
        for example, form in zip(gold, forms, strict=True)
    ]


def _judge_confidence(rows: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The calibration error and the confident rows' accuracy, from (probability, percent right).

    The error is the mean gap between probability and accuracy, in ten bins of equal width. Rows
    tied at the edge of the confident share count in equal parts, so their order does not matter.
    """
    gaps: dict[int, float] = collections.defaultdict(float)
    tied = collections.defaultdict(list)
    for chance, percent in rows:
        gaps[min(int(chance * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)] += 100 * chance - percent
        tied[chance].append(percent)
    room = wanted = CONFIDENT_SHARE * len(rows)
    total = 0.0
    for _, percents in sorted(tied.items(), reverse=True):
        taken = min(room, len(percents))
        total, room = total + taken * sum(percents) / len(percents), room - taken
    return sum(map(abs, gaps.values())) / len(rows), total / wanted


def score(gold: Sequence[Example], answers: Mapping[Query, Sequence[Answer]]) -> Evaluation:
    """Scores each query's ranked answers. Any form that `gold` gives for the query is right."""
    guessed = {_identity(query): [a.form for a in found] for query, found in answers.items()}
    chances = {_identity(query): found[0].probability for query, found in answers.items() if found}
    identities = [_identity(example.query) for example in gold]
    right_forms = _right_forms(gold)
    judged = {key: _judge(guessed.get(key, ()), forms) for key, forms in right_forms.items()}
    by_tag = collections.defaultdict(list)
    for identity, example in zip(identities, gold, strict=True):
        by_tag[example.query.tag].append(judged[identity])
    rated = [
        (chance, judged[identity].percent_right)
        for identity in identities
        if (chance := chances.get(identity)) is not None
    ]
    calibration_error, confident_accuracy = _judge_confidence(rated) if rated else (None, None)
    return Evaluation(
        **vars(_mean([judged[identity] for identity in identities])),
        missing=sum(not guessed.get(identity) for identity in identities),
        calibration_error=calibration_error,
        confident_accuracy=confident_accuracy,
        by_tag={tag: _mean(by_tag[tag]) for tag in sorted(by_tag)},
    )


def count_effects(gold: Sequence[Example], changes: Iterable[tuple[Query, str, str]]) -> Effects:
    """Sorts changes, given as (query, old form, new form), by what they did to accuracy."""
    right = {(_identity(query), compose(form)) for query, form in gold}
    gains = collections.Counter(
        ((_identity(query), compose(new)) in right) - ((_identity(query), compose(old)) in right)
        for query, old, new in changes
    )
    return Effects(helped=gains[1], hurt=gains[-1], neither=gains[0])


def evaluate(gold: Table, predictions: Table) -> Evaluation:
    """Matches predictions to gold rows by input. Rows that repeat an input are its n-best list."""
    examples = gold.examples()
    exact = {_identity(row.query) for row in gold.rows}
    loose = {_loose_identity(row.query): row.query for row in gold.rows}
    guesses = collections.defaultdict(list)
    for row in predictions.rows:
        if row.form:
            query = row.query
            if _identity(query) not in exact:
                query = loose.get(_loose_identity(query), query)
            guesses[query].append(Answer(row.form, row.probability))
    answered = set(map(_identity, guesses))
    unanswered = [row.line for row in gold.rows if _identity(row.query) not in answered]
    if len(unanswered) == len(examples):
        raise UserError(
            f"{predictions.path} answers none of the rows of {gold.path}. It should hold the same "
            "words and tags, with the predicted forms filled in."
        )
    if unanswered:
        logger.warning(
            "%s has no answer for %s of %s, counted as wrong: line %s.",
            *(predictions.path, counted(len(unanswered), "row"), gold.path, listed(unanswered)),
        )
    return score(examples, guesses)


def format_report(evaluation: Evaluation, *, by_tag: bool) -> list[str]:
    rows = [("all", evaluation), *(evaluation.by_tag.items() if by_tag else ())]
    confidence = []
    if evaluation.calibration_error is not None:
        confidence = [
            "",
            f"Calibration error: {evaluation.calibration_error:.2f} points. Accuracy of the most "
            f"confident {CONFIDENT_SHARE:.0%}: {evaluation.confident_accuracy:.2f}.",
        ]
    table = ["accuracy  levenshtein  normalized     MRR    count  tag"] + [
        f"{s.accuracy:8.2f}  {s.levenshtein:11.3f}  {s.normalized_levenshtein:10.3f}  "
        f"{s.mean_reciprocal_rank:6.3f}  {s.count:7d}  {tag}"
        for tag, s in rows
        if tag
    ]
    return table + confidence
