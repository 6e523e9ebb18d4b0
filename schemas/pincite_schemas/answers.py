"""The answer event: what a RAG application sends."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from pincite_schemas.version import SCHEMA_VERSION

OffsetUnit = Literal["codepoint", "utf16", "utf8"]
DocumentType = Literal["document", "email"]

# The largest integer that every JSON reader holds exactly.
WholeNumber = Annotated[int, Meta(ge=0, le=2**53 - 1)]
# Ids become Kafka keys and are repeated in every citation.
Name = Annotated[str, Meta(min_length=1, max_length=4096)]
Timestamp = Annotated[datetime, Meta(tz=True)]
OffsetOrigin = Literal["chunk", "page"]


def about(description: str) -> Meta:
    """What the JSON Schema and docs/events.md say of a field."""
    return Meta(description=description)


class Source(Struct, kw_only=True, omit_defaults=True):
    """A retrieved document, or a chunk of one when it has `doc_char_start`."""

    id: Annotated[Name, about("Names the document, so its chunks share it.")]
    text: Annotated[str, about("The document, or the chunk of it that was retrieved.")]
    index: Annotated[
        WholeNumber | None,
        about("The number by which the answer cites it; by default its position, counted from 1."),
    ] = None
    chunk_id: Annotated[str | None, about("Your own name for the chunk.")] = None
    doc_char_start: Annotated[WholeNumber | None, about("Where the chunk starts in its document.")] = None
    doc_char_end: Annotated[WholeNumber | None, about("Where it ends in its document.")] = None
    title: Annotated[str | None, about("The document's title, for labels.")] = None
    type: Annotated[DocumentType, about("The kind of document.")] = "document"
    url: Annotated[str | None, about("The document's address, for links.")] = None
    embedding: Annotated[list[float] | None, about("The chunk's vector, if you have one.")] = None
    metadata: Annotated[dict[str, Any], about("Any JSON object.")] = field(default_factory=dict)
    offsets_relative_to: Annotated[
        OffsetOrigin | None,
        about("`chunk` if its place in the document is unknown; `page` if its offsets count from its page."),
    ] = None


class Attribution(Struct, frozen=True):
    """A citation that a provider gives beside the text: source `index` vouches for this range of the answer."""

    char_start: WholeNumber
    char_end: WholeNumber
    index: WholeNumber


class Turn(Struct, frozen=True):
    """One message of the conversation before the question."""

    role: Literal["system", "user", "assistant"]
    text: str


class AnswerEvent(Struct, kw_only=True):
    """One generated answer and the sources that were retrieved for it."""

    schema_version: int = SCHEMA_VERSION
    answer_id: Annotated[Name, about("Names the answer, together with `app`.")]
    answer: Annotated[str, about("The text to check. It may be empty.")]
    sources: Annotated[list[Source | str], about("What was retrieved for the answer. It may be empty.")]
    question: Annotated[str | None, about("What the user asked.")] = None
    app: Annotated[str | None, about("The application that gave the answer.")] = None
    model: Annotated[str | None, about("The model that wrote the answer.")] = None
    created_at: Annotated[Timestamp | None, about("When the answer was made.")] = None
    label_profile: Annotated[str | None, about("The profile that reads reference labels.")] = None
    offset_unit: Annotated[OffsetUnit, about("The unit of every offset, in and out.")] = "codepoint"
    variant: Annotated[str | None, about("A prompt version or experiment.")] = None
    passthrough: Annotated[dict[str, Any] | None, about("Copied to the citation event.")] = None
    attributions: Annotated[list[Attribution] | None, about("The model provider's citations.")] = None
    conversation: Annotated[list[Turn] | None, about("The turns before `question`.")] = None
