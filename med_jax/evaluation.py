"""Accuracy, Levenshtein distance and reciprocal rank, as the SIGMORPHON scorers define them."""

import collections
import dataclasses
import functools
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

# A query, in one spelling.
Identity = tuple[str, str, str]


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


_RIGHT = _Outcome(100, 0, 0, 1)


def _identities(queries: Iterable[Query]) -> list[Identity]:
    unspaced = functools.cache(lambda tag: tag.replace(" ", ""))
    return [
        (compose(word), unspaced(tag), unspaced(source_tag)) for word, tag, source_tag in queries
    ]


def _loose_identity(query: Query) -> tuple[object, ...]:
    """Also ignores the case and order of subtags, and what separates them."""
    tags = (sorted(re.findall(r"[^\s;,|]+", tag.casefold())) for tag in query[1:])
    return compose(query.source), *map(tuple, tags)


def _judge(guesses: Sequence[str], right_forms: Sequence[str]) -> _Outcome:
    if guesses and guesses[0] in right_forms:
        return _RIGHT
    right = set(map(compose, right_forms))
    ranked = dict.fromkeys(map(compose, guesses))
    rank = next((rank for rank, guess in enumerate(ranked, 1) if guess in right), None)
    if rank == 1:
        return _RIGHT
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


def _right_forms(gold: Sequence[Example], keys: Sequence[Identity]) -> dict[Identity, list[str]]:
    forms = collections.defaultdict(list)
    for key, (_, form) in zip(keys, gold, strict=True):
        forms[key].append(form)
    return forms


def are_right(gold: Sequence[Example], forms: Sequence[str]) -> list[bool]:
    """Whether each row's form is one that `gold` gives for its query."""
    keys = _identities(example.query for example in gold)
    right = _right_forms(gold, keys)
    return [
        compose(form) in map(compose, right[key]) for key, form in zip(keys, forms, strict=True)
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
    keys = _identities(example.query for example in gold)
    return _score(gold, keys, dict(zip(_identities(answers), answers.values(), strict=True)))


def _score(
    gold: Sequence[Example],
    identities: Sequence[Identity],
    answers: Mapping[Identity, Sequence[Answer]],
) -> Evaluation:
    judged = {
        key: _judge([answer.form for answer in answers.get(key, ())], forms)
        for key, forms in _right_forms(gold, identities).items()
    }
    by_tag = collections.defaultdict(list)
    for identity, example in zip(identities, gold, strict=True):
        by_tag[example.query.tag].append(judged[identity])
    rated = [
        (chance, judged[identity].percent_right)
        for identity in identities
        if (found := answers.get(identity)) and (chance := found[0].probability) is not None
    ]
    calibration_error, confident_accuracy = _judge_confidence(rated) if rated else (None, None)
    return Evaluation(
        **vars(_mean([judged[identity] for identity in identities])),
        missing=sum(not answers.get(identity) for identity in identities),
        calibration_error=calibration_error,
        confident_accuracy=confident_accuracy,
        by_tag={tag: _mean(by_tag[tag]) for tag in sorted(by_tag)},
    )


def count_effects(gold: Sequence[Example], changes: Iterable[tuple[Query, str, str]]) -> Effects:
    """Sorts changes, given as (query, old form, new form), by what they did to accuracy."""
    changes = list(changes)
    right = _right_forms(gold, _identities(example.query for example in gold))
    gains = collections.Counter(
        _judge([new], right[key]).percent_right - _judge([old], right[key]).percent_right
        if key in right
        else 0
        for key, (_, old, new) in zip(_identities(c[0] for c in changes), changes, strict=True)
    )
    return Effects(helped=gains[100], hurt=gains[-100], neither=gains[0])


def evaluate(gold: Table, predictions: Table) -> Evaluation:
    """Matches predictions to gold rows by input. Rows that repeat an input are its n-best list."""
    examples = gold.examples()
    keys, guesses = _identities(gold.queries), collections.defaultdict(list)
    exact, loose = set(keys), dict[object, Identity]()
    for key, row in zip(_identities(predictions.queries), predictions.rows, strict=True):
        if row.form:
            if key not in exact:
                loose = loose or dict(zip(map(_loose_identity, gold.queries), keys, strict=True))
                key = loose.get(_loose_identity(row.query), key)
            guesses[key].append(Answer(row.form, row.probability))
    unanswered = [row.line for key, row in zip(keys, gold.rows, strict=True) if key not in guesses]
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
    return _score(examples, keys, guesses)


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
