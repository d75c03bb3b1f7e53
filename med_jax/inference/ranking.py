"""The ensemble's forms for each query, best first, with their log-probabilities."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from med_jax.config import Config, Search
from med_jax.features.scheme import Encoded
from med_jax.inference import voting
from med_jax.inference.ensemble import FINALISTS, FIRST_PAIR, EnsembleDecoder
from med_jax.inference.voting import Hypotheses

# A form that both of the first pair write, each with this log-probability, needs no other member.
_SURE_SCORE = math.log(0.8)
# One member's verdict on a form counts no lower than this, so that it cannot veto the rest.
_LEAST_SCORE = -20.0


class Candidate(NamedTuple):
    form: str
    score: float  # the mean log-probability, over the members that were asked


def rank(
    config: Config, decoder: EnsembleDecoder, encoded: Encoded, search: Search
) -> list[list[Candidate]]:
    """Up to `search.count` candidates each. Asking for more of them never changes the first."""
    beam_size = search.beam_size or config.beam_size
    if config.voting == "majority":
        hypotheses = decoder.hypotheses(encoded, beam_size, search.batch_size)
        questions = np.split(encoded.sources.values, encoded.sources.starts[1:])
        forms = [
            voting.rank_by_majority(votes, config.seed, question.tolist())[:1]
            for votes, question in zip(hypotheses, questions, strict=False)
        ]
        if not search.with_probabilities and search.count == 1:
            return [[Candidate(form, 0) for form in winner] for winner in forms]
        ranked = _rescore(decoder, encoded, hypotheses, forms, search.batch_size)
    else:
        ranked = _likeliest(decoder, encoded, beam_size, search.batch_size)
    if search.count == 1:
        return ranked
    hypotheses = decoder.hypotheses(encoded, max(search.count, beam_size), search.batch_size)
    forms = [voting.rank_by_probability(votes)[: search.count + 1] for votes in hypotheses]
    others = _rescore(decoder, encoded, hypotheses, forms, search.batch_size)
    return [
        [*first, *(other for other in rest if not first or other.form != first[0].form)][
            : search.count
        ]
        for first, rest in zip(ranked, others, strict=True)
    ]


def _likeliest(
    decoder: EnsembleDecoder, encoded: Encoded, beam_size: int, batch_size: int | None
) -> list[list[Candidate]]:
    """Each query's best form, if it has one."""
    ask = functools.partial(decoder.hypotheses, encoded, beam_size, batch_size)
    hypotheses = ask(asked=FIRST_PAIR)
    sure = list(map(_beyond_doubt, hypotheses))
    doubtful = np.flatnonzero([not found for found in sure])
    if not doubtful.size:
        return sure
    others = ask(asked=range(len(FIRST_PAIR), decoder.size), among=doubtful)
    forms: list[list[str]] = [[] for _ in hypotheses]
    for index in doubtful.tolist():
        hypotheses[index] += others[index]
        forms[index] = voting.rank_by_probability(hypotheses[index])[:FINALISTS]
    rescored = _rescore(decoder, encoded, hypotheses, forms, batch_size)
    return [found or best[:1] for found, best in zip(sure, rescored, strict=True)]


def _beyond_doubt(votes: Sequence[Hypotheses]) -> list[Candidate]:
    (form, score), (other_form, other_score) = votes[0][0], votes[-1][0]
    is_sure = form == other_form and min(score, other_score) > _SURE_SCORE
    return [Candidate(form, (score + other_score) / 2)] if is_sure else []


def _rescore(
    decoder: EnsembleDecoder,
    encoded: Encoded,
    hypotheses: Sequence[Sequence[Hypotheses]],
    forms: Sequence[Sequence[str]],
    batch_size: int | None,
) -> list[list[Candidate]]:
    """Only a form that some member did not find costs a run of the network."""
    askers = np.repeat(np.arange(len(forms)), list(map(len, forms)))
    flat = [form for of_word in forms for form in of_word]
    scores = np.array(
        [
            [_found(of_member, form) for of_member in votes]
            for votes, of_word in zip(hypotheses, forms, strict=True)
            for form in of_word
        ]
    ).reshape(len(flat), decoder.size)
    open_rows = np.flatnonzero(np.isinf(scores).any(axis=1))
    forced = decoder.scores(encoded, askers[open_rows], [flat[i] for i in open_rows], batch_size)
    scores[open_rows] = np.maximum(scores[open_rows], forced)
    means = scores.clip(min=_LEAST_SCORE).mean(axis=1)
    ranked: list[list[Candidate]] = [[] for _ in forms]
    for row in np.argsort(-means, kind="stable").tolist():
        ranked[askers[row]].append(Candidate(flat[row], float(means[row])))
    return ranked


def _found(of_member: Hypotheses, wanted: str) -> float:
    for form, score in of_member:
        if form == wanted:
            return score
    return -math.inf
