"""The forms in which callers hand over sources, and the one form that the aligner reads."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from pincite_schemas import InvalidEventError, Source


class SourceDocument(Struct):
    """A whole document."""

    id: str
    text: str
    metadata: dict[str, Any] = field(default_factory=dict)


class SourceChunk(Struct):
    """A part of a document. Citations give offsets in the document, not in the chunk."""

    source_id: str
    text: str
    doc_char_start: int
    doc_char_end: int | None = None
    metadata: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.doc_char_start < 0:
            raise InvalidEventError("invalid_offsets", "must not be negative", "doc_char_start")
        if self.doc_char_end is not None and self.doc_char_end < self.doc_char_start:
            raise InvalidEventError("invalid_offsets", "lies before doc_char_start", "doc_char_end")


SourceLike = str | SourceDocument | SourceChunk | Source


def as_sources(sources: Sequence[SourceLike]) -> list[Source]:
    """Every source as a `Source`. A bare string is named `source-N` after its 1-based position."""
    if isinstance(sources, str):
        raise TypeError("sources must be a list of sources, not one string")
    return [_as_source(source, position) for position, source in enumerate(sources)]


def check_sources(sources: list[Source]) -> None:
    """Refuse what the codec would refuse in an event, for sources that did not come through it."""
    documents: dict[int, str] = {}
    for position, source in enumerate(sources):
        if not isinstance(source.text, str):
            raise InvalidEventError("invalid_field", "must be a string", f"sources[{position}].text")
        start, end = source.doc_char_start, source.doc_char_end
        if start is not None and (start < 0 or (end is not None and end < start)):
            message = "must not be negative, nor lie after doc_char_end"
            raise InvalidEventError("invalid_offsets", message, f"sources[{position}].doc_char_start")
        index = citing_index(source, position)
        if documents.setdefault(index, source.id) != source.id:
            raise InvalidEventError(
                "duplicate_index", f"{index} names another document", f"sources[{position}].index"
            )


def citing_index(source: Source, position: int) -> int:
    """The number by which an answer cites the source at this 0-based position."""
    return position + 1 if source.index is None else source.index


def looks_made_up(source_id: str) -> bool:
    """Whether this is an id such as a bare string gets."""
    return re.fullmatch(r"source-[1-9][0-9]*", source_id) is not None


def _as_source(source: SourceLike, position: int) -> Source:
    if isinstance(source, Source):
        return source
    if isinstance(source, str):
        return Source(id=f"source-{position + 1}", text=source)
    if isinstance(source, SourceDocument):
        return _described(source.id, source.text, source.metadata, None, None)
    if isinstance(source, SourceChunk):
        start, end = source.doc_char_start, source.doc_char_end
        return _described(source.source_id, source.text, source.metadata, start, end)
    raise TypeError(
        f"sources[{position}] must be a str, SourceDocument, SourceChunk or Source, not {type(source).__name__}"
    )


def _described(name: str, text: str, metadata: dict[str, Any], start: int | None, end: int | None) -> Source:
    """These two forms have no field for a title, an address or an embedding, so their metadata may hold them."""
    if not metadata:
        return Source(id=name, text=text, doc_char_start=start, doc_char_end=end)
    title, url, embedding = metadata.get("title"), metadata.get("url"), metadata.get("embedding")
    return Source(
        id=name,
        text=text,
        doc_char_start=start,
        doc_char_end=end,
        title=title if isinstance(title, str) else None,
        url=url if isinstance(url, str) else None,
        embedding=None if embedding is None else [float(part) for part in embedding],
        type="email" if metadata.get("type") == "email" else "document",
        metadata=metadata,
    )
