"""Fits a reader's cuts to labelled claims."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, NamedTuple

import numpy as np
from msgspec.structs import replace

from pincite.api.citer import Citer
from pincite.evaluation.fitting import MIN_PER_CLASS, logistic_regression
from pincite.evaluation.labels import Label, LabelledAnswer
from pincite.tiers.case import Assertion, Case
from pincite.tiers.reader.cuts import Cuts, Reading, Signals
from pincite.tiers.reader.encoding import Pair
from pincite.tiers.reader.judge import Reader
from pincite.tiers.reader.premises import source_of
from pincite.tiers.reader.queries import query_of
from pincite_schemas import Finding

# How often each finding may be given to a claim of the other side.
WRONG_SHARES: Final[dict[Finding, float]] = {"backed": 0.04, "contradicted": 0.005, "not_found": 0.02}
# From the strictest to the loosest, evenly in log-odds.
_HIGH_CUTS: Final = [1.0, *(round(float(1 / (1 + np.exp(-x))), 5) for x in np.arange(9, -0.01, -0.05))]
_LOW_CUTS: Final = [round(1 - cut, 5) for cut in _HIGH_CUTS]


class ReaderExample(NamedTuple):
    """A labelled claim as the reader would be asked about it."""

    pair: Pair
    core_finding: Finding | None
    core_score: float
    label: Label
    documents: list[str]  # those of its premise, the main one first

    @property
    def supported(self) -> bool:
        return self.label.status == "supported"


class Sample(NamedTuple):
    signals: Signals
    supported: bool
    weight: float = 1.0


def claims_under(case: Case, label: Label) -> list[Assertion]:
    return [each for each in case.assertions() if label.holds(each.result)]


def open_case(core: Citer, labelled: LabelledAnswer) -> Case:
    return core._begin(labelled.event, core._prepare(labelled.event)).case


def examples_of(core: Citer, reader: Reader, answers: Iterable[LabelledAnswer]) -> Iterator[ReaderExample]:
    """A label that faults several claims at once does not say which is wrong, and is left out."""
    for labelled in answers:
        case = open_case(core, labelled)
        for label in labelled.labels:
            claims = claims_under(case, label)
            for claim in claims if label.status == "supported" or (label.status and len(claims) == 1) else []:
                query = query_of(case, claim)
                if query and reader.is_for_main(query) and (query := query.fitted(reader.main.model.fits)):
                    documents = [_document(case, sentence) for sentence in query.premise.sentences]
                    yield ReaderExample(
                        query.pair, claim.result.finding, claim.result.score, label, documents
                    )


def _document(case: Case, sentence: int) -> str:
    """An id such as "source-1" recurs in every answer, so only a chunk that knows its place is told by its id."""
    source = case.corpus.sources[source_of(case, sentence)]
    return source.id if source.doc_char_start is not None else source.title or source.text


def samples_of(examples: Sequence[ReaderExample], readings: Iterable[Reading]) -> list[Sample]:
    return [
        Sample(Signals(reading, each.core_finding, each.core_score), each.supported)
        for each, reading in zip(examples, readings, strict=True)
    ]


def require_both_sides(supported: Sequence[bool], purpose: str) -> None:
    good, bad = sum(supported), len(supported) - sum(supported)
    if min(good, bad) < MIN_PER_CLASS:
        raise ValueError(
            f"labels: too few for {purpose}, which needs {MIN_PER_CLASS} supported claims and as many others;"
            f" there are {good} and {bad}, not counting copies and others that the reader does not read"
        )


def fit_cuts(samples: Sequence[Sample], start: Cuts) -> Cuts:
    """Both sides have the same say in the score, and each finding gets the loosest cut that is right enough."""
    wanted = np.array([each.supported for each in samples])
    weights = np.array([each.weight for each in samples])
    weights *= len(samples) / 2 / np.where(wanted, weights[wanted].sum(), weights[~wanted].sum())
    inputs = np.array([each.signals.inputs() for each in samples])
    fitted = logistic_regression(inputs, wanted.astype(float), weights, np.array([0.0, 0.3, 0.0, 0.0]))
    bias, entailment, contradiction, core = fitted.round(3).tolist()
    cuts = replace(start, bias=bias, entailment=entailment, contradiction=contradiction, core=core)
    for finding in WRONG_SHARES:
        cuts = _loosest(cuts, finding, [each for each in samples if each.supported != (finding == "backed")])
    return cuts


def _loosest(cuts: Cuts, finding: Finding, others: Sequence[Sample]) -> Cuts:
    """`others` are the claims that must not get the finding. The core's own proofs are not held against the cut."""
    share = WRONG_SHARES[finding]
    choices = _LOW_CUTS if finding == "not_found" else _HIGH_CUTS
    if share * len(others) < 1:  # too few to show so low a rate
        held = getattr(cuts, finding)
        choices = [cut for cut in choices if (cut <= held if finding == "not_found" else cut >= held)]
    allowed = share * sum(each.weight for each in others)
    open_ones = [each for each in others if each.signals.core_finding not in ("backed", "contradicted")]

    def is_too_loose(cut: float) -> bool:
        tried = replace(cuts, **{finding: cut})
        return sum(each.weight for each in open_ones if tried.finding(each.signals) == finding) > allowed

    return replace(cuts, **{finding: choices[max(0, bisect_left(choices, True, key=is_too_loose) - 1)]})


def with_thresholds(cuts: Cuts, samples: Sequence[Sample], false_alarms: float) -> Cuts:
    """`balanced` flags that share of the supported claims, `strict` twice it and `permissive` half."""
    good = [cuts.score(each.signals) for each in samples if each.supported]
    shares = np.minimum(1, false_alarms * np.array([2, 1, 0.5]))
    strict, balanced, permissive = (np.floor(np.quantile(good, shares, method="lower") * 1e4) / 1e4).tolist()
    return replace(cuts, strict=strict, balanced=balanced, permissive=permissive)
