"""Cuts an answer at the offsets of its spans and markers, and pairs each marker with its source."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pincite.locating.links import SEARCH_FOR, search_hint
from pincite.locating.locations import describe_location, place_line
from pincite.rendering.words import marker_name
from pincite.sources.forms import looks_made_up
from pincite.sources.offsets import Ruler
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

_LONGEST_MARKER = 60
_SENTENCE_END = re.compile(r"[.!?\]。][*_)\"”]*$")
_LINK_IN_WORDS = re.compile(r"\[[^\]]*?[^\W\d][^\]]*\]\(")


class MeasuredText(Ruler):
    """Text that starts at `base` and is sliced by offsets in any unit."""

    def __init__(self, text: str, unit: OffsetUnit, base: int = 0) -> None:
        super().__init__(text, unit, base)
        self.text = text
        self.start, self.end = base, self.measure(len(text))

    def slice(self, start: int, end: int) -> str:
        return self.text[self.place(start) : self.place(end)]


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


class Placed(NamedTuple):
    """Pointers that stand for a range of the answer's text, or are put in where the range is empty."""

    start: int
    end: int
    pointers: list[Pointer]


class ShownClaim(NamedTuple):
    """A span with its markers, as a range of `ShownAnswer.text`, and the evidence that it did not cite."""

    start: int
    end: int
    placed: list[Placed]
    added: list[Pointer]
    best: Pointer | None
    span: SpanCitations


class ShownAnswer:
    """An answer in reading order. Without the answer event, it is pieced together from its spans."""

    def __init__(self, answer: AnswerLike, cited: CitationEvent, *, system_turns: bool = True) -> None:
        self.event = convert_answer(answer) if isinstance(answer, Mapping) else answer
        self.cited = cited
        turns = (self.event and self.event.conversation) or ()
        self.turns = [turn for turn in turns if system_turns or turn.role != "system"]
        self._by_position = {position_of(reference): reference for reference in cited.references}
        self._by_index = {reference.index: reference for reference in reversed(cited.references)}
        attributions = (self.event and self.event.attributions) or ()
        self._attributed = {(given.char_start, given.char_end) for given in attributions}
        self.claims: list[ShownClaim] = []
        self.text = self._cut(self.event.answer) if self.event else self._piece_together()

    @property
    def labels(self) -> dict[str, str | None]:
        """The app, model and variant. An older citation event does not repeat them."""
        sent = self.event or self.cited
        return {"app": sent.app, "model": sent.model, "variant": sent.variant}

    def document_id(self, reference: Reference) -> str | None:
        """None for a source that came as a bare string, for which nothing can be counted."""
        sent = self.event.sources[position_of(reference) :][:1] if self.event else []
        is_bare = isinstance(sent[0], str) if sent else looks_made_up(reference.document_id)
        return None if is_bare else reference.document_id

    def parts(self, claim: ShownClaim) -> Iterator[str | Pointer]:
        """A claim's words and markers, in order."""
        cursor = claim.start
        for start, end, pointers in claim.placed:
            yield self.text[cursor:start]
            yield from pointers
            cursor = end
        yield self.text[cursor : claim.end]

    def _cut(self, answer: str) -> str:
        text = MeasuredText(answer, self.cited.offset_unit)
        spans, cursor = self.cited.spans, 0
        for number, span in enumerate(spans):
            own = span.answer_span
            if text.slice(own.char_start, own.char_end) != own.text:
                raise ValueError(
                    f"the citation event is not this answer's: spans[{number}] is not in its text"
                )
            limit = spans[number + 1].answer_span.char_start if number + 1 < len(spans) else text.end
            written = [m for m in span.markers if self._is_written(m, cursor, min(limit, text.end))]
            start = max(cursor, min([own.char_start, *(marker.char_start for marker in written)]))
            end = max([own.char_end, *(marker.char_end for marker in written)])
            self._add(
                span, MeasuredText(text.slice(start, end), self.cited.offset_unit, start), text.place(start)
            )
            cursor = end
        return answer

    def _piece_together(self) -> str:
        pieces: list[str] = []
        previous, index = None, 0
        for span in self.cited.spans:
            own = span.answer_span
            pieces += [_gap_between(previous, span) if previous else "", own.text]
            text = MeasuredText(own.text, self.cited.offset_unit, own.char_start)
            self._add(span, text, index + len(pieces[-2]))
            previous, index = span, self.claims[-1].end
        return "".join(pieces)

    def _is_written(self, marker: Marker, start: int, end: int) -> bool:
        """Whether the marker stands in this range. A provider's attribution has a range, but no text."""
        own = marker.char_start, marker.char_end
        return start <= own[0] < own[1] <= end and own not in self._attributed

    def _add(self, span: SpanCitations, text: MeasuredText, index: int) -> None:
        """`text` is the span with its markers, which starts at `index` of what is shown."""
        placed = list(self._place(span, text, index))
        named = {p.reference.index for group in placed for p in group.pointers if p.reference}
        found = [pointer for citation in span.citations if (pointer := self._citation_pointer(citation))]
        added = []
        # An unproved claim without a marker still gets its closest passage, if that probably supports it.
        is_likely = span.status == "supported" and not span.markers
        for pointer in found if span.finding == "backed" else found[:1] if is_likely else ():
            if pointer.reference and pointer.reference.index not in named:
                named.add(pointer.reference.index)
                added.append(pointer)
        end = index + len(text.text)
        self.claims.append(ShownClaim(index, end, placed, added, found[0] if found else None, span))

    def _place(self, span: SpanCitations, text: MeasuredText, index: int) -> Iterator[Placed]:
        """The markers of a list such as [1-3] share one range, and each is shown by its own number."""
        groups: dict[tuple[int, int], list[Marker]] = {}
        for marker in span.markers:
            end = min(marker.char_end, text.end) if marker.char_end > text.start else text.end
            is_written = self._is_written(marker, text.start, text.end)
            groups.setdefault((marker.char_start if is_written else end, end), []).append(marker)
        cursor = text.start
        for (start, end), markers in sorted(groups.items()):
            written = text.slice(start, end) if cursor <= start else ""
            cursor = max(cursor, end)
            stays = not written or _is_wording(written, len(markers))
            is_verbatim = not stays and len(markers) == 1 and "](" not in written
            pointers = [
                self._marker_pointer(span, marker, written if is_verbatim else marker_name(marker))
                for marker in markers
            ]
            yield Placed(index + text.place(cursor if stays else start), index + text.place(cursor), pointers)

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


def _gap_between(first: SpanCitations, second: SpanCitations) -> str:
    """The event lacks what stood between two spans. One character after a full sentence is taken for a space."""
    before, after = first.answer_span, second.answer_span
    if before.paragraph_index != after.paragraph_index:
        return "\n\n"
    end = max([before.char_end, *(marker.char_end for marker in first.markers)])
    return " " if after.char_start - end <= 1 and _SENTENCE_END.search(before.text[-8:]) else "\n"


def _is_wording(written: str, markers: int) -> bool:
    """Whether a marker's text is part of the sentence, as "Passages 1 and 2" or a link's words are."""
    if _LINK_IN_WORDS.match(written[:200]):
        return True
    if written[0].isalnum() and written[0] not in "⁰¹²³⁴⁵⁶⁷⁸⁹":
        return markers > 1 or len(written) > _LONGEST_MARKER or not any(map(str.isdigit, written))
    return False
