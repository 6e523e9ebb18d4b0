"""The audit's Prometheus metrics."""

from itertools import product
from typing import NamedTuple, get_args

from prometheus_client import CollectorRegistry, Counter

from pincite_schemas import CitationEvent, Finding, Status

_STATUSES = ("supported", "partial", "unsupported")
_PREFIX = "pincite_audit_"


class TwoVerdicts(NamedTuple):
    """Each claim's status and finding, first by the core and then after the second opinion."""

    statuses: list[tuple[Status, Status]]
    findings: list[tuple[Finding, Finding]]
    failed: bool


def compare(core: CitationEvent, audited: CitationEvent) -> TwoVerdicts:
    spans = list(zip(core.spans, audited.spans, strict=True))
    statuses = ((before.status, after.status) for before, after in spans)
    return TwoVerdicts(
        # A second judge may find that a sentence claims nothing, or that it does.
        [pair for pair in statuses if "not_a_claim" not in pair],
        [(before.finding, after.finding) for before, after in spans if before.finding and after.finding],
        any(reason.code == "second_opinion_failed" for span in audited.spans for reason in span.reasons),
    )


class AuditMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        def counter(name: str, text: str, label: str = "", values: tuple[str, ...] = ()) -> Counter:
            made = Counter(_PREFIX + name, text, [label] if label else [], registry=registry)
            for value in values:
                made.labels(value)
            return made

        self._answers = counter("answers", "Answers audited.")
        self._failed = counter("failed", "Audited answers with a claim that got no usable second opinion.")
        self._claims = counter("claims", "Claims, after the second opinion.", "status", _STATUSES)
        self._core_claims = counter("core_claims", "The same claims, by the core alone.", "status", _STATUSES)
        self._overturned = counter(
            "overturned", "Claims whose two-way verdict was changed.", "to", ("supported", "unsupported")
        )
        text = "Claims, by the core's finding and by that after the second opinion."
        self._findings = Counter(f"{_PREFIX}findings", text, ["core", "finding"], registry=registry)
        for findings in product(get_args(Finding), repeat=2):
            self._findings.labels(*findings)

    def count(self, answer: TwoVerdicts) -> None:
        self._answers.inc()
        self._failed.inc(answer.failed)
        for findings in answer.findings:
            self._findings.labels(*findings).inc()
        for before, after in answer.statuses:
            self._core_claims.labels(before).inc()
            self._claims.labels(after).inc()
            # Between partial and unsupported nothing is overturned, since neither is support.
            if (before == "supported") != (after == "supported"):
                self._overturned.labels("supported" if after == "supported" else "unsupported").inc()
