"""Writes citation markers into an answer, and repairs the ones that it has."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from pincite.api.aligning import align_citations
from pincite.api.edits import Edit, edited
from pincite.config import CitationConfig
from pincite.sources.forms import SourceLike, as_sources, citing_index
from pincite.sources.offsets import Ruler
from pincite_schemas import AnswerEvent, AnswerSpan, CitationEvent, Marker, Source, SpanCitations, Turn

_Range = TypeVar("_Range", AnswerSpan, Marker)

_ENDINGS = ".!?;:,。！？।|"
# A marker with one number and nothing that belongs to its source, such as an address or a page.
_BARE_MARKER = re.compile(r"([^\d=]*)\d+((?:</\w+>|\W)*)")


def annotate_answer(
    answer: str,
    sources: Sequence[SourceLike],
    *,
    config: CitationConfig | None = None,
    question: str | None = None,
    conversation: Sequence[Turn | Mapping[str, Any]] = (),
) -> str:
    """The answer with `[n]` after each backed claim that has no marker, and with wrong markers mended.

    A marker is moved only when another source backs its claim and its own does not, and removed only when it
    names no source. One that is a part of its sentence ("Passage 2 says") is never removed, nor a label changed.
    """
    plain = as_sources(sources)
    spans = align_citations(answer, plain, config=config, question=question, conversation=conversation)
    return _annotated(answer, plain, spans)


def annotate_event(event: AnswerEvent, cited: CitationEvent) -> str:
    """`annotate_answer` for an event that has been cited without attributions."""
    return _annotated(event.answer, as_sources(event.sources), in_code_points(event, cited))


def in_code_points(event: AnswerEvent, cited: CitationEvent) -> list[SpanCitations]:
    """The spans, with their own and their markers' offsets as Python counts them."""
    ruler = Ruler(event.answer, event.offset_unit)

    def moved(item: _Range) -> _Range:
        return replace(item, char_start=ruler.place(item.char_start), char_end=ruler.place(item.char_end))

    return [
        replace(span, answer_span=moved(span.answer_span), markers=list(map(moved, span.markers)))
        for span in cited.spans
    ]


def _annotated(answer: str, sources: list[Source], spans: list[SpanCitations]) -> str:
    edits: list[Edit] = []
    for span in spans:
        edits += (marker_edits if span.markers else _additions)(answer, span, sources)
    return edited(answer, edits)


def _additions(answer: str, span: SpanCitations, sources: list[Source]) -> Iterator[Edit]:
    if backing := _backing(span, sources):
        at = span.answer_span.char_start + len(span.answer_span.text.rstrip(_ENDINGS + " "))
        if answer[at - 2 : at - 1] == "." and answer[at : at + 1] == ".":  # the last dot of "U.S."
            at += 1
        yield Edit(at, at, " " + "".join(f"[{index}]" for index in backing), "backed")


def _backing(span: SpanCitations, sources: list[Source]) -> list[int]:
    """The best source of a backed span, and any other that it also needs. The conversation is no source."""
    if span.finding != "backed" or not span.citations:
        return []
    best = span.citations[0]
    words = {word for piece in best.evidence_spans for word in piece.evidence.casefold().split()}
    needed = [best.source_index]
    for citation in span.citations[1:]:
        offered = {word for piece in citation.evidence_spans for word in piece.evidence.casefold().split()}
        adds_words = best.components.answer_coverage < 1 and 2 * len(offered - words) >= len(offered)
        if adds_words or span.judged_by == "llm":  # which cites nothing but its proof
            needed.append(citation.source_index)
            words |= offered
    return sorted({citing_index(sources[position], position) for position in needed})


def marker_edits(answer: str, span: SpanCitations, sources: list[Source]) -> Iterator[Edit]:
    for run in _runs(answer, [marker for marker in span.markers if marker.label is None]):
        indexes = _mended(run, span, sources)
        if indexes == sorted({marker.index for marker in run}):
            continue
        start, end = run[0].char_start, run[-1].char_end
        cause = min(marker.verdict for marker in run if marker.verdict != "ok")
        if not answer[start].isalpha():
            leaves_a_gap = not indexes and answer[start - 1 : start] == " "
            yield Edit(start - 1 if leaves_a_gap else start, end, _in_form_of(answer, run, indexes), cause)
        elif indexes:
            yield Edit(start, end, f"{answer[start:end].split()[0]} {' and '.join(map(str, indexes))}", cause)


def _runs(answer: str, markers: list[Marker]) -> list[list[Marker]]:
    """Markers that stand side by side are rewritten together."""
    runs: list[list[Marker]] = []
    for marker in markers:
        if runs and not answer[runs[-1][-1].char_end : marker.char_start].strip(" \xa0,;"):
            runs[-1].append(marker)
        else:
            runs.append([marker])
    return runs


def _mended(run: list[Marker], span: SpanCitations, sources: list[Source]) -> list[int]:
    """The sources that these markers should name."""
    named = {marker.index for marker in run if marker.verdict != "missing_source"}
    for marker in run:
        better = marker.suggested_index if span.finding == "backed" and marker.finding != "backed" else None
        # To point a marker at a source that its neighbour names would be to remove it.
        if better is not None and marker.verdict != "ok" and better not in named:
            named = named - {marker.index} | {better}
    return sorted(named) or _backing(span, sources)


def _in_form_of(answer: str, run: list[Marker], indexes: list[int]) -> str:
    """A marker that stays keeps its text, and a new one is written like the first, as in `[^2]` or `[doc2]`."""
    starts = [marker.char_start for marker in run]
    own = {
        each.index: answer[each.char_start : each.char_end]
        for each in run
        if starts.count(each.char_start) == 1
    }
    form = _BARE_MARKER.fullmatch(answer, run[0].char_start, run[0].char_end)
    opening, closing = form.groups() if form else ("[", "]")
    return "".join(own.get(index, f"{opening}{index}{closing}") for index in indexes)
