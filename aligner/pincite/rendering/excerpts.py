"""A source's text as HTML, with its evidence marked."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from pincite.rendering.layout import MeasuredText, ShownAnswer
from pincite.rendering.markup import element
from pincite.rendering.records import Window, lay_out
from pincite.rendering.runs import Content, TracedRun, to_html
from pincite.sources.forms import as_sources
from pincite.sources.offsets import length_in
from pincite.sources.stretches import join_sources
from pincite_schemas import Citation, OffsetUnit, SpanCitations

# A longer source is shown only around its evidence, so that a page stays small enough to open.
_WHOLE_SOURCE_LENGTH = 20_000
_CONTEXT_LENGTH = 1_000
_GAP = element("span", "pc-gap", " … ")

Cited = tuple[SpanCitations, Citation]


class Excerpts:
    """The text around the citations of one answer."""

    def __init__(self, layout: ShownAnswer) -> None:
        self._unit = layout.cited.offset_unit
        self._sources: dict[int, tuple[MeasuredText, int, int]] = {}
        sources = as_sources(layout.event.sources) if layout.event else []
        for stretch in join_sources(sources, self._unit):
            text = MeasuredText(stretch.text, self._unit, stretch.base)
            for member in stretch.members:
                self._sources[member.position] = text, text.measure(member.start), text.measure(member.end)

    def of(self, position: int, cited: Sequence[Cited]) -> list[str]:
        """The source's text, or only the evidence where the answer event is not at hand."""
        citations = [citation for _, citation in cited]
        cuts = _cuts(cited, self._unit)
        if position not in self._sources:
            return list(self._evidence_alone(citations, cuts))
        stretch, start, end = self._sources[position]
        windows = _windows(citations, start, end)
        # Evidence may run on into a touching chunk.
        start, end = min(start, windows[0][0]), max(end, windows[-1][1])
        low, high = stretch.place(start), stretch.place(end)
        text = MeasuredText(stretch.text[low:high], self._unit, stretch.measure(low))
        shown = [(text.place(first), text.place(last)) for first, last in windows]
        return _marked(lay_out(text.text, shown), text, cuts)

    def _evidence_alone(self, citations: Sequence[Citation], cuts: dict[int, bool]) -> Iterator[str]:
        reached = -1
        for citation in sorted(citations, key=lambda citation: (citation.char_start, -citation.char_end)):
            start = max(reached, citation.char_start)
            evidence = MeasuredText(citation.evidence, self._unit, citation.char_start)
            if rest := evidence.slice(start, citation.char_end):
                yield from [_GAP] if 0 <= reached < start else []
                whole = len(citation.evidence)
                yield from _marked([TracedRun(rest, whole - len(rest), whole)], evidence, cuts)
                reached = citation.char_end


def disputed_ranges(span: SpanCitations, citation: Citation, unit: OffsetUnit) -> list[Window]:
    """Where the evidence has the words that contradict the claim, if only one place can be meant."""
    ranges = []
    for reason in span.reasons if span.finding == "contradicted" else ():
        words = reason.source_words
        if words and reason.source_id in (None, citation.source_id) and citation.evidence.count(words) == 1:
            start = citation.char_start + length_in(citation.evidence.partition(words)[0], unit)
            ranges.append((start, start + length_in(words, unit)))
    return ranges


def _windows(citations: Sequence[Citation], start: int, end: int) -> list[Window]:
    """What to show, in order and without overlap."""
    wanted = [
        (
            min(c.char_start, max(start, c.char_start - _CONTEXT_LENGTH)),
            max(c.char_end, min(end, c.char_end + _CONTEXT_LENGTH)),
        )
        for c in citations
    ]
    if end - start <= _WHOLE_SOURCE_LENGTH or not wanted:
        wanted.append((start, min(end, start + _WHOLE_SOURCE_LENGTH)))
    merged: list[Window] = []
    for low, high in sorted(wanted):
        if merged and low <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    return merged


def _cuts(cited: Sequence[Cited], unit: OffsetUnit) -> dict[int, bool]:
    """Every edge of evidence or of a part of it, and whether evidence follows. Citations may cross."""
    steps: Counter[int] = Counter()
    for span, citation in cited:
        steps[citation.char_start] += 1
        steps[citation.char_end] -= 1
        matches = [(match.char_start, match.char_end) for match in citation.evidence_spans]
        for edges in (*matches, *disputed_ranges(span, citation, unit)):
            steps.update(dict.fromkeys(edges, 0))
    cuts, depth = {}, 0
    for offset in sorted(steps):
        depth += steps[offset]
        cuts[offset] = depth > 0
    return cuts


def _marked(content: Content, text: MeasuredText, cuts: dict[int, bool]) -> list[str]:
    """Each piece of evidence carries the offset of the cut before it, by which the script finds it."""
    offsets = list(cuts)
    indexes = list(map(text.place, offsets))

    def show(run: TracedRun) -> Iterator[str]:
        for piece in run.cut(indexes[bisect_right(indexes, run.start) : bisect_left(indexes, run.end)]):
            before = bisect_right(indexes, piece.start) - 1
            is_evidence = before >= 0 and cuts[offsets[before]]
            yield element("mark", "", piece.text, data_at=offsets[before]) if is_evidence else piece.text

    return list(to_html(content, show))
