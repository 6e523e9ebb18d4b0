"""The events that pincite reads and writes, and their codec. The names below are the public ones."""

from pincite_schemas.analytics import (
    DocumentStats,
    FeedbackEvent,
    MetricsEvent,
    StatusCounts,
    Timings,
    VerdictCounts,
)
from pincite_schemas.answers import AnswerEvent, OffsetUnit, Source
from pincite_schemas.citations import (
    Action,
    AnswerSpan,
    Citation,
    CitationEvent,
    Components,
    Display,
    EvidenceSpan,
    Issue,
    Location,
    Marker,
    Reason,
    Reference,
    SpanCitations,
    Status,
    Summary,
    Verdict,
    Verification,
)
from pincite_schemas.codec import check_answer, convert_answer, decode, decode_answer, decode_feedback, encode
from pincite_schemas.dead_letters import DeadLetter, Origin
from pincite_schemas.errors import REASON_CODES, InvalidEventError
from pincite_schemas.limits import Limits
from pincite_schemas.version import SCHEMA_VERSION

__all__ = [
    "REASON_CODES",
    "SCHEMA_VERSION",
    "Action",
    "AnswerEvent",
    "AnswerSpan",
    "Citation",
    "CitationEvent",
    "Components",
    "DeadLetter",
    "Display",
    "DocumentStats",
    "EvidenceSpan",
    "FeedbackEvent",
    "InvalidEventError",
    "Issue",
    "Limits",
    "Location",
    "Marker",
    "MetricsEvent",
    "OffsetUnit",
    "Origin",
    "Reason",
    "Reference",
    "Source",
    "SpanCitations",
    "Status",
    "StatusCounts",
    "Summary",
    "Timings",
    "Verdict",
    "VerdictCounts",
    "Verification",
    "check_answer",
    "convert_answer",
    "decode",
    "decode_answer",
    "decode_feedback",
    "encode",
]
