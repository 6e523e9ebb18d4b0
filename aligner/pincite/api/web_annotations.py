"""W3C Web Annotation selectors for a citation."""

import unicodedata
from collections.abc import Mapping
from typing import Any

from pincite.sources.forms import as_sources
from pincite.sources.offsets import to_codepoints
from pincite.sources.stretches import join_sources
from pincite_schemas import AnswerEvent, Citation, convert_answer

_CONTEXT_CHARS = 32
_PDF_FRAGMENTS = "http://tools.ietf.org/rfc/rfc3778"
_JOINERS = "\u200d\ufe0f"


def web_annotation_selectors(
    answer_event: AnswerEvent | Mapping[str, Any], citation: Citation
) -> list[dict[str, Any]]:
    """Alternative ways to find the evidence, ready to be the `selector` of an annotation's target."""
    event = answer_event if isinstance(answer_event, AnswerEvent) else convert_answer(answer_event)
    text, base, start = _around(event, citation)
    end = start + len(citation.evidence)
    quote = {"type": "TextQuoteSelector", "exact": citation.evidence, **_context(text, start, end)}
    selectors: list[dict[str, Any]] = [quote]
    if citation.offsets_relative_to is None:
        # The standard counts code points, which a chunk's offset in another unit does not reveal.
        if event.offset_unit == "codepoint" or base == 0:
            selectors.append({"type": "TextPositionSelector", "start": base + start, "end": base + end})
        if event.offset_unit == "utf8":
            selectors.append(
                {"type": "DataPositionSelector", "start": citation.char_start, "end": citation.char_end}
            )
    if citation.location.page:
        page = f"page={citation.location.page}"
        selectors.append(
            {"type": "FragmentSelector", "conformsTo": _PDF_FRAGMENTS, "value": page, "refinedBy": quote}
        )
    return selectors


def _around(event: AnswerEvent, citation: Citation) -> tuple[str, int, int]:
    """The text that holds the evidence, its offset in the document, and the evidence's start in it."""
    for text, base, members in join_sources(as_sources(event.sources), event.offset_unit):
        if citation.char_start >= base and any(
            member.position == citation.source_index for member in members
        ):
            start = to_codepoints(text, citation.char_start - base, event.offset_unit)
            if start is not None and text.startswith(citation.evidence, start):
                return text, base, start
    raise ValueError("the citation is not this answer's: its evidence is not in the source that it names")


def _context(text: str, start: int, end: int) -> dict[str, str]:
    """The text on either side, without parting a letter from its marks."""
    low, high = max(0, start - _CONTEXT_CHARS), min(len(text), end + _CONTEXT_CHARS)
    while low < start and _continues(text, low):
        low += 1
    while end < high < len(text) and _continues(text, high):
        high -= 1
    return {name: side for name, side in (("prefix", text[low:start]), ("suffix", text[end:high])) if side}


def _continues(text: str, at: int) -> bool:
    joined = text[at] in _JOINERS or text[at - 1 : at] == "\u200d"
    return joined or unicodedata.category(text[at]).startswith("M")
