"""A source's text as HTML, with its evidence marked."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pincite.rendering.layout import MeasuredText, ShownAnswer
from pincite.rendering.markup import element
from pincite.sources.forms import as_sources
from pincite.sources.offsets import Ruler
from pincite.sources.stretches import join_sources
from pincite_schemas import Citation

# A longer source is shown only around its evidence, so that a page stays small enough to open.
_WHOLE_SOURCE_LENGTH = 20_000
_CONTEXT_LENGTH = 1_000
_GAP = element("span", "pc-gap", " … ")


class Excerpts:
    """The text around the citations of one answer."""

    def __init__(self, layout: ShownAnswer) -> None:
        self._unit = layout.cited.offset_unit
        self._sources: dict[int, tuple[MeasuredText, int, int]] = {}
        sources = as_sources(layout.event.sources) if layout.event else []
        for stretch in join_sources(sources, self._unit):
            text = MeasuredText(stretch.text, self._unit, stretch.base)
            ruler = Ruler(stretch.text, self._unit, stretch.base)
            for member in stretch.members:
                self._sources[member.position] = text, ruler.measure(member.start), ruler.measure(member.end)

    def of(self, position: int, citations: Sequence[Citation]) -> list[str]:
        """The source's text, or only the evidence where the answer event is not at hand."""
        windows = self._windows(position, citations)
        cuts = _cuts(citations)
        shown: list[str] = []
        at, marked = 0, False
        for text, start, end in windows:
            shown += [_GAP] if shown or start > self._extent(position)[0] else []
            cursor = start
            while cursor < end:
                while at < len(cuts) and cuts[at][0] <= cursor:
                    marked = cuts[at][1]
                    at += 1
                stop = min(end, cuts[at][0]) if at < len(cuts) else end
                piece = text.slice(cursor, stop)
                shown.append(element("mark", "", piece, data_at=cursor) if marked else piece)
                cursor = stop
        if windows and windows[-1][2] < self._extent(position)[1]:
            shown.append(_GAP)
        return shown

    def _extent(self, position: int) -> tuple[int, int]:
        return self._sources[position][1:] if position in self._sources else (0, 0)

    def _windows(self, position: int, citations: Sequence[Citation]) -> list[tuple[MeasuredText, int, int]]:
        """What to show, in order and without overlap. Evidence may run on into a touching chunk."""
        if position not in self._sources:
            return list(self._evidence_windows(citations))
        text, start, end = self._sources[position]
        wanted = [
            (
                min(c.char_start, max(start, c.char_start - _CONTEXT_LENGTH)),
                max(c.char_end, min(end, c.char_end + _CONTEXT_LENGTH)),
            )
            for c in citations
        ]
        if end - start <= _WHOLE_SOURCE_LENGTH or not wanted:
            wanted.append((start, min(end, start + _WHOLE_SOURCE_LENGTH)))
        merged: list[tuple[MeasuredText, int, int]] = []
        for low, high in sorted(wanted):
            if merged and low <= merged[-1][2]:
                merged[-1] = text, merged[-1][1], max(high, merged[-1][2])
            else:
                merged.append((text, low, high))
        return merged

    def _evidence_windows(self, citations: Sequence[Citation]) -> Iterator[tuple[MeasuredText, int, int]]:
        reached = 0
        for citation in sorted(citations, key=lambda citation: (citation.char_start, -citation.char_end)):
            text = MeasuredText(citation.evidence, self._unit, citation.char_start)
            if text.end > reached:
                yield text, max(reached, text.start), text.end
                reached = text.end


def _cuts(citations: Sequence[Citation]) -> list[tuple[int, bool]]:
    """Every edge of evidence or of a match, and whether evidence follows it. Citations may cross."""
    steps: Counter[int] = Counter()
    for citation in citations:
        steps[citation.char_start] += 1
        steps[citation.char_end] -= 1
        for match in citation.evidence_spans:
            steps.update({match.char_start: 0, match.char_end: 0})
    cuts, depth = [], 0
    for offset in sorted(steps):
        depth += steps[offset]
        cuts.append((offset, depth > 0))
    return cuts
