"""What a report keeps of each citation event, and the rates that are made of it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite_schemas import CitationEvent, SpanCitations

Table = NDArray[np.float64]

_QUOTE_CHARS = 200
# A source that came as a bare string has this name, which means nothing in another answer.
_MADE_UP_ID = re.compile(r"source-\d+")


class Counts(NamedTuple):
    claims: int
    unsupported: int
    uncited: int
    findings: int
    contradicted: int
    not_found: int
    undecided: int
    markers: int
    weak_support: int
    missing_source: int
    decisions: int
    failed: int


# Each rate is the count of its name over this one.
WHOLES = {
    "unsupported": "claims",
    "contradicted": "findings",
    "not_found": "findings",
    "undecided": "findings",
    "uncited": "claims",
    "weak_support": "markers",
    "missing_source": "markers",
    "failed": "decisions",
}


class Provenance(NamedTuple):
    app: str | None
    model: str | None
    variant: str | None


class DocumentUse(NamedTuple):
    document_id: str
    title: str | None
    flagged: bool


class AnswerOutline(NamedTuple):
    """One answer without its evidence. `quote` is its worst flagged claim, and `why` that claim's first reason."""

    answer_id: str
    provenance: Provenance
    counts: Counts
    reasons: tuple[str, ...]
    documents: tuple[DocumentUse, ...]
    quote: str
    why: str


def claims_of(event: CitationEvent) -> list[SpanCitations]:
    return [span for span in event.spans if span.status != "not_a_claim"]


def outline(event: CitationEvent) -> AnswerOutline:
    claims = claims_of(event)
    flagged = [claim for claim in claims if claim.status != "supported"]
    worst = min(flagged, key=lambda claim: (claim.finding != "contradicted", claim.score), default=None)
    return AnswerOutline(
        event.answer_id,
        Provenance(event.app, event.model, event.variant),
        _count(event, claims),
        tuple(code for claim in flagged for code in dict.fromkeys(reason.code for reason in claim.reasons)),
        _documents(event, claims),
        _shortened(worst.answer_span.text) if worst else "",
        _shortened(worst.reasons[0].message) if worst and worst.reasons else "",
    )


def table_of(outlines: Sequence[AnswerOutline]) -> Table:
    """A row of counts for each answer."""
    return np.array([each.counts for each in outlines], dtype=np.float64).reshape(-1, len(Counts._fields))


def columns(table: Table, rate: str) -> tuple[Table, Table]:
    """The parts and the wholes of a rate."""
    return table[..., Counts._fields.index(rate)], table[..., Counts._fields.index(WHOLES[rate])]


def _count(event: CitationEvent, claims: list[SpanCitations]) -> Counts:
    findings = [claim.finding for claim in claims if claim.finding]
    verdicts = [marker.verdict for span in event.spans for marker in span.markers]
    return Counts(
        claims=len(claims),
        unsupported=sum(claim.status != "supported" for claim in claims),
        uncited=sum(not claim.markers for claim in claims),
        findings=len(findings),
        contradicted=findings.count("contradicted"),
        not_found=findings.count("not_found"),
        undecided=findings.count("undecided"),
        markers=len(verdicts),
        weak_support=verdicts.count("weak_support"),
        missing_source=verdicts.count("missing_source"),
        decisions=int(event.summary.decision is not None),
        failed=int(event.summary.decision == "fail"),
    )


def _documents(event: CitationEvent, claims: list[SpanCitations]) -> tuple[DocumentUse, ...]:
    """A claim rests on the sources that its markers name, or else on that of its best citation."""
    by_index = {reference.index: reference for reference in event.references}
    by_position = {reference.source_index: reference for reference in event.references}
    uses: dict[str, DocumentUse] = {}
    for claim in claims:
        supported = claim.status == "supported"
        rests_on = [(by_index.get(marker.index), marker.verdict == "ok") for marker in claim.markers] or [
            (by_position.get(citation.source_index), True) for citation in claim.citations[:1]
        ]
        for reference, holds in rests_on:
            if reference is None or _MADE_UP_ID.fullmatch(name := reference.document_id):
                continue
            if name not in uses or not uses[name].flagged:
                uses[name] = DocumentUse(name, reference.document_title, not (supported and holds))
    return tuple(uses.values())


def _shortened(text: str) -> str:
    return text if len(text) <= _QUOTE_CHARS else text[: _QUOTE_CHARS - 1] + "…"
