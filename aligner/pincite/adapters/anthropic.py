"""Anthropic's Messages API: a citation covers its whole text block, and quotes an excerpt of its source."""

from pincite.adapters._draft import EventDraft
from pincite.adapters._fields import Fields
from pincite.adapters._sources import GivenSources, NamedSource, SourceList
from pincite_schemas import AnswerEvent


def from_anthropic(
    response: object, sources: GivenSources | None = None, *, answer_id: str | None = None
) -> AnswerEvent:
    """The answer event for a `Message`. `sources` are the request's documents, in its order."""
    message = Fields(response)
    message.require("content", "a message of Anthropic's")
    draft = EventDraft(SourceList(sources))
    for block in message.each("content"):
        if block.text("type") != "text":
            draft.interrupt()
            continue
        part = draft.add_text(block.text("text"))
        draft.attribute(
            part.whole, [_source(citation, draft.sources) for citation in block.each("citations")]
        )
    return draft.event(answer_id or message.text("id"), message.text("model"))


def _source(citation: Fields, sources: SourceList) -> NamedSource:
    excerpt = citation.text("cited_text")
    if (position := citation.number("document_index")) is not None:
        source = sources.document(position, citation.text("document_title"), citation.text("file_id"))
    elif (position := citation.number("search_result_index")) is not None:
        source = sources.search_result(position, citation.text("source"), citation.text("title"), excerpt)
    else:
        source = sources.page(citation.text("url"), citation.text("title"))
    start, end = citation.number("start_char_index"), citation.number("end_char_index")
    source.add_excerpt(excerpt, start, end, citation.number("start_page_number"))
    return source
