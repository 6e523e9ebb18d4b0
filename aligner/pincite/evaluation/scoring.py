"""Compares citation events with labels."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from pincite.api.flags import claims_of
from pincite.core.judge.table import worst_finding
from pincite.evaluation.labels import GoldSpan, Label, LabelledAnswer
from pincite_schemas import CitationEvent, Decision, Finding, SpanCitations

Ranges = list[tuple[str, int, int]]

_GATES: tuple[Decision, ...] = ("pass", "fail")
_EVIDENCE_FIGURES = ("evidence_hit", "evidence_f1", "highlight_f1")


class Prediction(NamedTuple):
    """What people said of a claim or a marker, and what we said."""

    supported: bool
    accepted: bool
    score: float


class Mistake(NamedTuple):
    answer_id: str
    label: str
    status: str
    score: float
    text: str
    evidence: str | None
    reasons: list[str]


class Scorecard:
    """Collects outcomes, answer by answer."""

    def __init__(self) -> None:
        self.answers = 0
        self._claims: list[Prediction] = []
        self._markers: list[Prediction] = []
        self._evidence: list[tuple[float, float, float]] = []
        self._findings: list[tuple[bool, Finding]] = []
        self._decisions: dict[str, list[Decision | None]] = {"faithful": [], "wrong": []}
        self._mistakes: list[Mistake] = []

    def add(self, labelled: LabelledAnswer, cited: CitationEvent) -> None:
        self.answers += 1
        claims = claims_of(cited)
        if statuses := {label.status for label in labelled.labels if label.status}:
            self._decisions["faithful" if statuses == {"supported"} else "wrong"].append(
                cited.summary.decision
            )
        for label in labelled.labels:
            spans = [span for span in claims if label.holds(span)]
            if label.status is not None:
                self._add_claim(cited.answer_id, label, spans)
            if label.status is not None and any(span.finding for span in claims):
                finding = worst_finding([span.finding for span in spans]) or "backed"
                self._findings.append((label.status == "supported", finding))
            if label.evidence:
                self._evidence.append(_evidence_quality(spans, label.evidence))
            for gold in label.markers or []:
                verdicts = [
                    mark.verdict for span in spans for mark in span.markers if mark.index == gold.index
                ]
                self._markers.append(Prediction(gold.supports, set(verdicts) <= {"ok"}, 0.0))

    def figures(self) -> dict[str, float]:
        """Percentages. A figure that the labels cannot give, such as AUC with one class, is left out."""
        figures = {
            "balanced_accuracy": balanced_accuracy(self._claims),
            "auc": area_under_roc(self._claims),
            "false_alarms": error_rate(self._claims, supported=True),
            "misses": error_rate(self._claims, supported=False),
            "marker_balanced_accuracy": balanced_accuracy(self._markers),
            "good_markers_weak": error_rate(self._markers, supported=True),
            "bad_markers_ok": error_rate(self._markers, supported=False),
            **_finding_rates(self._findings),
            **{
                f"{side}_answers_{decision}ed": decisions.count(decision) / len(decisions)
                for side, decisions in self._decisions.items()
                for decision in _GATES
                if decisions
            },
        }
        for name, values in zip(_EVIDENCE_FIGURES, zip(*self._evidence, strict=True), strict=False):
            figures[name] = fmean(values)
        return {name: round(100 * value, 1) for name, value in figures.items() if value is not None}

    def worst(self, count: int) -> tuple[list[Mistake], list[Mistake]]:
        """The false alarms and the misses that we were surest of."""
        ranked = sorted(self._mistakes, key=lambda mistake: mistake.score)
        false_alarms = [mistake for mistake in ranked if mistake.label == "supported"]
        misses = [mistake for mistake in reversed(ranked) if mistake.label != "supported"]
        return false_alarms[:count], misses[:count]

    def _add_claim(self, answer_id: str, label: Label, spans: list[SpanCitations]) -> None:
        weakest = min(spans, key=lambda span: span.score, default=None)
        accepted = all(span.status == "supported" for span in spans)
        outcome = Prediction(label.status == "supported", accepted, weakest.score if weakest else 1.0)
        self._claims.append(outcome)
        if weakest is not None and accepted != outcome.supported:
            evidence = weakest.citations[0].evidence if weakest.citations else None
            codes = [reason.code for reason in weakest.reasons]
            text = weakest.answer_span.text
            self._mistakes.append(
                Mistake(answer_id, str(label.status), weakest.status, weakest.score, text, evidence, codes)
            )


def _finding_rates(findings: list[tuple[bool, Finding]]) -> dict[str, float]:
    """A claim is condemned if it is `contradicted` or `not_found`."""
    good, bad = ([found for supported, found in findings if supported == side] for side in (True, False))
    if not good or not bad:
        return {}
    rates = {}
    for side, found in (("good", good), ("bad", bad)):
        rates[f"{side}_backed"] = found.count("backed") / len(found)
        rates[f"{side}_contradicted"] = found.count("contradicted") / len(found)
        rates[f"{side}_condemned"] = (found.count("contradicted") + found.count("not_found")) / len(found)
    return rates | {"undecided": (good + bad).count("undecided") / len(findings)}


def error_rate(outcomes: Sequence[Prediction], supported: bool) -> float | None:
    wrong = [outcome.accepted != supported for outcome in outcomes if outcome.supported == supported]
    return fmean(wrong) if wrong else None


def balanced_accuracy(outcomes: Sequence[Prediction]) -> float | None:
    false_alarms, misses = error_rate(outcomes, supported=True), error_rate(outcomes, supported=False)
    return None if false_alarms is None or misses is None else 1 - (false_alarms + misses) / 2


def area_under_roc(outcomes: Sequence[Prediction]) -> float | None:
    """How often a supported claim outscores another; a tie counts half."""
    bad = sorted(outcome.score for outcome in outcomes if not outcome.supported)
    good = [outcome.score for outcome in outcomes if outcome.supported]
    if not bad or not good:
        return None
    return fmean(bisect_left(bad, score) + bisect_right(bad, score) for score in good) / (2 * len(bad))


def _evidence_quality(
    spans: list[SpanCitations], alternatives: list[list[GoldSpan]]
) -> tuple[float, float, float]:
    """Whether the best citations lie half on the gold text or cover half of it, their F1, and their highlights' F1."""
    best = [span.citations[0] for span in spans if span.citations]
    cited = _merged((each.source_id, each.char_start, each.char_end) for each in best)
    highlights = ((each, part) for each in best for part in each.evidence_spans or (each,))
    marked = _merged((each.source_id, part.char_start, part.char_end) for each, part in highlights)
    golds = [
        _merged((str(part.source_id), part.char_start, part.char_end) for part in gold)
        for gold in alternatives
    ]
    hit = any(2 * _shared(cited, gold) >= min(_size(cited), _size(gold)) > 0 for gold in golds)
    return float(hit), max(_f1(cited, gold) for gold in golds), max(_f1(marked, gold) for gold in golds)


def _merged(ranges: Iterable[tuple[str, int, int]]) -> Ranges:
    merged: Ranges = []
    for source, start, end in sorted(ranges):
        if merged and merged[-1][0] == source and start <= merged[-1][2]:
            merged[-1] = (source, merged[-1][1], max(end, merged[-1][2]))
        else:
            merged.append((source, start, end))
    return merged


def _size(ranges: Ranges) -> int:
    return sum(end - start for _, start, end in ranges)


def _shared(one: Ranges, other: Ranges) -> int:
    return _size(one) + _size(other) - _size(_merged(one + other))


def _f1(found: Ranges, gold: Ranges) -> float:
    return 2 * _shared(found, gold) / max(1, _size(found) + _size(gold))
