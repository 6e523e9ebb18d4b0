"""Keeps users' text as text, and holds the words that every renderer shares."""

import re
from collections import Counter

from pincite_schemas import CitationEvent, Decision, Marker, Reason, SpanCitations

FINDING_WORDS = {
    "contradicted": "Contradicted",
    "not_found": "Not found",
    "undecided": "Undecided",
    "backed": "Backed",
}
# An event that was written before there were findings is shown by its statuses.
VERDICT_WORDS = {
    **FINDING_WORDS,
    "unsupported": "Unsupported",
    "partial": "Partly supported",
    "supported": "Supported",
    "not_a_claim": "Not a claim",
}
DECISION_WORDS = {"fail": "Fail", "review": "Review", "pass": "Pass"}
SIGNS = {
    "contradicted": "✗",
    "not_found": "∅",
    "undecided": "?",
    "backed": "✓",
    "unsupported": "✗",
    "partial": "~",
    "supported": "✓",
    "not_a_claim": "·",
    "ok": "✓",
    "weak_support": "?",
    "missing_source": "✗",
    "fail": "✗",
    "review": "!",
    "pass": "✓",
}
_MARKER_FINDINGS = {
    "contradicted": "says something else",
    "not_found": "does not say this",
    "undecided": "may not support this",
}

# Control characters, the overrides that reorder text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LINE_END = re.compile(r"\r\n?|[\f\v\x85\u2028\u2029]")


def visible(text: str) -> str:
    """The text with its lines kept, and a replacement character for whatever could act on a display."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub("\ufffd", _LINE_END.sub("\n", text))


def printable(text: str) -> str:
    """The text on one line, safe to write to a terminal."""
    return " ".join(visible(text).split())


def reason_finding(reason: Reason) -> str:
    """A reason, with the words that it concerns."""
    sides = (("Answer", reason.answer_words), ("Source", reason.source_words))
    return " ".join([reason.message, *(f"{side}: “{words}”." for side, words in sides if words)])


def marker_name(marker: Marker) -> str:
    return f"[{marker.label or marker.index}]"


def marker_finding(marker: Marker) -> str:
    """The verdict on a marker, as a sentence."""
    name = marker_name(marker)
    if marker.verdict == "ok":
        return (
            f"{name} probably supports this." if marker.finding == "undecided" else f"{name} supports this."
        )
    if marker.verdict == "missing_source":
        finding = f"{name} is a missing source: nothing retrieved goes by that name."
    elif marker.finding in _MARKER_FINDINGS:
        finding = f"{name} {_MARKER_FINDINGS[marker.finding]}."
    else:
        finding = f"{name} gives only weak support (similarity {marker.similarity:.2f})."
    if marker.suggested_index is not None:
        finding += f" [{marker.suggested_index}] fits better."
    return finding


def marker_verdict(marker: Marker) -> str:
    """A key of `SIGNS`. A weak marker goes by its finding, which says how sure that is."""
    is_refined = marker.verdict == "weak_support" and marker.finding in _MARKER_FINDINGS
    return str(marker.finding) if is_refined else marker.verdict


def verdict_of(span: SpanCitations) -> str:
    """A key of `VERDICT_WORDS`."""
    return span.finding or span.status


def decision_of(cited: CitationEvent) -> Decision:
    """The event's decision. An older event has none, and gets it by the same rule."""
    summary, issues = cited.summary, cited.verification.issues
    if summary.decision:
        return summary.decision
    if any(issue.type == "missing_source" for issue in issues):
        return "fail"
    return "review" if issues or summary.partial or summary.unsupported else "pass"


def verdict_counts(cited: CitationEvent) -> dict[str, int]:
    """How many claims have each verdict that occurs, worst first."""
    counts = Counter(verdict_of(span) for span in cited.spans if span.status != "not_a_claim")
    return {verdict: counts[verdict] for verdict in VERDICT_WORDS if counts[verdict]}


def count_words(verdict: str, count: int) -> str:
    return f"{count} {VERDICT_WORDS[verdict].lower()}"


def summary_line(cited: CitationEvent) -> str:
    return ", ".join(count_words(*counted) for counted in verdict_counts(cited).items()) or "no claims"
