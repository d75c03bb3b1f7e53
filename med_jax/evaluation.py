"""Accuracy, Levenshtein distance and reciprocal rank, as the SIGMORPHON scorers define them."""

import collections
import dataclasses
import logging
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from med_jax.core.errors import UserError, counted, listed
from med_jax.examples import Example, Query
from med_jax.tables import Table

logger = logging.getLogger(__name__)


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


def _canonical(word: str) -> str:
    return unicodedata.normalize("NFC", word)


def _identity(query: Query) -> tuple[str, ...]:
    return _canonical(query.source), query.tag.replace(" ", ""), query.source_tag.replace(" ", "")


def _judge(guesses: Sequence[str], right_forms: Sequence[str]) -> _Outcome:
    right = set(map(_canonical, right_forms))
    ranked = dict.fromkeys(map(_canonical, guesses))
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


def score(gold: Sequence[Example], guesses: Mapping[Query, Sequence[str]]) -> Evaluation:
    """Scores each query's ranked guesses. Any form that `gold` gives for the query is right."""
    guessed = {_identity(query): forms for query, forms in guesses.items()}
    identities = [_identity(example.query) for example in gold]
    right_forms = collections.defaultdict(list)
    for identity, example in zip(identities, gold, strict=True):
        right_forms[identity].append(example.form)
    judged = {key: _judge(guessed.get(key, ()), forms) for key, forms in right_forms.items()}
    by_tag = collections.defaultdict(list)
    for identity, example in zip(identities, gold, strict=True):
        by_tag[example.query.tag].append(judged[identity])
    return Evaluation(
        **vars(_mean([judged[identity] for identity in identities])),
        missing=sum(not guessed.get(identity) for identity in identities),
        by_tag={tag: _mean(by_tag[tag]) for tag in sorted(by_tag)},
    )


def count_effects(gold: Sequence[Example], changes: Iterable[tuple[Query, str, str]]) -> Effects:
    """Sorts changes, given as (query, old form, new form), by what they did to accuracy."""
    right = {(_identity(query), _canonical(form)) for query, form in gold}
    gains = collections.Counter(
        ((_identity(query), _canonical(new)) in right)
        - ((_identity(query), _canonical(old)) in right)
        for query, old, new in changes
    )
    return Effects(helped=gains[1], hurt=gains[-1], neither=gains[0])


def evaluate(gold: Table, predictions: Table) -> Evaluation:
    """Matches predictions to gold rows by input. Rows that repeat an input are its n-best list."""
    examples = gold.examples()
    guesses = collections.defaultdict(list)
    for row in predictions.rows:
        if row.form:
            guesses[row.query].append(row.form)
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
    return ["accuracy  levenshtein  normalized     MRR    count  tag"] + [
        f"{s.accuracy:8.2f}  {s.levenshtein:11.3f}  {s.normalized_levenshtein:10.3f}  "
        f"{s.mean_reciprocal_rank:6.3f}  {s.count:7d}  {tag}"
        for tag, s in rows
        if tag
    ]
