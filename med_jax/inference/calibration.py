"""From the ensemble's scores to probabilities that match how often it is right."""

import dataclasses
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from med_jax.core.io import files
from med_jax.core.storage import folder

_FILE = "calibration.json"
_MOST_CERTAIN = 1e-5
# The usual slope and intercept, and how strongly a few rows are pulled towards them.
_USUAL = np.array([0.8, 0.3])
_PULL = np.array([30.0, 4.0])


@dataclasses.dataclass(frozen=True)
class Estimate:
    """The accuracy on `count` rows that the members had not seen, with a 95% margin."""

    accuracy: float
    margin: float
    count: int
    from_dev: bool

    def __str__(self) -> str:
        words, rows = (
            ("words like dev's", "rows") if self.from_dev else ("new words", "held-out rows")
        )
        return (
            f"On {words}, expect about {self.accuracy:.1f}% right "
            f"(± {self.margin:.1f}, from {self.count:,} {rows})."
        )


@dataclasses.dataclass(frozen=True)
class Calibration:
    """Platt scaling: the log-odds of being right are linear in those that the ensemble gives."""

    slope: float = float(_USUAL[0])
    intercept: float = float(_USUAL[1])
    estimate: Estimate | None = None

    @classmethod
    def fit(cls, scores: Sequence[float], right: Sequence[bool], estimate: Estimate) -> Self:
        from scipy import optimize, special

        features = np.stack([list(map(_log_odds, scores)), np.ones(len(scores))], axis=1)

        def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
            log_odds, shift = features @ weights, weights - _USUAL
            value = (np.logaddexp(0, log_odds) - log_odds * right).sum() + _PULL @ shift**2 / 2
            return value, features.T @ (special.expit(log_odds) - right) + _PULL * shift

        weights = optimize.minimize(cost, _USUAL, jac=True).x
        # A higher score never means less confidence.
        return cls(max(0.01, float(weights[0])), float(weights[1]), estimate)

    @classmethod
    def read(cls, model_dir: Path) -> Self:
        """The usual calibration, where a model has none of its own."""
        if not (path := model_dir / _FILE).exists():
            return cls()
        with folder.reading(path):
            content = json.loads(path.read_bytes())
            estimate = Estimate(**content["estimate"])
            return cls(float(content["slope"]), float(content["intercept"]), estimate)

    def with_more_data(self, growth: float) -> Self:
        """For `growth` times the training data, which raises the odds of a right answer as much."""
        estimate = self.estimate
        if estimate:
            right, wrong = growth * estimate.accuracy, 100 - estimate.accuracy
            estimate = dataclasses.replace(estimate, accuracy=100 * right / (right + wrong))
        return type(self)(self.slope, self.intercept + math.log(growth), estimate)

    def write(self, model_dir: Path) -> None:
        files.write_lines(model_dir / _FILE, [json.dumps(dataclasses.asdict(self))])

    def probabilities(self, scores: Sequence[float]) -> list[float]:
        """For one query's forms, best first. They never rise, and add up to 1 at most."""
        first, *rest = (
            1 / (1 + math.exp(-self.slope * _log_odds(score) - self.intercept)) for score in scores
        )
        shrinkage = min(1, (1 - first) / sum(rest)) if rest else 1
        return [first, *(min(first, shrinkage * chance) for chance in rest)]


def _log_odds(score: float) -> float:
    score = min(score, -_MOST_CERTAIN)
    return score - math.log(-math.expm1(score))
