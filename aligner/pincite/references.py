"""The list of sources that an answer uses."""

from collections.abc import Sequence

from pincite.places import Locator
from pincite.sources import citing_index
from pincite_schemas import Action, Display, Reference, Source, SpanCitations


def build_references(
    sources: Sequence[Source], spans: Sequence[SpanCitations], locator: Locator
) -> list[Reference]:
    """One reference for each source that a marker or a citation uses."""
    best = {c.source_index: c for span in reversed(spans) for c in reversed(span.citations)}
    references = []
    for position, citation in sorted(best.items()):
        source, snippet = sources[position], citation.evidence[:200]
        display = Display(source.title or citation.label, snippet, snippet, "", Action("Show source", None))
        references.append(
            Reference(
                citing_index(source, position),
                source.id,
                source.title,
                source.type,
                source.chunk_id,
                citation.label,
                citation.location,
                snippet,
                source.url,
                display,
            )
        )
    return references
