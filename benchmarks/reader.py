"""Fits how the reader's signals join the core's score, and reports each set by weights fitted without it.

python -m benchmarks.reader DATA_DIR --cache FILE [--write] [--speed] [--claims SET N ...] [--cases FILE ...]

It needs the `nli` extra. The first run reads about 1,800 pairs; later ones take them from the cache.
"""

import argparse
import json
import random
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy import read_sets
from pincite import Citer
from pincite.config import DEFAULT_CONFIG
from pincite.core.judge.checker import Grade
from pincite.core.judge.findings import finding_of
from pincite.engine.calibration import MODEL_WEIGHTS_FILE, _model_weights
from pincite.evaluation.fitting import logistic_regression
from pincite.evaluation.labels import Label, LabelledAnswer
from pincite.evaluation.scoring import Prediction, area_under_roc, balanced_accuracy
from pincite.tiers.entailment import SIGNALS, Asked, follow, signals, takes
from pincite.tiers.reader.backends import TorchClassifier, fastest_classifier
from pincite.tiers.reader.model import Reading, ReadingModel, classes_of, reading_model
from pincite_schemas import convert_answer

MODEL = DEFAULT_CONFIG.nli_model
# Each set's say in the fit. ragtruth_data2txt's records are for academic use, so it is only measured.
SHARES = {"ragtruth": 2, "wice": 1, "summedits": 1, "factcheck": 1, "contractnli": 1, "ragtruth_data2txt": 0}
CLAIMS_A_SET = 300
CLAIMS_TIMED = 100


class Sampled(NamedTuple):
    """A labelled claim, and how many of its set it stands for."""

    labelled: LabelledAnswer
    label: Label
    weight: float

    @property
    def supported(self) -> bool:
        return self.label.status == "supported"


class Cache:
    """The model's readings, a line of JSON each."""

    def __init__(self, path: Path) -> None:
        self._path = path
        lines = map(json.loads, path.read_text().splitlines() if path.exists() else [])
        self._known = {(premise, claim): Reading(*chances) for premise, claim, *chances in lines}

    def __call__(self, pair) -> Reading:
        if pair not in self._known:
            [self._known[pair]] = reading_model(MODEL).read([pair])
            with self._path.open("a") as file:
                print(json.dumps([*pair, *self._known[pair]]), file=file)
        return self._known[pair]


def read_cases(path: Path) -> list[Sampled]:
    """Every claim on which a file of cases expects one side."""
    claims = []
    for case in map(json.loads, path.read_text().splitlines()):
        labelled = LabelledAnswer(convert_answer(case), [])
        for claim in case["expect"].get("claims", []):
            if claim["status"] == ["supported"] or "supported" not in claim["status"]:
                start = case["answer"].index(claim["text"])
                claims.append(
                    Sampled(labelled, Label(start, start + len(claim["text"]), claim["status"][0]), 1)
                )
    return claims


def sample(answers, count: int) -> list[Sampled]:
    """As evenly split between supported claims and others as the set allows."""
    claims = [(each, label) for each in answers for label in each.labels if label.status]
    random.Random(0).shuffle(claims)
    sides = ([c for c in claims if (c[1].status == "supported") == side] for side in (True, False))
    fewer, more = sorted(sides, key=len)
    half = min(len(fewer), count // 2)
    sizes = ((fewer, half), (more, count - half))
    return [Sampled(*claim, len(side) / size) for side, size in sizes for claim in side[:size]]


def by_core(citer: Citer, claim: Sampled) -> list[Asked]:
    checker = citer._checker(claim.labelled.event)
    spans = [s for s in checker.layout.spans if s.first < s.last and claim.label.is_about(s.start, s.end)]
    return [
        Asked(checker, each) for s in spans for each in checker.grade(s, s.first, s.last, None).judgements
    ]


def example(asked: list[Asked], read) -> list[float] | None:
    """The inputs of the part that the reader doubts most."""
    rows = [[1.0, *signals(each.judgement, read(each.pair()))] for each in asked if takes(each.judgement)]
    return min(rows, key=lambda row: row[1] + row[2], default=None)


def fit(samples, examples, without=None) -> list[float]:
    rows, wanted, weights = [], [], []
    for name, claims in samples.items():
        good = sum(claim.supported for claim in claims)
        for claim, row in zip(claims, examples[name], strict=True):
            if row and name != without:
                rows.append(row)
                wanted.append(claim.supported)
                weights.append(
                    SHARES.get(name, 1) * CLAIMS_A_SET / 2 / (good if claim.supported else len(claims) - good)
                )
    prior = np.zeros(1 + len(SIGNALS))
    bias, *others = logistic_regression(np.array(rows), np.array(wanted, float), np.array(weights), prior)
    return [round(float(weight), 3) for weight in (bias, 0.0, *others)]


def with_reader(asked: list[Asked], read) -> list[Asked]:
    for each in asked:
        if takes(each.judgement):
            follow(each, read(each.pair()))
    return asked


def verdict(asked: list[Asked]) -> tuple[float, str]:
    grade = Grade([each.judgement for each in asked])
    return (grade.score(), finding_of(grade, grade.score() >= 0.5)) if asked else (1.0, "backed")


def figures(claims: list[Sampled], verdicts) -> str:
    outcomes = [
        Prediction(c.supported, score >= 0.5, score) for c, (score, _) in zip(claims, verdicts, strict=True)
    ]

    def share(findings, sides) -> float:
        among = [
            (c.weight, found) for c, (_, found) in zip(claims, verdicts, strict=True) if c.supported in sides
        ]
        return 100 * sum(weight for weight, found in among if found in findings) / sum(w for w, _ in among)

    condemned = ("contradicted", "not_found")
    return (
        f"balanced_accuracy {100 * balanced_accuracy(outcomes):.1f}  auc {100 * area_under_roc(outcomes):.1f}"
        f"  undecided {share(['undecided'], [True, False]):.1f}  good_condemned {share(condemned, [True]):.1f}"
        f"  good_contradicted {share(['contradicted'], [True]):.1f}"
        f"  bad_condemned {share(condemned, [False]):.1f}  bad_backed {share(['backed'], [False]):.1f}"
    )


def report_speed(citer: Citer, claims: list[Sampled]) -> None:
    """Both forms read each claim in turn, so that they share whatever else the machine is doing."""
    classifiers = {"PyTorch": TorchClassifier(MODEL, "cpu"), "converted": fastest_classifier(MODEL)}
    models = {name: ReadingModel(each, classes_of(MODEL)) for name, each in classifiers.items()}
    seconds, accepted = dict.fromkeys(models, 0.0), {name: [] for name in models}
    read = [claim for claim in claims if any(takes(each.judgement) for each in by_core(citer, claim))]
    for claim in random.Random(0).sample(read, CLAIMS_TIMED):
        for name, model in models.items():
            asked, started = by_core(citer, claim), time.process_time()
            with_reader(asked, lambda pair, model=model: model.read([pair])[0])
            seconds[name] += time.process_time() - started
            accepted[name].append(verdict(asked)[0] >= 0.5)
    print(
        *(f"{name} {1000 * each / CLAIMS_TIMED:.0f} ms of CPU a claim" for name, each in seconds.items()),
        sep=", ",
    )
    print(f"the same verdict on {np.equal(*accepted.values()).sum()} of {CLAIMS_TIMED} claims")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="keeps the model's readings")
    parser.add_argument("--write", action="store_true", help="replace the built-in weights")
    parser.add_argument("--speed", action="store_true", help="only compare the converted model with PyTorch")
    parser.add_argument(
        "--claims", nargs=2, action="append", default=[], metavar=("SET", "N"), help="not 300"
    )
    parser.add_argument(
        "--cases", nargs="+", type=Path, default=[], help="files of cases, each a further set"
    )
    arguments = parser.parse_args()
    read, citer = Cache(arguments.cache), Citer(cache_bytes=2**29)
    citer._pipeline._options.has_tiers = True
    counts = dict.fromkeys(SHARES, CLAIMS_A_SET) | {name: int(count) for name, count in arguments.claims}
    sets = read_sets(arguments.data_dir, [name for name in SHARES if counts[name]])
    samples = {name: sample(answers, counts[name]) for name, answers in sets.items()}
    samples |= {path.stem: read_cases(path) for path in arguments.cases}
    if arguments.speed:
        return report_speed(citer, [claim for claims in samples.values() for claim in claims])
    asked = {name: [by_core(citer, claim) for claim in claims] for name, claims in samples.items()}
    examples = {name: [example(each, read) for each in asked[name]] for name in samples}
    for name, claims in samples.items():
        print(f"{name}: {len(claims)} claims, {sum(claim.supported for claim in claims)} supported")
        print("  core   ", figures(claims, [verdict(each) for each in asked[name]]))
        _model_weights()["nli"] = fit(samples, examples, without=name)  # the scorer holds this very table
        print("  reader ", figures(claims, [verdict(with_reader(each, read)) for each in asked[name]]))
    fitted = dict(zip(["bias", "core_score", *SIGNALS], fit(samples, examples), strict=True))
    print(fitted)
    if arguments.write:
        weights = json.loads(MODEL_WEIGHTS_FILE.read_text()) | {"nli": fitted}
        MODEL_WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
