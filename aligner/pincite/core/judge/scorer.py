"""Turns measurements into the chance that the sources support a claim."""

import math
from typing import final

from librt.vecs import vec

from pincite.core.judge.forest import Forest


@final
class Scorer:
    def __init__(self, bias: float, weights: list[float], forest: Forest, forest_weight: float) -> None:
        self._bias = bias
        self._weights = vec[float](weights)
        self._forest = forest
        self._forest_weight = forest_weight

    def log_odds(self, measured: list[float]) -> float:
        return self._log_odds(vec[float](measured))

    def score(self, measured: list[float], low: float, high: float) -> float:
        """For interpreted callers, which must not pass a `vec`."""
        return self.score_of(vec[float](measured), low, high)

    def score_of(self, measurements: vec[float], low: float, high: float) -> float:
        """The chance, mapped into a range."""
        if low == high:
            return low
        return low + (high - low) / (1.0 + math.exp(-max(self._log_odds(measurements), -50.0)))

    def _log_odds(self, measurements: vec[float]) -> float:
        total = self._bias + self._forest_weight * self._forest.descend(measurements)
        for at in range(len(self._weights)):
            total += self._weights[at] * measurements[at]
        return total
