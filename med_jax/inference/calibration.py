"""Turns the ensemble's scores into probabilities that match how often it is right."""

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
_LEAST_DOUBT = 1e-5
# A Gaussian prior on (slope, intercept), which keeps a fit to few rows near typical values.
_PRIOR_MEAN = np.array([0.8, 0.3])
_PRIOR_PRECISION = np.array([30.0, 4.0])


@dataclasses.dataclass(frozen=True)
class Estimate:
    """A model's accuracy, as measured on rows that it was not trained on.

    Attributes:
        accuracy: the percentage of right answers.
        margin: the 95% margin of error, in percentage points.
        count: the number of rows.
        from_dev: whether the rows came from a dev table, and not from the training table.
    """

    accuracy: float
    margin: float
    count: int
    from_dev: bool

    def __str__(self) -> str:
        words = "words like dev's" if self.from_dev else "new words"
        rows = "rows" if self.from_dev else "held-out rows"
        return (
            f"On {words}, expect about {self.accuracy:.1f}% right "
            f"(± {self.margin:.1f}, from {self.count:,} {rows})."
        )


@dataclasses.dataclass(frozen=True)
class Calibration:
    """Platt scaling: the log-odds of being right are linear in the ensemble's own log-odds.

    Attributes:
        slope: the factor on the ensemble's log-odds.
        intercept: the term added to them.
        estimate: the accuracy measured along with the fit; None for the default calibration.
    """

    slope: float = float(_PRIOR_MEAN[0])
    intercept: float = float(_PRIOR_MEAN[1])
    estimate: Estimate | None = None

    @classmethod
    def fit(cls, scores: Sequence[float], right: Sequence[bool], estimate: Estimate) -> Self:
        """Fits the slope and intercept by logistic regression, with a prior on both.

        Args:
            scores: the ensemble's log-probability for each of its answers to held-out rows.
            right: whether each answer was right.
            estimate: the accuracy to store with the fit.

        Returns:
            The fitted calibration, whose slope is always positive.

        >>> from med_jax import Calibration, Estimate
        >>> fit = Calibration.fit([-0.1, -3.0], [True, False], Estimate(50.0, 40.0, 2, False))
        >>> fit.slope > 0
        True
        """
        from scipy import optimize, special

        features = np.stack([list(map(_log_odds, scores)), np.ones(len(scores))], axis=1)

        def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
            log_odds, shift = features @ weights, weights - _PRIOR_MEAN
            loss = (np.logaddexp(0, log_odds) - log_odds * right).sum()
            gradient = features.T @ (special.expit(log_odds) - right)
            return loss + _PRIOR_PRECISION @ shift**2 / 2, gradient + _PRIOR_PRECISION * shift

        weights = optimize.minimize(cost, _PRIOR_MEAN, jac=True).x
        # A higher score never means less confidence.
        return cls(max(0.01, float(weights[0])), float(weights[1]), estimate)

    @classmethod
    def read(cls, model_dir: Path) -> Self:
        """Reads a model's calibration.

        Args:
            model_dir: the model's folder.

        Returns:
            The stored calibration, or the default one if the model has none.

        Raises:
            UserError: if the file is damaged.

        >>> from pathlib import Path
        >>> from med_jax import Calibration
        >>> Calibration.read(Path("runs/spanish")).estimate.from_dev
        False
        """
        if not (path := model_dir / _FILE).exists():
            return cls()
        with folder.reading(path):
            content = json.loads(path.read_bytes())
            estimate = content["estimate"] and Estimate(**content["estimate"])
            return cls(float(content["slope"]), float(content["intercept"]), estimate)

    def with_more_data(self, growth: float) -> Self:
        """Adjusts the calibration for a model that is trained on more data.

        Args:
            growth: the ratio of the sizes of the training sets. The odds of a right answer are
                taken to grow by the same factor.

        Returns:
            A calibration with the intercept and the estimated accuracy adjusted.

        >>> from med_jax import Calibration, Estimate
        >>> calibration = Calibration(estimate=Estimate(50.0, 5.0, 400, False))
        >>> calibration.with_more_data(3).estimate.accuracy
        75.0
        """
        if estimate := self.estimate:
            right, wrong = growth * estimate.accuracy, 100 - estimate.accuracy
            estimate = dataclasses.replace(estimate, accuracy=100 * right / (right + wrong))
        return type(self)(self.slope, self.intercept + math.log(growth), estimate)

    def write(self, model_dir: Path) -> None:
        """Writes `calibration.json`.

        Args:
            model_dir: the model's folder, which must exist.

        Raises:
            UserError: if the file cannot be written.

        >>> from pathlib import Path
        >>> from med_jax import Calibration
        >>> calibration = Calibration.read(Path("runs/spanish"))
        >>> folder = Path("runs/calibration-copy")
        >>> folder.mkdir(exist_ok=True)
        >>> calibration.write(folder)
        >>> Calibration.read(folder) == calibration
        True
        """
        files.write_lines(model_dir / _FILE, [json.dumps(dataclasses.asdict(self))])

    def probabilities(self, scores: Sequence[float]) -> list[float]:
        """Converts the scores of one query's forms to probabilities of being right.

        Args:
            scores: the ensemble's log-probabilities for one or more forms, best first.

        Returns:
            A probability for each form. None exceeds the first, and they add up to 1 at most.

        >>> from med_jax import Calibration
        >>> [round(probability, 2) for probability in Calibration().probabilities([-0.1, -3.0])]
        [0.89, 0.11]
        """
        first, *rest = (
            1 / (1 + math.exp(-self.slope * _log_odds(score) - self.intercept)) for score in scores
        )
        shrinkage = min(1, (1 - first) / sum(rest)) if rest else 1
        return [first, *(min(first, shrinkage * chance) for chance in rest)]


def _log_odds(score: float) -> float:
    """Converts a log-probability to log-odds, which stay finite for a probability of 1."""
    score = min(score, -_LEAST_DOUBT)
    return score - math.log(-math.expm1(score))
