"""Fits the support model's weights and thresholds to labelled answers."""

from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pincite.api.citer import Citer
from pincite.core.judge.judgement import Judgement
from pincite.core.judge.ranges import CHANGED
from pincite.core.judge.signals import FEATURES, MEASUREMENTS
from pincite.engine.calibration import Calibration, Thresholds
from pincite.evaluation.labels import LabelledAnswer
from pincite.sources.offsets import Ruler

Floats = NDArray[np.float64]

FOLDS: Final = 5
MIN_PER_CLASS: Final = 10
# With fewer of either class, chance alone moves an error rate by more than seven points.
ENOUGH_PER_CLASS: Final = 100
_PRESET_GAP: Final = 0.02
_NEWTON_STEPS: Final = 12
# How many examples' worth of trust the starting weights get. It keeps a small label set from overfitting.
_PRIOR_STRENGTH: Final = 30.0
_LOWEST_THRESHOLD: Final = CHANGED.high + 0.01


class Example(NamedTuple):
    """A labelled claim, as the judge saw its weakest part. A rule confines its score to `low` to `high`."""

    features: list[float]
    low: float
    high: float
    supported: bool
    fold: int

    def is_open(self) -> bool:
        """Whether the weights decide, and no rule."""
        return self.high == 1.0 > self.low


def examples_of(citer: Citer, answers: Iterable[LabelledAnswer]) -> list[Example]:
    examples = []
    for labelled in answers:
        event, fold = labelled.event, labelled.fold(FOLDS)
        verdicts = citer._pipeline.judge(event.answer, citer._prepare(event), event.offset_unit, ())
        measure = Ruler(event.answer, event.offset_unit).measure
        graded = list(zip(verdicts.checker.layout.spans, verdicts.grades, strict=True))
        for label in labelled.labels:
            if label.status is not None:
                grades = [
                    grade for span, grade in graded if label.is_about(measure(span.start), measure(span.end))
                ]
                judgements = [each for grade in grades if grade for each in grade.judgements]
                examples.append(_example(judgements, label.status == "supported", fold))
    return examples


def _example(judgements: list[Judgement], supported: bool, fold: int) -> Example:
    blank = [0.0] * len(MEASUREMENTS)
    if not judgements:
        return Example(blank, 1.0, 1.0, supported, fold)
    # Chosen without the weights, so that an earlier fit has no say in this one.
    weakest = min(judgements, key=lambda each: (each.high, list(each.measurements)[:1]))
    return Example(list(weakest.measurements) or blank, weakest.low, weakest.high, supported, fold)


def balancing_weights(examples: Sequence[Example], total: float) -> Floats:
    """Weights that add up to `total`, half for each class."""
    supported = np.array([example.supported for example in examples])
    return np.where(supported, total / 2 / max(1, supported.sum()), total / 2 / max(1, (~supported).sum()))


def logistic_regression(inputs: Floats, wanted: Floats, weights: Floats, prior: Floats) -> Floats:
    """Newton's method, with a pull towards `prior` that is scaled by each input's spread."""
    pull = np.diag(_PRIOR_STRENGTH * (inputs.var(axis=0) + 0.01))
    fitted = np.zeros_like(prior)
    for _ in range(_NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-np.clip(inputs @ fitted, -50, 50)))
        curvature = (inputs.T * (weights * chance * (1 - chance))) @ inputs + pull
        fitted += np.linalg.solve(
            curvature, inputs.T @ (weights * (wanted - chance)) - pull @ (fitted - prior)
        )
    return fitted


def fit(examples: Sequence[Example], weights: Floats, start: Calibration) -> Calibration:
    """The weights that best tell apart the claims that no rule condemns."""
    rows = [number for number, example in enumerate(examples) if example.is_open()]
    if not rows:
        return start
    wanted = np.array([examples[number].supported for number in rows], dtype=float)
    prior = np.array([*start.weight_list(), start.trees_weight, start.bias])
    trees = start.forest().total
    measured = (examples[number].features for number in rows)
    inputs = np.array([[*each[: len(FEATURES)], trees(each), 1.0] for each in measured])
    fitted = logistic_regression(inputs, wanted, weights[rows], prior)
    *feature_weights, trees_weight, bias = (round(float(value), 3) for value in fitted)
    named = dict(zip(FEATURES, feature_weights, strict=True))
    return replace(start, bias=bias, weights=named, trees_weight=trees_weight)


def _held_out_scores(examples: Sequence[Example], weights: Floats, start: Calibration) -> Floats:
    """Each example's score under weights that were fitted without its sources."""
    scorers = []
    for fold in range(FOLDS):
        kept = [number for number, example in enumerate(examples) if example.fold != fold]
        scorers.append(fit([examples[number] for number in kept], weights[kept], start).scorer)
    return np.array([scorers[each.fold].score(each.features, each.low, each.high) for each in examples])


class Fitted(NamedTuple):
    """A calibration, and the held-out false-alarm and miss rates of each preset."""

    calibration: Calibration
    error_rates: dict[str, tuple[float, float]]


def calibrate(examples: Sequence[Example], start: Calibration, false_alarms: float) -> Fitted:
    """`balanced` gets the wanted false-alarm rate, `strict` twice it and `permissive` half."""
    supported = np.array([example.supported for example in examples], dtype=bool)
    if min(supported.sum(), (~supported).sum()) < MIN_PER_CLASS:
        raise ValueError(
            f"labels: calibrating needs at least {MIN_PER_CLASS} supported claims and as many others;"
            f" there are {supported.sum()} and {(~supported).sum()}"
        )
    weights = balancing_weights(examples, len(examples))
    scores = _held_out_scores(examples, weights, start)
    rates = {"strict": min(1.0, 2 * false_alarms), "balanced": false_alarms, "permissive": false_alarms / 2}
    cuts = _kept_apart({preset: _threshold(scores[supported], rate) for preset, rate in rates.items()})
    model = fit(examples, weights, start)
    return Fitted(
        replace(model, thresholds=Thresholds(**cuts)),
        {
            preset: (float(np.mean(scores[supported] < cut)), float(np.mean(scores[~supported] >= cut)))
            for preset, cut in cuts.items()
        },
    )


def _kept_apart(cuts: dict[str, float]) -> dict[str, float]:
    """Tied scores, or rules that flag more than the wanted share, would make the presets the same."""
    balanced = min(max(cuts["balanced"], _LOWEST_THRESHOLD + _PRESET_GAP), 1.0 - _PRESET_GAP)
    return {
        "strict": round(max(cuts["strict"], balanced + _PRESET_GAP), 4),
        "balanced": round(balanced, 4),
        "permissive": round(min(cuts["permissive"], balanced - _PRESET_GAP), 4),
    }


def _threshold(good_scores: Floats, false_alarms: float) -> float:
    """The highest threshold that flags no more than that share of the supported claims."""
    cut = np.sort(good_scores)[min(len(good_scores) - 1, int(false_alarms * len(good_scores)))]
    return max(_LOWEST_THRESHOLD, float(np.floor(cut * 10_000) / 10_000))
