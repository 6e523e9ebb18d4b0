"""The list of sources that an answer uses."""

from collections.abc import Sequence

from pincite.locating.links import web_address
from pincite.locating.locations import describe_location, one_line
from pincite.locating.locator import Locator
from pincite.sources.forms import citing_index
from pincite_schemas import Action, Citation, Display, Reference, Source, SpanCitations

_LONGEST_SNIPPET = 200


def build_references(
    sources: Sequence[Source], spans: Sequence[SpanCitations], locator: Locator
) -> list[Reference]:
    """One reference for each source that a marker or a citation uses, in the order of the sources."""
    best: dict[int, Citation | None] = {}
    marked: set[int] = set()
    for span in spans:
        for citation in span.citations:
            rival = best.get(citation.source_index)
            if rival is None or citation.score > rival.score:
                best[citation.source_index] = citation
        for marker in span.markers:
            if marker.verdict != "missing_source":
                marked.add(marker.index)
    for position, source in enumerate(sources) if marked else ():
        if position not in best and citing_index(source, position) in marked:
            best[position] = None
    return [_reference(sources[position], position, best[position], locator) for position in sorted(best)]


def _reference(source: Source, position: int, citation: Citation | None, locator: Locator) -> Reference:
    """A source that only a marker uses has no evidence, so it shows its opening, with no highlight."""
    if citation:
        label, location, link = citation.label, citation.location, citation.deep_link
        text = citation.evidence
    else:
        label, location, link = locator.place_source(position)
        text = source.text[: 2 * _LONGEST_SNIPPET].strip()
    snippet = text if len(text) <= _LONGEST_SNIPPET else _opening(text)
    target = locator.link_target(position) if link else None
    display = Display(
        (source.title and one_line(source.title)) or label,
        snippet if snippet is text else snippet + "…",
        _highlight(citation, snippet) if citation else "",
        describe_location(location),
        target.action(link, location, text) if target and link else Action("Show source", None),
    )
    reference = Reference(
        citing_index(source, position),
        source.id,
        source.title,
        source.type,
        source.chunk_id,
        label,
        location,
        snippet,
        web_address(source.url),
        display,
        link,
        position,
    )
    if citation:
        reference.citation_id = citation.citation_id
        reference.char_start, reference.char_end = citation.char_start, citation.char_end
    return reference


def _opening(text: str) -> str:
    """Cut between words where there are any, with room for an ellipsis."""
    space = text.rfind(" ", _LONGEST_SNIPPET // 2, _LONGEST_SNIPPET)
    return text[:space] if space > 0 else text[: _LONGEST_SNIPPET - 1]


def _highlight(citation: Citation, snippet: str) -> str:
    """The longest part of the snippet that matches the answer."""
    longest = ""
    for match in citation.evidence_spans:
        words = match.evidence
        if len(words) > len(longest):
            at = citation.evidence.find(words)
            words = snippet[at : at + len(words)] if at >= 0 else ""
            longest = max(longest, words, key=len)
    return longest
