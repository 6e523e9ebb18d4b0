"""Gemini's grounding: a support gives a range of one part of the answer, in bytes of UTF-8."""

from pincite.adapters._draft import EventDraft, Part, Range
from pincite.adapters._fields import Fields
from pincite.adapters._messages import Messages, read_turns
from pincite.adapters._sources import GivenSources, NamedSource, SourceList, host_of
from pincite_schemas import AnswerEvent


def from_gemini(
    response: object,
    sources: GivenSources | None = None,
    *,
    answer_id: str | None = None,
    messages: Messages | None = None,
) -> AnswerEvent:
    """The answer event for an interaction, or for the first candidate of `generate_content`.

    A web page comes without its text, which `sources` can give.
    """
    reply = Fields(response)
    draft = EventDraft(SourceList(sources, keeps_numbers=True, by_order=True), messages)
    if reply.has("steps") or reply.has("outputs"):
        _read_interaction(reply, draft)
        return draft.event(answer_id or reply.text("id"), reply.text("model"))
    reply.require("candidates", "a response of Gemini's with an answer")
    _read_candidate(reply.first("candidates"), draft)
    return draft.event(answer_id or reply.text("response_id"), reply.text("model_version"))


def _read_interaction(reply: Fields, draft: EventDraft) -> None:
    """A stored interaction holds the earlier turns too, so the answer is what follows the user's last."""
    steps = reply.each("steps")
    asked = max((at for at, step in enumerate(steps, 1) if step.text("type") == "user_input"), default=0)
    has_input = reply.is_text("input") or reply.is_list("input")
    said = steps[:asked] or (reply.messages("input") if has_input else ())
    draft.turns = draft.turns or list(read_turns(said, "response.steps"))
    draft.add_instructions(reply.text("system_instruction"))
    outputs = [step.each("content") for step in steps[asked:] if step.text("type") == "model_output"]
    for contents in outputs or [reply.each("outputs")]:
        draft.interrupt()
        for content in contents:
            if content.text("type") != "text":
                draft.interrupt()
                continue
            part = draft.add_text(content.text("text"))
            for cited in content.each("annotations"):
                if source := _annotated(cited, draft.sources):
                    start, end = cited.number("start_index") or 0, cited.number("end_index")
                    draft.attribute(part.between(start, end, "utf8"), [source], part)


def _annotated(cited: Fields, sources: SourceList) -> NamedSource | None:
    if name := cited.text("document_uri") or cited.text("file_name"):
        source = sources.named(name, name, title=cited.text("file_name"), url=name)
        source.add_excerpt(cited.text("source"), page=cited.number("page_number"))
        return source
    url = cited.text("url") or cited.text("source")
    return _with_host(sources.page(url, cited.text("title") or cited.text("name"))) if url else None


def _with_host(source: NamedSource, domain: str = "") -> NamedSource:
    """A search result's address is a redirect of Google's. Its title is the page's site."""
    if host_of(source.url) == "vertexaisearch.cloud.google.com":
        source.host = (domain or source.title).lower().removeprefix("www.")
    return source


def _read_candidate(candidate: Fields, draft: EventDraft) -> None:
    grounding = candidate["grounding_metadata"]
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


def _source(number: int, chunk: Fields, sources: SourceList) -> NamedSource:
    found = chunk["retrieved_context"] or chunk["maps"] or chunk["web"] or chunk["image"]
    url = found.text("uri") or found.text("source_uri")
    source = sources.named(number, found.text("document_name"), title=found.text("title"), url=url)
    page = found.number("page_number") or found["rag_chunk"]["page_span"].number("first_page")
    source.add_chunk(found.text("text") or found["rag_chunk"].text("text"), page=page)
    return _with_host(source, found.text("domain"))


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
