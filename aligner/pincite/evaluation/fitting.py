"""Fits the support model's weights and thresholds to labelled answers."""

from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite.calibration import Calibration, Thresholds
from pincite.citer import Citer
from pincite.core.features import FEATURES
from pincite.core.judge import CONTRADICTED
from pincite.evaluation.labels import LabelledAnswer
from pincite.offsets import Ruler

Floats = NDArray[np.float64]

FOLDS: Final = 5
MIN_PER_CLASS: Final = 10
_NEWTON_STEPS: Final = 12
# How many examples' worth of trust the starting weights get. It keeps a small label set from overfitting.
_PRIOR_STRENGTH: Final = 30.0
_LOWEST_THRESHOLD: Final = CONTRADICTED.high + 0.01


class Example(NamedTuple):
    """A labelled claim, as the judge saw its weakest part. A rule confines its score to `low` to `high`."""

    features: list[float]
    low: float
    high: float
    supported: bool
    fold: int


def examples_of(citer: Citer, answers: Iterable[LabelledAnswer]) -> list[Example]:
    examples = []
    for labelled in answers:
        checker = citer._checker(labelled.event)
        measure = Ruler(labelled.event.answer, labelled.event.offset_unit).measure
        claims = [span for span in checker.layout.spans if span.first < span.last]
        for label in labelled.labels:
            if label.status is None:
                continue
            spans = [span for span in claims if label.is_about(measure(span.start), measure(span.end))]
            judgements = [
                each for span in spans for each in checker.grade(span, span.first, span.last, None).judgements
            ]
            # Chosen without the weights, so that an earlier fit has no say in this one.
            weakest = min(
                judgements, key=lambda each: (each.bounds.high, list(each.features)[:1]), default=None
            )
            low, high = (1.0, 1.0) if weakest is None else (weakest.bounds.low, weakest.bounds.high)
            features = list(weakest.features) if weakest and len(weakest.features) else [0.0] * len(FEATURES)
            examples.append(Example(features, low, high, label.status == "supported", labelled.fold(FOLDS)))
    return examples


def balancing_weights(examples: Sequence[Example], total: float) -> Floats:
    """Weights that add up to `total`, half for each class."""
    supported = np.array([example.supported for example in examples])
    return np.where(supported, total / 2 / max(1, supported.sum()), total / 2 / max(1, (~supported).sum()))


def logistic_regression(inputs: Floats, wanted: Floats, weights: Floats, prior: Floats) -> Floats:
    """Newton's method, with a pull towards `prior` that is scaled by each input's spread."""
    pull = np.diag(_PRIOR_STRENGTH * (inputs.var(axis=0) + 0.01))
    fitted = np.zeros_like(prior)
    for _ in range(_NEWTON_STEPS):
        chance = _logistic(inputs @ fitted)
        curvature = (inputs.T * (weights * chance * (1 - chance))) @ inputs + pull
        fitted += np.linalg.solve(
            curvature, inputs.T @ (weights * (wanted - chance)) - pull @ (fitted - prior)
        )
    return fitted


def fit(examples: Sequence[Example], weights: Floats, start: Calibration) -> Calibration:
    """The weights that best tell apart the claims that no rule condemns."""
    rows = [number for number, example in enumerate(examples) if example.high == 1.0 > example.low]
    if not rows:
        return start
    wanted = np.array([examples[number].supported for number in rows], dtype=float)
    prior = np.array([*start.weight_list(), start.bias])
    fitted = logistic_regression(_inputs(examples)[rows], wanted, weights[rows], prior)
    *feature_weights, bias = (round(float(value), 3) for value in fitted)
    return Calibration(
        bias=bias, weights=dict(zip(FEATURES, feature_weights, strict=True)), thresholds=start.thresholds
    )


def fit_without(fold: int, examples: Sequence[Example], weights: Floats, start: Calibration) -> Calibration:
    kept = [number for number, example in enumerate(examples) if example.fold != fold]
    return fit([examples[number] for number in kept], weights[kept], start)


def held_out_scores(examples: Sequence[Example], weights: Floats, start: Calibration) -> Floats:
    """Each example's score under weights that were fitted without its sources."""
    inputs = _inputs(examples)
    low, high, folds = (
        np.array(column)
        for column in zip(*[(each.low, each.high, each.fold) for each in examples], strict=True)
    )
    scores = np.zeros(len(examples))
    for fold in range(FOLDS):
        model = fit_without(fold, examples, weights, start)
        chance = _logistic(inputs @ np.array([*model.weight_list(), model.bias]))
        scores = np.where(folds == fold, low + (high - low) * chance, scores)
    return scores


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
    scores = held_out_scores(examples, weights, start)
    rates = {"strict": min(1.0, 2 * false_alarms), "balanced": false_alarms, "permissive": false_alarms / 2}
    cuts = {preset: _threshold(scores[supported], rate) for preset, rate in rates.items()}
    model = fit(examples, weights, start)
    return Fitted(
        Calibration(bias=model.bias, weights=model.weights, thresholds=Thresholds(**cuts)),
        {
            preset: (float(np.mean(scores[supported] < cut)), float(np.mean(scores[~supported] >= cut)))
            for preset, cut in cuts.items()
        },
    )


def _threshold(good_scores: Floats, false_alarms: float) -> float:
    """The highest threshold that flags no more than that share of the supported claims."""
    ordered = np.sort(good_scores)
    cut = ordered[min(len(ordered) - 1, int(false_alarms * len(ordered)))]
    return max(_LOWEST_THRESHOLD, float(np.floor(cut * 10_000) / 10_000))


def _inputs(examples: Sequence[Example]) -> Floats:
    return np.array([[*example.features, 1.0] for example in examples])


def _logistic(logits: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-np.clip(logits, -50, 50)))
    return chances
