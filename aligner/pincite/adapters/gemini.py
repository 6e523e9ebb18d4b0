"""Gemini's grounding: a support gives a range of one part of the answer, in bytes of UTF-8."""

from pincite.adapters._draft import EventDraft, Part, Range
from pincite.adapters._fields import Fields
from pincite.adapters._sources import GivenSources, NamedSource, SourceList
from pincite_schemas import AnswerEvent


def from_gemini(
    response: object, sources: GivenSources | None = None, *, answer_id: str | None = None
) -> AnswerEvent:
    """The answer event for the first candidate. A web page comes without its text, which `sources` can give."""
    reply = Fields(response)
    reply.require("candidates", "a response of Gemini's with an answer")
    candidate = reply.first("candidates")
    grounding = candidate["grounding_metadata"]
    draft = EventDraft(SourceList(sources, keeps_numbers=True, by_order=True))
    parts: dict[int, Part] = {}
    thoughts: dict[int, Part] = {}
    for number, part in enumerate(candidate["content"].each("parts")):
        if part.is_set("thought"):
            thoughts[number] = Part(part.text("text"), 0)
        elif part.has("text"):
            parts[number] = draft.add_text(part.text("text"))
        else:
            draft.interrupt()
    answer = draft.joined()
    chunks = [
        _source(at, chunk, draft.sources) for at, chunk in enumerate(grounding.each("grounding_chunks"))
    ]
    for support in grounding.each("grounding_supports"):
        segment = support["segment"]
        if not _is_in_a_thought(segment, thoughts):
            numbers = support.numbers("grounding_chunk_indices")
            named = [chunks[at] if at < len(chunks) else draft.sources.named(at) for at in numbers]
            draft.attribute(_place(segment, parts, answer), named)
    return draft.event(answer_id or reply.text("response_id"), reply.text("model_version"))


def _source(number: int, chunk: Fields, sources: SourceList) -> NamedSource:
    found = chunk["retrieved_context"] or chunk["maps"] or chunk["web"] or chunk["image"]
    url = found.text("uri") or found.text("source_uri")
    source = sources.named(number, found.text("document_name"), title=found.text("title"), url=url)
    page = found.number("page_number") or found["rag_chunk"]["page_span"].number("first_page")
    source.add_chunk(found.text("text") or found["rag_chunk"].text("text"), page=page)
    return source


def _is_in_a_thought(segment: Fields, thoughts: dict[int, Part]) -> bool:
    thought = thoughts.get(segment.number("part_index") or 0)
    echo, start = segment.text("text"), segment.number("start_index") or 0
    return thought is not None and (not echo or thought.echoed_at(echo, start, "utf8") is not None)


def _place(segment: Fields, parts: dict[int, Part], answer: Part) -> Range | None:
    """A zero is left out. So, at times, is the number of a later part, and then the words decide."""
    echo, start = segment.text("text"), segment.number("start_index") or 0
    named = parts.get(segment.number("part_index") or 0, answer)
    for part in (named, answer, *parts.values()):
        if place := part.echoed_at(echo, start, "utf8"):
            return place
    near = answer.echoed_near(echo, named.place(start, "utf8"))
    return near or named.between(start, segment.number("end_index"), "utf8")
