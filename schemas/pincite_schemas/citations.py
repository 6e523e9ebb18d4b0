"""The citation event: every span of an answer with its verdict and evidence.

Offsets are 0-based and half-open, and source offsets are absolute in the original document.
"""

from typing import Annotated, Any, Literal

from msgspec import Struct, field

from pincite_schemas.answers import DocumentType, OffsetOrigin, OffsetUnit, about
from pincite_schemas.version import SCHEMA_VERSION

Status = Literal["supported", "partial", "unsupported", "not_a_claim"]
Verdict = Literal["ok", "weak_support", "missing_source"]
Finding = Literal["backed", "contradicted", "not_found", "undecided"]
Decision = Literal["pass", "review", "fail"]
SpanKind = Literal["sentence", "clause", "paragraph"]


class AnswerSpan(Struct, gc=False):
    """A stretch of the answer that is graded as one."""

    text: str
    char_start: int
    char_end: int
    kind: SpanKind = "sentence"
    paragraph_index: int = 0


class Reason(Struct, omit_defaults=True, gc=False):
    """Why a span has its verdict. Later releases may add codes."""

    code: Annotated[str, about("Names the reason.")]
    message: Annotated[str, about("The reason in words.")]
    answer_words: Annotated[str | None, about("The answer's words that it concerns.")] = None
    source_words: Annotated[str | None, about("The source's words that it concerns.")] = None
    source_id: Annotated[str | None, about("The document that has those words.")] = None


class EvidenceSpan(Struct, gc=False):
    """A stretch of the evidence that matches the answer, for highlighting."""

    char_start: int
    char_end: int
    evidence: str


class Components(Struct, omit_defaults=True, gc=False):
    """The parts of a citation's score, each from 0 to 1. A part that needs a model is absent without it."""

    alignment: float
    answer_coverage: float
    evidence_coverage: float
    idf_overlap: float
    embedding: float | None = None
    entailment: float | None = None


class Location(Struct, omit_defaults=True, frozen=True, gc=False):
    """Where evidence lies in its document, as far as that is known."""

    page: int | None = None
    page_label: str | None = None
    section: str | None = None
    heading: str | None = None
    paragraph: int | None = None
    verse: str | None = None
    sheet: str | None = None
    slide: int | None = None
    email_position: str | None = None
    attachment_name: str | None = None
    translation: str | None = None


class Citation(Struct, omit_defaults=True, gc=False):
    """One passage of a source that backs a claim, contradicts it, or only comes closest to it."""

    citation_id: Annotated[str, about("A name for the citation, which feedback can repeat.")]
    score: Annotated[float, about("Ranks the claim's passages. It is not a verdict.")]
    source_id: Annotated[str, about("The document's `id`.")]
    source_index: Annotated[int, about("The source's position in `sources`, counted from 0.")]
    candidate_index: Annotated[
        int, about("The number of its first sentence or row, from 0 through all sources.")
    ]
    char_start: Annotated[int, about("Where the passage starts in the whole document.")]
    char_end: Annotated[int, about("Where it ends.")]
    evidence: Annotated[str, about("The passage.")]
    evidence_spans: Annotated[list[EvidenceSpan], about("Its parts that match the claim.")]
    components: Annotated[Components, about("The parts of `score`.")]
    label: Annotated[str, about("The place in words, such as Section 3.2.")]
    location: Annotated[Location, about("The place as fields.")]
    deep_link: Annotated[str | None, about("An address that opens the document at that place.")] = None
    offsets_relative_to: Annotated[
        OffsetOrigin | None, about("Set if the offsets count from the chunk or the page, not the document.")
    ] = None


class Marker(Struct, omit_defaults=True, gc=False):
    """One of the answer's own citations, checked against the source that it names."""

    index: Annotated[int, about("The number of the source that it names; 0 if no source has its label.")]
    char_start: Annotated[int, about("Where it starts in the answer.")]
    char_end: Annotated[int, about("Where it ends.")]
    verdict: Annotated[Verdict, about("Whether it names the right source.")]
    similarity: Annotated[float, about("From 0 to 1, how well that source supports the claim.")]
    suggested_index: Annotated[int | None, about("If it fails, a source that backs the claim.")] = None
    label: Annotated[str | None, about("Its text, if it cites by label and not by number.")] = None
    finding: Annotated[Finding | None, about("The claim's finding against that source alone.")] = None


class SpanCitations(Struct, omit_defaults=True, gc=False):
    """A span of the answer with its verdict."""

    answer_span: Annotated[AnswerSpan, about("The span's text and place.")]
    status: Annotated[Status, about("The best guess, even if the finding is `undecided`.")]
    score: Annotated[float, about("From 0 to 1, how likely it is that the sources fully support it.")]
    reasons: Annotated[list[Reason], about("Why the verdict is as it is.")]
    citations: Annotated[list[Citation], about("The evidence. The passage that decided comes first.")]
    markers: Annotated[list[Marker], about("The markers in the span.")]
    finding: Annotated[Finding | None, about("What has been shown. Only a claim has one.")] = None
    judged_by: Annotated[Literal["reader", "llm"] | None, about("The judge, if it was not the core.")] = None
    working: Annotated[str | None, about("A sum or a date behind the claim, recomputed by pincite.")] = None
    correction: Annotated[str | None, about("The claim as the sources would have it, from an LLM.")] = None


class Action(Struct, omit_defaults=True, gc=False):
    """How a person opens a source."""

    label: str
    url: str | None
    hint: str | None = None


class Display(Struct, gc=False):
    """A reference as plain text that is ready to show."""

    title: str
    snippet: str
    snippet_highlight: str
    location: str
    action: Action


class Reference(Struct, omit_defaults=True, gc=False):
    """A source that a marker or a citation uses."""

    index: Annotated[int, about("The number by which the answer cites the source.")]
    document_id: Annotated[str, about("The source's `id`.")]
    document_title: Annotated[str | None, about("Its `title`.")]
    document_type: Annotated[DocumentType, about("Its `type`.")]
    chunk_id: Annotated[str | None, about("Its `chunk_id`.")]
    label: Annotated[str, about("The place in words.")]
    location: Annotated[Location, about("The place as fields.")]
    snippet: Annotated[str, about("The start of its best citation's evidence.")]
    web_url: Annotated[str | None, about("Its `url`.")]
    display: Annotated[Display, about("Plain text to show.")]
    deep_link: Annotated[str | None, about("An address that opens the document at that place.")] = None
    source_index: Annotated[int | None, about("Its position in `sources`, counted from 0.")] = None
    citation_id: Annotated[str | None, about("Its best citation, unless only a marker uses it.")] = None
    char_start: Annotated[int | None, about("Where that citation starts.")] = None
    char_end: Annotated[int | None, about("Where that citation ends.")] = None


class Issue(Struct, omit_defaults=True, gc=False):
    """A marker that failed its check."""

    type: Annotated[Literal["missing_source", "weak_support"], about("The marker's verdict.")]
    citation_index: Annotated[int, about("The marker's number.")]
    span_index: Annotated[int, about("The position of its span in `spans`.")]
    message: Annotated[str, about("The fault in words.")]
    similarity: Annotated[float | None, about("The marker's `similarity`.")] = None


class Verification(Struct, gc=False):
    """Whether every marker of the answer holds. It says nothing of claims that have no marker."""

    valid: bool
    issues: list[Issue]


class Summary(Struct, omit_defaults=True, gc=False):
    """The decision on an answer, and its spans by status and by finding."""

    supported: Annotated[int, about("The number of spans with this status.")]
    partial: Annotated[int, about("The number of spans with this status.")]
    unsupported: Annotated[int, about("The number of spans with this status.")]
    not_a_claim: Annotated[int, about("The number of spans with this status.")]
    groundedness: Annotated[float | None, about("The share of `supported` claims; null without claims.")]
    backed: Annotated[int | None, about("The number of claims with this finding.")] = None
    contradicted: Annotated[int | None, about("The number of claims with this finding.")] = None
    not_found: Annotated[int | None, about("The number of claims with this finding.")] = None
    undecided: Annotated[int | None, about("The number of claims with this finding.")] = None
    decision: Annotated[Decision | None, about("What to gate the answer on.")] = None
    unanswered: Annotated[bool, about("The answer only declines, or says that the sources lack it.")] = False


class Provenance(Struct, frozen=True, gc=False):
    """What is needed to reproduce the verdicts."""

    version: Annotated[str, about("The version of pincite.")]
    settings: Annotated[str, about("A digest of the settings, calibration, models and prompt.")]
    input: Annotated[str, about("A digest of the answer event.")]


class Usage(Struct, frozen=True, gc=False):
    """The tokens that the LLM judge's endpoint counted for the replies behind these verdicts."""

    prompt_tokens: int
    completion_tokens: int


class CitationEvent(Struct, kw_only=True, omit_defaults=True):
    """The verdicts on one answer."""

    # A default from a factory is written out, where a plain one would be omitted.
    schema_version: int = field(default_factory=lambda: SCHEMA_VERSION)
    answer_id: Annotated[str, about("Copied from the answer.")]
    offset_unit: Annotated[OffsetUnit, about("Copied from the answer.")] = field(
        default_factory=lambda: "codepoint"
    )
    spans: Annotated[list[SpanCitations], about("Each span, with its verdict and evidence.")]
    references: Annotated[list[Reference], about("Each source that a marker or a citation uses.")]
    verification: Annotated[Verification, about("Whether the markers hold.")]
    summary: Annotated[Summary, about("The decision on the answer, and its counts.")]
    app: Annotated[str | None, about("Copied from the answer.")] = None
    model: Annotated[str | None, about("Copied from the answer.")] = None
    variant: Annotated[str | None, about("Copied from the answer.")] = None
    passthrough: Annotated[dict[str, Any] | None, about("Copied from the answer.")] = None
    provenance: Annotated[Provenance | None, about("The version, settings and input behind it.")] = None
    usage: Annotated[Usage | None, about("The tokens that the LLM judge used.")] = None
