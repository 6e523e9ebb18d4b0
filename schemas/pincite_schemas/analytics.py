"""The events that feed, and come from, the per-document figures."""

from typing import Annotated, Literal

from msgspec import Struct, field

from pincite_schemas.answers import Name, Timestamp, WholeNumber, about
from pincite_schemas.citations import Decision
from pincite_schemas.version import SCHEMA_VERSION

MAX_TITLE_CHARS = 200

FeedbackType = Literal["click", "helpful", "incorrect", "misleading"]
Vote = Literal["helpful", "incorrect", "misleading"]


class Timings(Struct):
    """How long one answer took, in seconds."""

    align_seconds: Annotated[float, about("The time taken to cite the answer.")]
    end_to_end_seconds: Annotated[float | None, about("The answer's age once it was cited.")] = None


class StatusCounts(Struct):
    """Spans by status."""

    supported: int = 0
    partial: int = 0
    unsupported: int = 0
    not_a_claim: int = 0


class VerdictCounts(Struct):
    """Markers by verdict."""

    ok: int = 0
    weak_support: int = 0
    missing_source: int = 0


class FindingCounts(Struct):
    """Claims by finding."""

    backed: int = 0
    contradicted: int = 0
    not_found: int = 0
    undecided: int = 0


class MetricsEvent(Struct, kw_only=True):
    """The figures of one answer, without its text. Each document is listed once."""

    schema_version: int = SCHEMA_VERSION
    answer_id: Annotated[Name, about("Copied from the answer.")]
    app: Annotated[str | None, about("Copied from the answer.")] = None
    model: Annotated[str | None, about("Copied from the answer.")] = None
    timings: Annotated[Timings, about("How long the check took.")]
    status_counts: Annotated[StatusCounts, about("Spans by status.")]
    verdict_counts: Annotated[VerdictCounts, about("Markers by verdict.")]
    documents_retrieved: Annotated[list[str], about("The `id` of every source. A bare string has none.")]
    documents_cited: Annotated[list[str], about("Those of them that the answer used.")]
    variant: Annotated[str | None, about("Copied from the answer.")] = None
    finding_counts: Annotated[FindingCounts | None, about("Claims by finding.")] = None
    decision: Annotated[Decision | None, about("As on the citation event.")] = None
    document_titles: Annotated[dict[str, str], about("Each document's `title`, by its id.")] = field(
        default_factory=dict
    )


class FeedbackEvent(Struct, kw_only=True):
    """A user's click or vote. Repeats of one `event_id` count once."""

    schema_version: int = SCHEMA_VERSION
    event_id: Annotated[Name, about("Names this event.")]
    type: Annotated[FeedbackType, about("What the user did.")]
    document_id: Annotated[Name, about("The document.")]
    citation_id: Annotated[str | None, about("The citation that the user had in view.")] = None
    answer_id: Annotated[str | None, about("The answer that the user had in view.")] = None
    user_id: Annotated[str | None, about("Who sent it.")] = None
    comment: Annotated[str | None, about("What they wrote.")] = None
    timestamp: Annotated[Timestamp | None, about("When they sent it.")] = None
    replaces: Annotated[Vote | None, about("This user's earlier vote, which is withdrawn.")] = None
    app: Annotated[str | None, about("The answer's application.")] = None


class ReviewEvent(Struct, kw_only=True):
    """A reviewer's mark on a range of an answer. Of one reviewer's marks of a range, the later stands."""

    schema_version: int = SCHEMA_VERSION
    event_id: Annotated[Name, about("Names this event.")]
    answer_id: Annotated[Name, about("Names the answer.")]
    char_start: Annotated[WholeNumber, about("Where the range starts, in the answer's offset unit.")]
    char_end: Annotated[WholeNumber, about("Where it ends.")]
    status: Annotated[Literal["supported", "unsupported"], about("The reviewer's mark.")]
    user_id: Annotated[str | None, about("Who sent it.")] = None
    comment: Annotated[str | None, about("What they wrote.")] = None
    timestamp: Annotated[Timestamp | None, about("When they sent it.")] = None
    sampled: Annotated[bool, about("The answer was drawn at random for review.")] = False
    app: Annotated[str | None, about("The answer's application.")] = None
    answer_version: Annotated[str | None, about("The `provenance.input` that the reviewer saw.")] = None
    withdrawn: Annotated[bool, about("The reviewer takes their mark of this range back.")] = False


class DocumentStats(Struct, kw_only=True, omit_defaults=True):
    """A document's current figures. A rate with a zero denominator is null."""

    # A default from a factory is written out, where a plain one would be omitted.
    schema_version: int = field(default_factory=lambda: SCHEMA_VERSION)
    document_id: str
    retrieved_count: int
    cited_count: int
    clicked_count: int
    feedback_positive: int
    feedback_negative: int
    citation_rate: float | None
    click_through_rate: float | None
    quality_score: float | None
    feedback_withdrawn: int = 0
    title: str | None = None
