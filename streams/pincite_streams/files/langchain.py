"""LangChain's documents, as its Python and JavaScript libraries write them to JSON."""

from types import SimpleNamespace

import msgspec

from pincite.adapters import from_langchain


def with_langchain_sources(sources: list[object]) -> list[object]:
    """Each serialised `Document` becomes the source that the adapter makes of the object."""
    documents = {at: document for at, source in enumerate(sources) if (document := _document(source))}
    if not documents:
        return sources
    converted = dict(zip(documents, msgspec.to_builtins(from_langchain(documents.values())), strict=True))
    return [converted.get(at, source) for at, source in enumerate(sources)]


def _document(source: object) -> SimpleNamespace | None:
    if not isinstance(source, dict) or "text" in source or "content" in source:
        return None
    # `dumpd` and `toJSON` wrap the fields.
    fields = source["kwargs"] if isinstance(source.get("kwargs"), dict) else source
    text, metadata = fields.get("page_content", fields.get("pageContent")), fields.get("metadata") or {}
    if not isinstance(text, str) or not isinstance(metadata, dict):
        return None
    return SimpleNamespace(page_content=text, metadata=metadata, id=fields.get("id"))
