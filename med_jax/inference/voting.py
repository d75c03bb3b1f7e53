"""Ways to merge the members' hypotheses for one query into one ranking."""

import collections
import math
from collections.abc import Sequence

from poet.ties import tie_break_key

# One member's forms with their log-probabilities, best first; −∞ marks an unused beam slot.
Hypotheses = Sequence[tuple[str, float]]


def rank_by_probability(hypotheses: Sequence[Hypotheses]) -> list[str]:
    """Ranks forms by the sum of the members' probabilities for them."""
    scored = [(form, score) for beam in hypotheses for form, score in beam if score > -math.inf]
    # Long forms can be too improbable for a float, so only the ratios are kept.
    best = max((score for _, score in scored), default=0.0)
    totals: dict[str, float] = collections.defaultdict(float)
    for form, score in scored:
        totals[form] += math.exp(score - best)
    return sorted(totals, key=totals.__getitem__, reverse=True)


def rank_by_majority(hypotheses: Sequence[Hypotheses], seed: int, question: object) -> list[str]:
    """Ranks the members' best forms by their votes, as in Kann & Schütze (2016).

    Ties are broken at random, but always the same way for one `seed` and one `question`, which is
    any value that identifies the query.
    """
    votes = collections.Counter(form for (form, score), *_ in hypotheses if score > -math.inf)
    if len(votes) < 2:
        return list(votes)
    return sorted(votes, key=lambda form: (-votes[form], tie_break_key(seed, question, form)))
