"""Writes citation markers into an answer, and repairs the ones that it has."""

from collections.abc import Sequence
from itertools import groupby

from pincite.aligning import align_citations
from pincite.config import CitationConfig
from pincite.sources import SourceLike, as_sources, citing_index
from pincite_schemas import Marker, Source, SpanCitations

Edit = tuple[int, int, str]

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
    edits: list[Edit] = []
    for span in align_citations(answer, plain, config=config, question=question):
        edits += _repairs(answer, span, plain) if span.markers else _additions(answer, span, plain)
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
    for (start, end), group in groupby(span.markers, key=lambda marker: (marker.char_start, marker.char_end)):
        markers = list(group)
        if all(marker.verdict == "ok" for marker in markers) or markers[0].label is not None:
            continue
        indexes = [index for marker in markers for index in _mended(marker, span, sources)]
        if answer[start].isalpha():
            noun = answer[start:end].split()[0]
            edits += (
                [(start, end, f"{noun} {' and '.join(map(str, dict.fromkeys(indexes)))}")] if indexes else []
            )
            continue
        beside = {
            other.index for other in span.markers if other.verdict == "ok" and _touches(other, start, end)
        }
        written = _written([index for index in dict.fromkeys(indexes) if index not in beside])
        leaves_a_gap = not written and answer[start - 1 : start] == " " and answer[end : end + 1] != "["
        edits.append((start - 1 if leaves_a_gap else start, end, written))
    return edits


def _mended(marker: Marker, span: SpanCitations, sources: list[Source]) -> list[int]:
    if marker.verdict == "ok":
        return [marker.index]
    if marker.suggested_index is not None:
        return [marker.suggested_index]
    return _backing(span, sources) if span.status == "supported" else []


def _touches(marker: Marker, start: int, end: int) -> bool:
    return 0 <= start - marker.char_end <= 1 or 0 <= marker.char_start - end <= 1


def _written(indexes: list[int]) -> str:
    return "".join(f"[{index}]" for index in indexes)
