"""The list of sources that an answer uses."""

from collections.abc import Sequence

from pincite.places import Locator
from pincite_schemas import Reference, Source, SpanCitations


def build_references(
    sources: Sequence[Source], spans: Sequence[SpanCitations], locator: Locator
) -> list[Reference]:
    """One reference for each source that a marker or a citation uses."""
    return []
