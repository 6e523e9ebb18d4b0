"""Cuts an answer at the offsets of its spans and markers, and pairs each marker with its source."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pincite.locating.links import SEARCH_FOR, search_hint
from pincite.locating.locations import describe_location, place_line
from pincite.rendering.text import marker_finding, marker_name, reason_finding
from pincite_schemas import (
    AnswerEvent,
    Citation,
    CitationEvent,
    Marker,
    OffsetUnit,
    Reference,
    SpanCitations,
    convert_answer,
)

AnswerLike = AnswerEvent | Mapping[str, Any] | None


class MeasuredText:
    """Text that starts at `base` and is sliced by offsets in any unit."""

    def __init__(self, text: str, unit: OffsetUnit, base: int = 0) -> None:
        self._encoding, self._width = ("utf-8", 1) if unit == "utf8" else ("utf-16-le", 2)
        plain = unit == "codepoint" or text.isascii()
        self._units = text if plain else text.encode(self._encoding, "surrogatepass")
        self.start = base
        self.end = base + (len(text) if plain else len(self._units) // self._width)

    def slice(self, start: int, end: int) -> str:
        low, high = max(0, start - self.start), max(0, end - self.start)
        if isinstance(self._units, str):
            return self._units[low:high]
        return self._units[low * self._width : high * self._width].decode(self._encoding, "ignore")


class Pointer(NamedTuple):
    """A way from a claim to a source: the answer's own marker, or one added for evidence that we found."""

    text: str
    marker: Marker | None
    reference: Reference | None
    citation: Citation | None

    @property
    def place(self) -> str:
        """The label and the location of what it points at."""
        target = self.citation or self.reference
        if target is None or self.reference is None:
            return ""
        return place_line(self.reference.display.title, target.label, describe_location(target.location))

    @property
    def link(self) -> str | None:
        if self.citation and self.citation.deep_link:
            return self.citation.deep_link
        return self.reference.display.action.url if self.reference else None

    @property
    def hint(self) -> str | None:
        """A reference's words to search for are those of its best citation, which may be another."""
        hint = self.reference.display.action.hint if self.reference else None
        if hint and hint.startswith(SEARCH_FOR) and self.citation:
            return search_hint(self.citation.evidence)
        return hint


class ShownClaim(NamedTuple):
    """A span as it is shown: the text before it, its words and markers in order, and what we add."""

    before: str
    parts: list[str | Pointer]
    added: list[Pointer]
    best: Pointer | None
    span: SpanCitations

    @property
    def findings(self) -> list[str]:
        """Why the span or its markers are flagged."""
        failed = (marker_finding(marker) for marker in self.span.markers if marker.verdict != "ok")
        return list(dict.fromkeys([*map(reason_finding, self.span.reasons), *failed]))

    @property
    def flagged(self) -> bool:
        return self.span.status in ("partial", "unsupported") or any(
            marker.verdict != "ok" for marker in self.span.markers
        )


class ShownAnswer:
    """An answer in reading order. Without the answer event, it is pieced together from its spans."""

    def __init__(self, answer: AnswerLike, cited: CitationEvent) -> None:
        self.event = convert_answer(answer) if isinstance(answer, Mapping) else answer
        self.cited = cited
        self._by_position = {position_of(reference): reference for reference in cited.references}
        self._by_index = {reference.index: reference for reference in reversed(cited.references)}
        self.claims: list[ShownClaim] = []
        self.after = ""
        if self.event is None:
            self._piece_together()
        else:
            self._cut(MeasuredText(self.event.answer, cited.offset_unit))

    def _cut(self, answer: MeasuredText) -> None:
        spans, cursor = self.cited.spans, 0
        for number, span in enumerate(spans):
            own = span.answer_span
            if answer.slice(own.char_start, own.char_end) != own.text:
                raise ValueError(
                    f"the citation event is not this answer's: spans[{number}] is not in its text"
                )
            limit = spans[number + 1].answer_span.char_start if number + 1 < len(spans) else answer.end
            start = max(cursor, min([own.char_start, *(marker.char_start for marker in span.markers)]))
            end = max([own.char_end, *(min(marker.char_end, limit) for marker in span.markers)])
            self._add(answer.slice(cursor, start), span, answer, start, end)
            cursor = end
        self.after = answer.slice(cursor, answer.end)

    def _piece_together(self) -> None:
        paragraph = None
        for span in self.cited.spans:
            own = span.answer_span
            text = MeasuredText(own.text, self.cited.offset_unit, own.char_start)
            before = "" if paragraph is None else " " if paragraph == own.paragraph_index else "\n\n"
            self._add(before, span, text, text.start, text.end)
            paragraph = own.paragraph_index

    def _add(self, before: str, span: SpanCitations, text: MeasuredText, start: int, end: int) -> None:
        parts = list(self._parts(span, text, start, end))
        named = {part.reference.index for part in parts if isinstance(part, Pointer) and part.reference}
        found = [pointer for citation in span.citations if (pointer := self._citation_pointer(citation))]
        added = []
        for pointer in found if span.status in ("supported", "partial") else ():
            if pointer.reference and pointer.reference.index not in named:
                named.add(pointer.reference.index)
                added.append(pointer)
        self.claims.append(ShownClaim(before, parts, added, found[0] if found else None, span))

    def _parts(
        self, span: SpanCitations, text: MeasuredText, start: int, end: int
    ) -> Iterator[str | Pointer]:
        """The markers of a list such as [1-3] share one range, and each is shown by its own number."""
        groups: dict[tuple[int, int], list[Marker]] = {}
        for marker in span.markers:
            groups.setdefault((marker.char_start, marker.char_end), []).append(marker)
        cursor = start
        for (low, high), markers in sorted(groups.items()):
            yield text.slice(cursor, min(low, end))
            written = text.slice(low, high) if cursor <= low and high <= end else ""
            if len(markers) == 1 and written:
                yield self._marker_pointer(span, markers[0], written)
            else:
                # "Passages 1 and 2" may be part of the sentence, so its words stay.
                yield written if written[:1].isalpha() else ""
                yield from (self._marker_pointer(span, marker, marker_name(marker)) for marker in markers)
            cursor = max(cursor, min(high, end))
        yield text.slice(cursor, end)

    def _marker_pointer(self, span: SpanCitations, marker: Marker, text: str) -> Pointer:
        if marker.verdict == "missing_source":
            return Pointer(text, marker, None, None)
        for citation in span.citations:
            reference = self._by_position.get(citation.source_index)
            if reference and reference.index == marker.index:
                return Pointer(text, marker, reference, citation)
        return Pointer(text, marker, self._by_index.get(marker.index), None)

    def _citation_pointer(self, citation: Citation) -> Pointer | None:
        reference = self._by_position.get(citation.source_index)
        return Pointer(f"[{reference.index}]", None, reference, citation) if reference else None


def position_of(reference: Reference) -> int:
    """The 0-based position of a reference's source in the answer event."""
    return reference.index - 1 if reference.source_index is None else reference.source_index
