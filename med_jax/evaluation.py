"""Accuracy, Levenshtein distance and reciprocal rank, as the SIGMORPHON scorers define them."""

import collections
import dataclasses
import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from med_jax.core.errors import UserError, counted, listed
from med_jax.core.reports.text_tables import text_table
from med_jax.data.examples import Answer, Example, Query
from med_jax.data.spelling import compose
from med_jax.data.table import Table
from med_jax.data.tag_spelling import case_variants
from med_jax.data.tagset import Identity, Tagset

logger = logging.getLogger(__name__)

CONFIDENT_SHARE = 0.8
_CALIBRATION_BINS = 10
# The heading of each field of `Scores`.
_COLUMNS = {
    "accuracy": "accuracy",
    "levenshtein": "levenshtein",
    "normalized": "normalized_levenshtein",
    "MRR": "mean_reciprocal_rank",
    "count": "count",
}


@dataclasses.dataclass(frozen=True)
class Scores:
    """Means over the gold rows; `accuracy` is a percentage. All are NaN if `count` is 0."""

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


@dataclasses.dataclass(frozen=True)
class ModelEvaluation(Evaluation):
    """A model's scores on the rows that its training data lacks. `seen` has those of the others."""

    seen: Scores | None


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
    if not outcomes:
        return Scores(math.nan, math.nan, math.nan, math.nan, 0)
    accuracy, distance, normalized, reciprocal_rank = (
        sum(column) / len(outcomes) for column in zip(*outcomes, strict=True)
    )
    return Scores(accuracy, distance, normalized, reciprocal_rank, len(outcomes))


class _Gold:
    """The right forms of each query, and each row's key to them."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples, self.identity = (
            examples,
            Tagset.of(examples, case_variants(examples)).identity,
        )
        self.keys = [self.identity(example.query) for example in examples]
        self.forms: dict[Identity, list[str]] = {}
        for key, example in zip(self.keys, examples, strict=True):
            self.forms.setdefault(key, []).append(example.form)


def are_right(gold: Sequence[Example], forms: Sequence[str]) -> list[bool]:
    """Whether each row's form is one that `gold` gives for its query."""
    right = _Gold(gold)
    spellings = {key: set(map(compose, found)) for key, found in right.forms.items()}
    return [compose(form) in spellings[key] for key, form in zip(right.keys, forms, strict=True)]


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
    right = _Gold(gold)
    return _score(right, dict(zip(map(right.identity, answers), answers.values(), strict=True)))


def _score(gold: _Gold, answers: Mapping[Identity, Sequence[Answer]]) -> Evaluation:
    identities = gold.keys
    judged = {
        key: _judge([answer.form for answer in answers.get(key, ())], forms)
        for key, forms in gold.forms.items()
    }
    by_tag = collections.defaultdict(list)
    for identity, example in zip(identities, gold.examples, strict=True):
        by_tag[example.query.tag].append(judged[identity])
    with_probabilities = [
        (chance, judged[identity].percent_right)
        for identity in identities
        if (found := answers.get(identity)) and (chance := found[0].probability) is not None
    ]
    calibration_error, confident_accuracy = (
        _judge_confidence(with_probabilities) if with_probabilities else (None, None)
    )
    return Evaluation(
        **vars(_mean([judged[identity] for identity in identities])),
        missing=sum(not answers.get(identity) for identity in identities),
        calibration_error=calibration_error,
        confident_accuracy=confident_accuracy,
        by_tag={tag: _mean(by_tag[tag]) for tag in sorted(by_tag)},
    )


def count_effects(gold: Sequence[Example], changes: Iterable[tuple[Query, str, str]]) -> Effects:
    """Sorts changes, given as (query, old form, new form), by what they did to accuracy."""
    right = _Gold(gold)
    gains = collections.Counter(
        _judge([new], forms).percent_right - _judge([old], forms).percent_right
        if (forms := right.forms.get(right.identity(query)))
        else 0
        for query, old, new in changes
    )
    return Effects(helped=gains[100], hurt=gains[-100], neither=gains[0])


def evaluate(gold: Table, predictions: Table) -> Evaluation:
    """Matches predictions to gold rows by input. Rows that repeat an input are its n-best list."""
    right, guesses = _Gold(gold.examples()), collections.defaultdict(list)
    for row in predictions.rows:
        if row.form:
            guesses[right.identity(row.query)].append(Answer(row.form, row.probability))
    pairs = zip(right.keys, gold.rows, strict=True)
    unanswered = [row.line for key, row in pairs if key not in guesses]
    if len(unanswered) == len(gold.rows):
        raise UserError(
            f"{predictions.path} answers none of the rows of {gold.path}. It should hold the same "
            "words and tags, with the predicted forms filled in."
        )
    if unanswered:
        logger.warning(
            "%s has no answer for %s of %s, counted as wrong: line %s.",
            *(predictions.path, counted(len(unanswered), "row"), gold.path, listed(unanswered)),
        )
    return _score(right, guesses)


def format_report(evaluation: Evaluation, *, by_tag: bool) -> list[str]:
    rows = [("all", evaluation), *(evaluation.by_tag.items() if by_tag else ())]
    confidence = []
    if evaluation.calibration_error is not None:
        confidence = [
            "",
            f"Calibration error: {evaluation.calibration_error:.2f} points. Accuracy of the most "
            f"confident {CONFIDENT_SHARE:.0%}: {evaluation.confident_accuracy:.2f}.",
        ]
    cells = ([*map(vars(s).get, _COLUMNS.values()), tag] for tag, s in rows if tag)
    return (
        text_table([*_COLUMNS, "tag"], cells, floatfmt=(".2f", ".3f", ".3f", ".3f", "", ""))
        + confidence
    )
