"""Blends a model's signals with the core's score, by weights that `benchmarks/tiers.py` fits."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Final

import msgspec

WEIGHTS_FILE: Final = Path(__file__).parent.parent / "data" / "tiers.json"


@cache
def blend_weights(tier: str) -> list[float]:
    """The bias, the weight of the core's score, then one weight a signal."""
    return list(
        msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, dict[str, float]])[tier].values()
    )


def logit(probability: float) -> float:
    clipped = min(max(probability, 0.001), 0.999)
    return math.log(clipped / (1 - clipped))


def blend(weights: Sequence[float], score: float, signals: Sequence[float]) -> float:
    total = sum(weight * value for weight, value in zip(weights, [1.0, logit(score), *signals], strict=True))
    return 1 / (1 + math.exp(-total))
