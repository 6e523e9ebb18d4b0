"""Fits the built-in support model to the public data sets, and reports cross-validated figures.

python -m benchmarks.accuracy DATA_DIR [--write] [--presets] [--peer]
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.peer import peer_event
from benchmarks.workloads import read_records
from pincite import CitationConfig, Citer
from pincite.core.conflicts.rules import RULES
from pincite.engine.calibration import DEFAULT_FILE, Calibration, Thresholds
from pincite.evaluation.fitting import (
    FOLDS,
    balancing_weights,
    examples_of,
    fit,
    fit_marker_bias,
    fit_without,
)
from pincite.evaluation.labels import LabelledAnswer, labelled_answer
from pincite.evaluation.scoring import Scorecard
from pincite_schemas import convert_answer

# Each set's say in the fit. ragtruth is the largest and the closest to real traffic; quotesum has no statuses.
SHARES = {
    "ragtruth": 0.42,
    "wice": 0.15,
    "summedits": 0.11,
    "contractnli": 0.1,
    "expertqa": 0.22,
    "quotesum": 0,
}
# A false alarm counts a little more than a miss, which keeps them under 20% on ragtruth.
FALSE_ALARM_COST = 1.1
# Only expertqa has labelled markers. Their balanced accuracy is the same at any rate from 0.2 to 0.35.
MARKER_FALSE_ALARMS = 0.25
BLANK = Calibration(bias=0, weights={}, thresholds=Thresholds(strict=0.65, balanced=0.5, permissive=0.35))


def read_sets(data_dir: Path) -> dict[str, list[LabelledAnswer]]:
    return {
        name: [
            labelled_answer(convert_answer(record), record)
            for record in read_records(data_dir / f"{name}.jsonl.gz")
        ]
        for name in SHARES
    }


def fit_models(sets: dict[str, list[LabelledAnswer]]) -> tuple[Calibration, list[Calibration]]:
    """The model fitted to everything, and one for each fold, fitted without it."""
    by_set = {name: examples_of(Citer(), answers) for name, answers in sets.items() if SHARES[name]}
    examples = [example for found in by_set.values() for example in found.claims]
    markers = [example for found in by_set.values() for example in found.markers]
    weights = np.concatenate(
        [balancing_weights(found.claims, SHARES[name] * len(examples)) for name, found in by_set.items()]
    )
    weights[[example.supported for example in examples]] *= FALSE_ALARM_COST
    return fit_marker_bias(markers, fit(examples, weights, BLANK), MARKER_FALSE_ALARMS), [
        fit_marker_bias(
            [marker for marker in markers if marker.fold != fold],
            fit_without(fold, examples, weights, BLANK),
            MARKER_FALSE_ALARMS,
        )
        for fold in range(FOLDS)
    ]


def held_out_citers(models: list[Calibration], **settings) -> list[Citer]:
    with tempfile.TemporaryDirectory() as folder:
        citers = []
        for model in models:
            model.save(Path(folder) / "fold.json")
            citers.append(Citer(CitationConfig(calibration=f"{folder}/fold.json", **settings)))
        return citers


def report(title: str, sets: dict[str, list[LabelledAnswer]], cite) -> None:
    print(title)
    for name, answers in sets.items():
        scorecard = Scorecard()
        for labelled in answers:
            scorecard.add(labelled, cite(labelled))
        print(
            f"  {name:12}",
            "  ".join(f"{figure} {value}" for figure, value in scorecard.figures().items()),
            flush=True,
        )


def report_rules(sets: dict[str, list[LabelledAnswer]]) -> None:
    fired: Counter[tuple[str, str]] = Counter()
    right: Counter[tuple[str, str]] = Counter()
    for answers in sets.values():
        for example in examples_of(Citer(), answers).claims:
            fired.update(example.rules)
            right.update(() if example.supported else example.rules)
    print("rules: fired, right")
    for rule in RULES:
        for key in sorted(key for key in fired if key[0] == rule.id) or [(rule.id, "")]:
            print(f"  {key[0]:16}{key[1]:20}{fired[key]:6}{right[key]:6}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the built-in weights")
    parser.add_argument("--presets", action="store_true", help="also report strict and permissive")
    parser.add_argument("--peer", action="store_true", help="also report cite-right")
    arguments = parser.parse_args()
    sets = read_sets(arguments.data_dir)
    whole, by_fold = fit_models(sets)
    if arguments.write:
        whole.save(DEFAULT_FILE)
    for preset in ("balanced", "strict", "permissive") if arguments.presets else ("balanced",):
        citers = held_out_citers(by_fold, preset=preset)
        report(
            f"pincite, {preset}, held out",
            sets,
            lambda each, citers=citers: citers[each.fold(FOLDS)].cite(each.event),
        )
    report_rules(sets)
    if arguments.peer:
        report("cite-right", sets, lambda each: peer_event(each.event))


if __name__ == "__main__":
    main()
