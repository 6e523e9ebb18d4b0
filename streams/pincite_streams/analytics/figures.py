"""The published figures of a document."""

from typing import Final

from pincite_schemas import DocumentStats
from pincite_streams.analytics.formats import DocumentRow

# Every document starts with this many imaginary votes on each side.
_PRIOR_VOTES: Final = 2


def smoothed_quality(positive: int, negative: int) -> float:
    return (positive + _PRIOR_VOTES) / (positive + negative + 2 * _PRIOR_VOTES)


def stats_of(document_id: str, row: DocumentRow) -> DocumentStats:
    positive = max(0, row.positive - row.positive_withdrawn)
    negative = max(0, row.negative - row.negative_withdrawn)
    return DocumentStats(
        document_id=document_id,
        retrieved_count=row.retrieved,
        cited_count=row.cited,
        clicked_count=row.clicked,
        feedback_positive=positive,
        feedback_negative=negative,
        citation_rate=row.cited / row.retrieved if row.retrieved else None,
        click_through_rate=row.clicked / row.cited if row.cited else None,
        quality_score=smoothed_quality(positive, negative) if positive or negative else None,
        feedback_withdrawn=row.positive_withdrawn + row.negative_withdrawn,
        title=row.title,
    )
