"""Keeps users' text as text, and holds the words that every renderer shares."""

import re

from pincite_schemas import Marker, Reason, Summary

STATUS_WORDS = {
    "supported": "Supported",
    "partial": "Partly supported",
    "unsupported": "Unsupported",
    "not_a_claim": "Not a claim",
}
STATUS_SIGNS = {"supported": "✓", "partial": "~", "unsupported": "✗", "not_a_claim": "·"}
VERDICT_SIGNS = {"ok": "✓", "weak_support": "?", "missing_source": "✗"}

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
        return f"{name} supports this."
    if marker.verdict == "missing_source":
        finding = f"{name} is a missing source: nothing retrieved goes by that name."
    else:
        finding = f"{name} gives only weak support (similarity {marker.similarity:.2f})."
    if marker.suggested_index is not None:
        finding += f" [{marker.suggested_index}] fits better."
    return finding


def status_counts(summary: Summary) -> list[tuple[str, str]]:
    """Each status that some claim has, with its count in words."""
    counts = {"supported": summary.supported, "partial": summary.partial, "unsupported": summary.unsupported}
    return [(status, f"{count} {STATUS_WORDS[status].lower()}") for status, count in counts.items() if count]


def summary_line(summary: Summary) -> str:
    return ", ".join(words for _, words in status_counts(summary)) or "no claims"
