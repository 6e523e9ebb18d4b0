"""Holds documents out of a reader's training, and measures what it gained on them."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from typing import Final, NamedTuple

import numpy as np

from pincite.evaluation.fitting import Floats
from pincite.evaluation.reader_fitting import ReaderExample, require_both_sides
from pincite.evaluation.report.intervals import Rate
from pincite.evaluation.scoring import Prediction, area_under_roc, balanced_accuracy
from pincite.tiers.reader.cuts import Reading

_HELD_OUT: Final = 0.2
_RESAMPLES: Final = 400
_FIGURES: Final = {"AUC": area_under_roc, "balanced accuracy": balanced_accuracy}


class Gain(NamedTuple):
    """In percent, with 95% intervals."""

    before: Rate
    after: Rate
    gain: Rate


def split_by_document(examples: Sequence[ReaderExample]) -> tuple[list[ReaderExample], list[ReaderExample]]:
    """The claims to train on, and those held out. No held-out document stands in a premise of the first."""
    by_document = _by_document(examples)
    held: list[ReaderExample] = []
    for document in sorted(by_document, key=lambda name: blake2b(name.encode(errors="replace")).digest()):
        if len(held) < _HELD_OUT * len(examples):
            held += [examples[at] for at in by_document[document]]
    unseen = {each.documents[0] for each in held}
    kept = [each for each in examples if unseen.isdisjoint(each.documents)]
    require_both_sides([each.supported for each in held], "the fifth of the documents that is held out")
    require_both_sides([each.supported for each in kept], "training on the documents that are not held out")
    return kept, held


def compare(
    held: Sequence[ReaderExample], before: Sequence[Reading], after: Sequence[Reading]
) -> dict[str, Gain]:
    """The model's own figures, without any fitted cut. The intervals come from drawing documents anew."""
    outcomes = [
        [
            Prediction(one.supported, each.entailment >= 0.5, each.entailment)
            for one, each in zip(held, readings, strict=True)
        ]
        for readings in (before, after)
    ]
    groups = list(_by_document(held).values())
    draws = np.random.default_rng(0).integers(len(groups), size=(_RESAMPLES, len(groups)))
    samples = [[at for group in draw for at in groups[group]] for draw in (range(len(groups)), *draws)]
    changes = {}
    for name, measure in _FIGURES.items():
        measured = ([measure([side[at] for at in sample]) for side in outcomes] for sample in samples)
        old, new = 100 * np.array([pair for pair in measured if None not in pair]).T
        changes[name] = Gain(_estimate(old), _estimate(new), _estimate(new - old))
    return changes


def _estimate(draws: Floats) -> Rate:
    """The first draw is the held-out claims as they are."""
    return Rate(float(draws[0]), *np.percentile(draws, [2.5, 97.5]).tolist())


def _by_document(examples: Sequence[ReaderExample]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for at, example in enumerate(examples):
        places[example.documents[0]].append(at)
    return places
