"""Combines the members' hypotheses into one ranked list of forms for each query."""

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

# If the first two members agree on a form with at least this score, the others are not run.
_SURE_SCORE = math.log(0.8)
# A floor on each member's log-probability for a form, so that one member cannot veto it.
_LEAST_SCORE = -20.0


class Candidate(NamedTuple):
    """A form that the ensemble proposes, with its uncalibrated score."""

    form: str
    score: float  # the mean log-probability, over the members that were asked


def rank(
    config: Config, decoder: EnsembleDecoder, encoded: Encoded, search: Search
) -> list[list[Candidate]]:
    """Returns up to `search.count` candidates for each query, best first.

    The first is chosen as `config.voting` says, and asking for more never changes it.
    """
    beam_size = search.beam_size or config.beam_size
    if config.voting == "majority":
        hypotheses = decoder.hypotheses(encoded, beam_size, search.batch_size)
        sources = np.split(encoded.sources.values, encoded.sources.starts[1:])
        forms = [
            voting.rank_by_majority(votes, config.seed, source.tolist())[:1]
            for votes, source in zip(hypotheses, sources, strict=False)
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
    for candidates, rest in zip(ranked, others, strict=True):
        best = [candidate.form for candidate in candidates]
        candidates += [other for other in rest if other.form not in best]
    return [candidates[: search.count] for candidates in ranked]


def _likeliest(
    decoder: EnsembleDecoder, encoded: Encoded, beam_size: int, batch_size: int | None
) -> list[list[Candidate]]:
    """Returns each query's best form, if any. Only doubtful queries are run by all members."""
    ask = functools.partial(decoder.hypotheses, encoded, beam_size, batch_size)
    hypotheses = ask(asked=FIRST_PAIR)
    sure = list(map(_confident_agreement, hypotheses))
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


def _confident_agreement(votes: Sequence[Hypotheses]) -> list[Candidate]:
    """Returns the form on which the first pair confidently agrees, or an empty list."""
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
    """Ranks each query's `forms` by their mean log-probability over all members.

    Scores come from `hypotheses`. The network runs only on forms that some member did not find.
    """
    owners = np.repeat(np.arange(len(forms)), list(map(len, forms)))
    flat = [form for of_word in forms for form in of_word]
    beam_scores = [
        [next((score for found, score in beam if found == form), -math.inf) for beam in beams]
        for beams, of_word in zip(hypotheses, forms, strict=True)
        for form in of_word
    ]
    scores = np.array(beam_scores).reshape(len(flat), decoder.size)
    unscored = np.flatnonzero(np.isinf(scores).any(axis=1))
    forced = decoder.scores(encoded, owners[unscored], [flat[i] for i in unscored], batch_size)
    scores[unscored] = np.maximum(scores[unscored], forced)
    means = scores.clip(min=_LEAST_SCORE).mean(axis=1)
    ranked: list[list[Candidate]] = [[] for _ in forms]
    for row in np.argsort(-means, kind="stable").tolist():
        ranked[owners[row]].append(Candidate(flat[row], float(means[row])))
    return ranked
