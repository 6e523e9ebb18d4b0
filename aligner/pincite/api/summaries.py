"""What an answer's spans add up to."""

from pincite.core.answer.layout import AnswerLayout
from pincite.tiers.rulings import decision_of
from pincite_schemas import Issue, Marker, SpanCitations, Summary, Verification


def verify(spans: list[SpanCitations]) -> Verification:
    issues = [
        _issue(marker, number)
        for number, span in enumerate(spans)
        for marker in span.markers
        if marker.verdict != "ok"
    ]
    return Verification(not issues, issues)


def _issue(marker: Marker, span_index: int) -> Issue:
    advice = "" if marker.suggested_index is None else f" Source {marker.suggested_index} is a better match."
    if marker.verdict == "missing_source":
        wanted = f"number {marker.index}" if marker.label is None else "with the cited label"
        message = f"The claim cites a source {wanted}, but there is none.{advice}"
        return Issue("missing_source", marker.index, span_index, message)
    says = "says otherwise" if marker.finding == "contradicted" else "does not support the claim"
    message = f"Source {marker.index} {says}.{advice}"
    return Issue("weak_support", marker.index, span_index, message, marker.similarity)


def summarise(spans: list[SpanCitations], layout: AnswerLayout) -> Summary:
    count = [span.status for span in spans].count
    found = [span.finding for span in spans].count
    claims = len(spans) - count("not_a_claim")
    return Summary(
        count("supported"),
        count("partial"),
        count("unsupported"),
        count("not_a_claim"),
        round(count("supported") / claims, 4) if claims else None,
        found("backed"),
        found("contradicted"),
        found("not_found"),
        found("undecided"),
        decision_of(spans),
        not claims and any(span.lack is not None for span in layout.spans),
    )
