"""The one place where signals become a score, whether the core measured them or a model did."""

import math
from typing import Final, final

from librt.vecs import vec

from pincite.core.judge.forest import Forest

_SUREST: Final = 0.999


@final
class Bounds:
    """Where a rule knows better than the fitted weights, it sets the range that their score is mapped into."""

    def __init__(self, low: float, high: float) -> None:
        self.low = low
        self.high = high

    def place(self, probability: float) -> float:
        return self.low + (self.high - self.low) * probability


@final
class Signals:
    """All that is known of one claim. A model adds its own measurements under its name."""

    def __init__(self, features: list[float], bounds: Bounds) -> None:
        self.features = (
            vec[float](features) if features else vec[float]()
        )  # even an empty list is slow to convert
        self.bounds = bounds
        self.chance = 0.0  # of support, before the bounds; set by the scorer
        self.of_models: dict[str, list[float]] = {}


@final
class Scorer:
    """`model_weights` has, for each model, a bias, the weight of the score so far, and one weight a signal."""

    def __init__(
        self,
        bias: float,
        weights: list[float],
        forest: Forest,
        forest_weight: float,
        model_weights: dict[str, list[float]],
    ) -> None:
        self._bias = bias
        self._weights = vec[float](weights)
        self._forest = forest
        self._forest_weight = forest_weight
        self._model_weights = model_weights

    def log_odds(self, measurements: list[float]) -> float:
        """By the core's measurements alone, before any rule has its say."""
        return self._log_odds(vec[float](measurements))

    def _log_odds(self, measurements: vec[float]) -> float:
        total = self._bias + self._forest_weight * self._forest.descend(measurements)
        for at in range(len(self._weights)):
            total += self._weights[at] * measurements[at]
        return total

    def score(self, signals: Signals) -> float:
        signals.chance = _logistic(self._log_odds(signals.features)) if len(signals.features) else 0.0
        score = signals.bounds.place(signals.chance)
        for model, values in signals.of_models.items():
            weights = self._model_weights[model]
            total = weights[0] + weights[1] * logit(score)
            for at, value in enumerate(values):
                total += weights[at + 2] * value
            score = _logistic(total)
            if model == "embeddings":  # similarity cannot see a wrong word, so it lowers no rule's floor
                score = max(score, signals.bounds.low)
        return score


def logit(probability: float) -> float:
    clipped = min(max(probability, 1.0 - _SUREST), _SUREST)
    return math.log(clipped / (1.0 - clipped))


def _logistic(log_odds: float) -> float:
    return 1.0 / (1.0 + math.exp(-max(log_odds, -50.0)))
