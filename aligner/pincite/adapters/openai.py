"""OpenAI's Responses and Chat Completions, and Azure's form of the latter."""

import re

from pincite.adapters._draft import EventDraft, Part, Range
from pincite.adapters._fields import Fields
from pincite.adapters._sources import GivenSources, NamedSource, SourceList
from pincite_schemas import AnswerEvent

# A web citation's range is as a rule the link that the model wrote after its claim, and not the claim.
_LINK = re.compile(r"\(\[[^\]\n]{0,500}\]\(\S{1,4000}?\)\)")


def from_openai(
    response: object, sources: GivenSources | None = None, *, answer_id: str | None = None
) -> AnswerEvent:
    """The answer event for a `Response`, or for the first choice of a `ChatCompletion`.

    `sources` gives the text of cited pages by their address, and of files by their id or name.
    """
    reply = Fields(response)
    message = reply.first("choices")["message"]
    draft = EventDraft(SourceList(sources, keeps_numbers=message.has("context"), by_order=True))
    if reply.has("output"):
        _read_output(reply, draft)
    else:
        reply.require("choices", "a response or a chat completion of OpenAI's")
        for number, chunk in enumerate(message["context"].each("citations")):
            _add_azure_chunk(number, chunk, draft.sources)
        _annotate(draft.add_text(message.text("content")), message, draft)
    return draft.event(answer_id or reply.text("id"), reply.text("model"))


def _read_output(reply: Fields, draft: EventDraft) -> None:
    for item in reply.each("output"):
        draft.interrupt()
        kind = item.text("type")
        if kind == "message":
            for content in item.each("content"):
                _annotate(draft.add_text(content.text("text")), content, draft)
        elif kind == "file_search_call":
            for result in item.each("results"):
                _file(result, draft.sources).add_chunk(result.text("text"), **result["attributes"].as_dict())
        elif kind == "web_search_call":
            for result in item.each("results"):
                if result.text("url") and result.text("snippet"):
                    page = draft.sources.page(result.text("url"), result.text("title"))
                    page.add_excerpt(result.text("snippet"))


def _add_azure_chunk(number: int, chunk: Fields, sources: SourceList) -> None:
    """The text itself cites these, as `[doc1]`."""
    name, title, url = chunk.text("filepath"), chunk.text("title"), chunk.text("url")
    sources.named(number, name, title=title, url=url).add_chunk(chunk.text("content"))


def _file(cited: Fields, sources: SourceList) -> NamedSource:
    name = cited.text("file_id") or cited.text("filename")
    return sources.named(("file", name), name, title=cited.text("filename"))


def _annotate(part: Part, content: Fields, draft: EventDraft) -> None:
    for annotation in content.each("annotations"):
        kind = annotation.text("type")
        page = annotation["url_citation"] or annotation
        if kind == "file_citation":
            at = part.place(annotation.number("index") or 0)
            draft.attribute((at, at), [_file(annotation, draft.sources)])
        elif page.text("url"):
            draft.attribute(_range(page, part), [draft.sources.page(page.text("url"), page.text("title"))])


def _range(citation: Fields, part: Part) -> Range | None:
    start, end = citation.number("start_index") or 0, citation.number("end_index")
    for at in part.readings(start):
        if link := _LINK.match(part.text, at):
            return part.start + at, part.start + link.end()
    return part.between(start, end)
