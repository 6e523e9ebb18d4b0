"""Fits the built-in support model to the public data sets, and reports held-out figures.

python -m benchmarks.accuracy DATA_DIR [--write] [--by-set] [--presets] [--peer] [--only SET ...]
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.trees import grow
from benchmarks.workloads import read_records
from pincite import CitationConfig, Citer
from pincite.core.conflicts.rules import RULES
from pincite.core.lookup.looking_up import LOOKUP_RULES
from pincite.engine.calibration import DEFAULT_FILE, Calibration, Thresholds
from pincite.evaluation.fitting import FOLDS, Examples, balancing_weights, examples_of, fit, fit_marker_bias
from pincite.evaluation.labels import LabelledAnswer, labelled_answer
from pincite.evaluation.scoring import Scorecard
from pincite_schemas import convert_answer

# Each set's say in the fit, whatever its size. ragtruth is the closest to real traffic. quotesum has no
# statuses, and ragtruth_data2txt's records are for academic use, so those two are only measured.
SHARES = {
    "ragtruth": 8,
    "wice": 2.5,
    "summedits": 1.5,
    "contractnli": 1.5,
    "expertqa": 2,
    "quotesum": 0,
    "ragtruth_data2txt": 0,
    "d2t_eval": 2,
    "infotabs": 1.5,
    "tabfact": 0.7,
    "bump": 2,
    "factcheck": 2,
    "verifiability": 0.7,
    "hagrid": 0.7,
    "citecheck": 0.7,
    "citation_integrity": 0.5,
    "begin": 0.5,
    "fm2": 0.5,
    "fever_symmetric": 0.3,
    "klue_nli": 0.3,
    "factcg": 0.5,
}
MODEL_LABELLED = {"factcg"}  # fitted to, and never measured with
LONGEST_FAIR_SOURCE = {"verifiability": 1500}  # a longer one gives the label away
EXAMPLES_WORTH = 20_000
# A false alarm counts a little more than a miss.
FALSE_ALARM_COST = 1.17
MARKER_SET, MARKER_FALSE_ALARMS = "expertqa", 0.25
BLANK = Calibration(bias=0, weights={}, thresholds=Thresholds(strict=0.65, balanced=0.5, permissive=0.35))

Sets = dict[str, list[LabelledAnswer]]


def read_sets(data_dir: Path, names=SHARES) -> Sets:
    return {
        name: [
            labelled_answer(convert_answer(record), record)
            for record in read_records(next(data_dir.rglob(f"{name}.jsonl.gz")))
        ]
        for name in names
    }


def is_fair(name: str, labelled: LabelledAnswer) -> bool:
    longest = LONGEST_FAIR_SOURCE.get(name)
    return longest is None or all(len(source.text) <= longest for source in labelled.event.sources)


def gather(sets: Sets) -> dict[str, Examples]:
    citer = Citer()
    return {
        name: examples_of(citer, [each for each in answers if is_fair(name, each)])
        for name, answers in sets.items()
    }


def fit_model(by_set: dict[str, Examples], without_fold=None, without_set=None) -> Calibration:
    examples, weights = [], []
    for name, found in by_set.items():
        if SHARES[name] and name != without_set:
            claims = [example for example in found.claims if example.fold != without_fold]
            examples += claims
            weights.append(balancing_weights(claims, SHARES[name] / sum(SHARES.values()) * EXAMPLES_WORTH))
    weights = np.concatenate(weights)
    weights[[example.supported for example in examples]] *= FALSE_ALARM_COST
    model = grow(examples, weights, fit(examples, weights, BLANK))
    markers = [example for example in by_set[MARKER_SET].markers if example.fold != without_fold]
    return fit_marker_bias(markers, model, MARKER_FALSE_ALARMS)


def fit_by_fold(by_set: dict[str, Examples]) -> list[Calibration]:
    return [fit_model(by_set, without_fold=fold) for fold in range(FOLDS)]


def held_out_citers(models: list[Calibration], **settings) -> list[Citer]:
    with tempfile.TemporaryDirectory() as folder:
        citers = []
        for model in models:
            model.save(Path(folder) / "fold.json")
            citers.append(Citer(CitationConfig(calibration=f"{folder}/fold.json", **settings)))
        return citers


def report(name: str, answers: list[LabelledAnswer], cite) -> None:
    scorecard = Scorecard()
    for labelled in answers:
        scorecard.add(labelled, cite(labelled))
    figures = "  ".join(f"{figure} {value}" for figure, value in scorecard.figures().items())
    print(f"  {name:19}{figures}", flush=True)


def report_by_fold(sets: Sets, models: list[Calibration], preset: str) -> None:
    print(f"pincite, {preset}, held out by source document")
    citers = held_out_citers(models, preset=preset)
    for name, answers in sets.items():
        report(name, answers, lambda each: citers[each.fold(FOLDS)].cite(each.event))


def report_by_set(sets: Sets, by_set: dict[str, Examples]) -> None:
    print("pincite, balanced, each set by a model that was fitted without it")
    for name, answers in sets.items():
        [citer] = held_out_citers([fit_model(by_set, without_set=name)])
        report(name, answers, lambda each, citer=citer: citer.cite(each.event))


def report_rules(by_set: dict[str, Examples]) -> None:
    fired: Counter[tuple[str, str]] = Counter()
    right: Counter[tuple[str, str]] = Counter()
    for found in by_set.values():
        for example in found.claims:
            fired.update(example.rules)
            right.update(() if example.supported else example.rules)
    print("rules: fired, right")
    for rule in [*(each.id for each in RULES), *LOOKUP_RULES]:
        for key in sorted(key for key in fired if key[0] == rule) or [(rule, "")]:
            print(f"  {key[0]:20}{key[1]:20}{fired[key]:6}{right[key]:6}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the built-in model")
    parser.add_argument("--by-set", action="store_true", help="hold out whole sets, not source documents")
    parser.add_argument("--presets", action="store_true", help="also report strict and permissive")
    parser.add_argument("--peer", action="store_true", help="also report cite-right")
    parser.add_argument("--only", nargs="+", choices=SHARES, metavar="SET", help="report on these sets alone")
    arguments = parser.parse_args()
    sets = read_sets(arguments.data_dir)
    by_set = gather(sets)
    if arguments.write:
        fit_model(by_set).save(DEFAULT_FILE)
    measured = {name: sets[name] for name in arguments.only or SHARES if name not in MODEL_LABELLED}
    if arguments.by_set:
        report_by_set(measured, by_set)
    else:
        models = fit_by_fold(by_set)
        for preset in ("balanced", "strict", "permissive") if arguments.presets else ("balanced",):
            report_by_fold(measured, models, preset)
    report_rules({name: by_set[name] for name in measured})
    if arguments.peer:
        from benchmarks.peer import peer_event

        print("cite-right")
        for name, answers in measured.items():
            report(name, answers, lambda each: peer_event(each.event))


if __name__ == "__main__":
    main()
