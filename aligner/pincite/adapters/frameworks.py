"""LangChain documents and LlamaIndex nodes as sources. Neither framework is imported.

Offsets are code points. A source whose place in its document is not known says so in
`offsets_relative_to`, and so does each of its citations.
"""

import hashlib
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import PureWindowsPath
from typing import Any, Literal

import msgspec

from pincite.locating.links import web_address
from pincite_schemas import Limits, Source
from pincite_schemas.lenient import whole_number
from pincite_schemas.parsing import serialise

Metadata = dict[str, Any]


def from_langchain(
    documents: Iterable[Any],
    *,
    id_key: str | None = None,
    first_page: Literal[0, 1] | None = None,
    originals: Mapping[str, str] | None = None,
) -> list[Source]:
    """Sources, in order, from `Document` objects or from the `(Document, score)` pairs of a search.

    `id_key` is the metadata key that names the document. `first_page` is the number that the loader gives
    the first page, where it is not one of LangChain's own PDF loaders. `originals` holds the documents'
    whole texts by id, against which each start is checked or found.
    """
    if first_page not in (None, 0, 1):
        raise ValueError(f"first_page must be 0 or 1, not {first_page!r}")
    sources = []
    for position, item in enumerate(documents):
        document = item[0] if isinstance(item, tuple) else item
        if not isinstance(getattr(document, "page_content", None), str):
            raise TypeError(f"documents[{position}] must be a LangChain Document, not {type(item).__name__}")
        metadata = _as_json(document.metadata)
        _count_pages_from_one(metadata, first_page)
        own_id = getattr(document, "id", None)
        name = _chosen_id(metadata, id_key, position) or _first(
            metadata, "document_id", "source", "file_path"
        )
        # The CSV and JSON loaders make a Document of each record, so starts count from that record.
        start = None if "row" in metadata or "seq_num" in metadata else metadata.get("start_index")
        sources.append(_source(name or own_id, own_id, document.page_content, start, metadata))
    return _with_trusted_starts(sources, originals or {})


def from_llamaindex(
    nodes: Iterable[Any],
    *,
    id_key: str | None = None,
    pages_from_labels: bool = False,
    originals: Mapping[str, str] | None = None,
) -> list[Source]:
    """Sources, in order, from nodes or `NodeWithScore` objects, such as a response's `source_nodes`.

    LlamaIndex keeps only the label printed on a PDF page. Set `pages_from_labels` if in your files that is
    also the page's position, which a link needs. `id_key` and `originals` are as in `from_langchain`.
    """
    sources = []
    for position, item in enumerate(nodes):
        node = getattr(item, "node", item)
        if not hasattr(node, "node_id"):
            raise TypeError(f"nodes[{position}] must be a LlamaIndex node, not {type(item).__name__}")
        metadata = _as_json(node.metadata)
        if "total_pages" in metadata and "file_path" in metadata and str(metadata.get("source")).isdigit():
            metadata.setdefault("page", metadata.pop("source"))  # Where PyMuPDFReader puts it.
        if pages_from_labels and str(metadata.get("page_label")).isdigit():
            metadata.setdefault("page", metadata["page_label"])
        _count_pages_from_one(metadata, first_page=1)
        # Readers make a Document of each page, so there the file names the document.
        file = _first(metadata, "file_path", "file_name") if _is_paged(metadata) else None
        name = _chosen_id(metadata, id_key, position) or file or node.ref_doc_id or node.node_id
        text = node.get_content(metadata_mode="none")
        sources.append(_source(name, node.node_id, text, _start_of_node(node, text), metadata))
    return _with_trusted_starts(sources, originals or {})


def _start_of_node(node: Any, text: str) -> int | None:
    start: int | None = getattr(node, "start_char_idx", None)
    end = getattr(node, "end_char_idx", None)
    # A child's offsets count from its parent, and a postprocessor may have replaced the text.
    if start is None or node.parent_node is not None or end not in (None, start + len(text)):
        return None
    return start


def _count_pages_from_one(metadata: Metadata, first_page: int | None) -> None:
    page = whole_number(metadata.get("page"))
    if first_page is None:
        # The PyPDF, PyMuPDF, PDFMiner, PyPDFium2 and PDFPlumber loaders count from 0 and add these keys.
        known_loader = "total_pages" in metadata and ("producer" in metadata or "file_path" in metadata)
        first_page = 0 if known_loader else 1
    if type(page) is int:
        metadata["page"] = page + 1 - first_page
    elif type(metadata.get("page_number")) is int:  # Unstructured's name for it.
        metadata["page"] = metadata["page_number"]


def _source(name: str | None, chunk_id: str | None, text: str, start: object, metadata: Metadata) -> Source:
    address = web_address(_first(metadata, "url", "source"))
    file = None if address else _first(metadata, "file_name", "file_path", "source")
    source = Source(
        id=name or f"text-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}",
        text=text,
        chunk_id=chunk_id,
        # A Windows path accepts both kinds of slash.
        title=_first(metadata, "title") or (file and PureWindowsPath(file).name),
        type="email" if metadata.get("type") == "email" else "document",
        url=address,
        metadata=metadata,
    )
    _place(source, whole_number(start), "page" if _is_paged(metadata) else None)
    return source


def _place(source: Source, start: object, relative_to: Literal["page"] | None = None) -> None:
    if type(start) is int and start >= 0:
        source.doc_char_start, source.doc_char_end = start, start + len(source.text)
        source.offsets_relative_to = relative_to
    else:
        source.doc_char_start = source.doc_char_end = None
        source.offsets_relative_to = "chunk"


def _with_trusted_starts(sources: list[Source], originals: Mapping[str, str]) -> list[Source]:
    """A wrong start is worse than none. Sub-chunks, for one, often carry their parent's."""
    unchecked: dict[tuple[str, ...], list[Source]] = {}
    for source in sources:
        if source.id in originals:
            _place(source, _start_in(originals[source.id], source))
        elif source.doc_char_start is not None:
            page = (str(source.metadata.get(key)) for key in ("page", "page_label"))
            unchecked.setdefault((source.id, *page), []).append(source)
    pairs = (pair for chunks in unchecked.values() for pair in combinations(chunks, 2))
    for source in [source for pair in pairs if _contradict(*pair) for source in pair]:
        _place(source, None)
    return sources


def _start_in(original: str, source: Source) -> int | None:
    """The claimed start if the text is there, or else the text's only occurrence."""
    claimed = None if source.offsets_relative_to else source.doc_char_start
    if claimed is not None and original.startswith(source.text, claimed):
        return claimed
    first = original.find(source.text)
    return first if first == original.rfind(source.text) else None


def _contradict(one: Source, other: Source) -> bool:
    """Whether two chunks claim the same characters for different text."""
    shift = (other.doc_char_start or 0) - (one.doc_char_start or 0)
    if shift < 0:
        return _contradict(other, one)
    return not other.text.startswith(one.text[shift : shift + len(other.text)])


def _is_paged(metadata: Metadata) -> bool:
    return metadata.get("page") is not None or metadata.get("page_label") is not None


def _chosen_id(metadata: Metadata, id_key: str | None, position: int) -> str | None:
    if id_key is not None and _first(metadata, id_key) is None:
        raise ValueError(f"id_key: the metadata of item {position} has no {id_key!r}")
    return id_key and _first(metadata, id_key)


def _first(metadata: Metadata, *keys: str) -> str | None:
    values = (metadata.get(key) for key in keys)
    return next((str(value) for value in values if type(value) in (str, int) and value != ""), None)


def _as_json(metadata: Mapping[str, Any] | None) -> Metadata:
    """A copy that can travel in an answer event."""
    return msgspec.json.decode(serialise(metadata or {}, Limits()), type=Metadata)
