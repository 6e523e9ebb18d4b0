"""cite-right 0.4.0 with its Rust backend and default settings, as the benchmarks call it."""

import cite_right

from pincite_schemas import (
    AnswerEvent,
    AnswerSpan,
    Citation,
    CitationEvent,
    Components,
    EvidenceSpan,
    Location,
    SpanCitations,
    Summary,
    Verification,
)


def peer_sources(sources: list[dict]) -> list:
    return [cite_right.SourceDocument(id=source["id"], text=source["text"]) for source in sources]


def peer_event(event: AnswerEvent) -> CitationEvent:
    """The peer's verdicts and evidence as a citation event, so that one scorer serves both."""
    sources = peer_sources([{"id": source.id, "text": source.text} for source in event.sources])
    spans = [_span(found) for found in cite_right.align_citations(event.answer, sources, backend="rust")]
    return CitationEvent(
        answer_id=event.answer_id,
        spans=spans,
        references=[],
        verification=Verification(True, []),
        summary=Summary(0, 0, 0, 0, None),
    )


def _span(found) -> SpanCitations:
    own = found.answer_span
    citations = [_citation(citation) for citation in found.citations]
    # It has no support score; its status is a threshold on this coverage.
    score = found.citations[0].components.get("answer_coverage", 0.0) if citations else 0.0
    return SpanCitations(
        AnswerSpan(own.text, own.char_start, own.char_end), found.status, score, [], citations, []
    )


def _citation(found) -> Citation:
    highlights = [
        EvidenceSpan(part.char_start, part.char_end, part.evidence) for part in found.evidence_spans
    ]
    place = (found.source_id, found.source_index, found.candidate_index, found.char_start, found.char_end)
    return Citation(
        "", found.score, *place, found.evidence, highlights, Components(0, 0, 0, 0), "", Location()
    )
