"""Writes citation markers into an answer, and repairs the ones that it has."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from pincite.api.aligning import align_citations
from pincite.config import CitationConfig
from pincite.sources.forms import SourceLike, as_sources, citing_index
from pincite.sources.offsets import Ruler
from pincite_schemas import AnswerEvent, AnswerSpan, CitationEvent, Marker, Source, SpanCitations

Edit = tuple[int, int, str]
_Range = TypeVar("_Range", AnswerSpan, Marker)

_ENDINGS = ".!?;:,。！？।|"


def annotate_answer(
    answer: str,
    sources: Sequence[SourceLike],
    *,
    config: CitationConfig | None = None,
    question: str | None = None,
) -> str:
    """The answer with `[n]` after each supported span that has no marker, and with failed markers mended.

    A failed marker is pointed at the source that backs its claim, or removed if none does. A marker
    that is a part of its sentence ("Passage 2 says") is never removed, and a label never changed.
    """
    plain = as_sources(sources)
    return _annotated(answer, plain, align_citations(answer, plain, config=config, question=question))


def annotate_event(event: AnswerEvent, cited: CitationEvent) -> str:
    """`annotate_answer` for an event that has been cited without attributions."""
    ruler = Ruler(event.answer, event.offset_unit)

    def moved(item: _Range) -> _Range:
        return replace(item, char_start=ruler.place(item.char_start), char_end=ruler.place(item.char_end))

    spans = [
        replace(span, answer_span=moved(span.answer_span), markers=list(map(moved, span.markers)))
        for span in cited.spans
    ]
    return _annotated(event.answer, as_sources(event.sources), spans)


def _annotated(answer: str, sources: list[Source], spans: list[SpanCitations]) -> str:
    edits: list[Edit] = []
    for span in spans:
        edits += _repairs(answer, span, sources) if span.markers else _additions(answer, span, sources)
    pieces: list[str] = []
    done = 0
    for start, end, replacement in edits:
        pieces += (answer[done:start], replacement)
        done = end
    return "".join(pieces) + answer[done:]


def _additions(answer: str, span: SpanCitations, sources: list[Source]) -> list[Edit]:
    if span.status != "supported":
        return []
    at = span.answer_span.char_start + len(span.answer_span.text.rstrip(_ENDINGS + " "))
    if answer[at - 2 : at - 1] == "." and answer[at : at + 1] == ".":  # the last dot of "U.S."
        at += 1
    return [(at, at, " " + _written(_backing(span, sources)))]


def _backing(span: SpanCitations, sources: list[Source]) -> list[int]:
    """The best source, and any other that the span also needs."""
    best = span.citations[0]
    words = {word for piece in best.evidence_spans for word in piece.evidence.casefold().split()}
    needed = [best.source_index]
    for citation in span.citations[1:]:
        offered = {word for piece in citation.evidence_spans for word in piece.evidence.casefold().split()}
        if best.components.answer_coverage < 1 and 2 * len(offered - words) >= len(offered):
            needed.append(citation.source_index)
            words |= offered
    return sorted({citing_index(sources[position], position) for position in needed})


def _repairs(answer: str, span: SpanCitations, sources: list[Source]) -> list[Edit]:
    edits: list[Edit] = []
    for run in _runs([marker for marker in span.markers if marker.label is None]):
        if all(marker.verdict == "ok" for marker in run):
            continue
        start, end = run[0].char_start, run[-1].char_end
        indexes = sorted({index for marker in run for index in _mended(marker, span, sources)})
        if not answer[start].isalpha():
            leaves_a_gap = not indexes and answer[start - 1 : start] == " "
            edits.append((start - 1 if leaves_a_gap else start, end, _written(indexes)))
        elif indexes:
            edits.append((start, end, f"{answer[start:end].split()[0]} {' and '.join(map(str, indexes))}"))
    return edits


def _runs(markers: list[Marker]) -> list[list[Marker]]:
    """Markers that stand side by side are rewritten together."""
    runs: list[list[Marker]] = []
    for marker in markers:
        if runs and marker.char_start <= runs[-1][-1].char_end + 1:
            runs[-1].append(marker)
        else:
            runs.append([marker])
    return runs


def _mended(marker: Marker, span: SpanCitations, sources: list[Source]) -> list[int]:
    if marker.verdict == "ok":
        return [marker.index]
    if marker.suggested_index is not None:
        return [marker.suggested_index]
    return _backing(span, sources) if span.status == "supported" else []


def _written(indexes: list[int]) -> str:
    return "".join(f"[{index}]" for index in indexes)
