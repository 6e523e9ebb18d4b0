"""Queued answers as the API gives them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Final

import msgspec

from pincite.rendering.entries import entry_of
from pincite.rendering.fragment import article
from pincite.rendering.layout import ShownAnswer
from pincite_schemas import CitationEvent, InvalidEventError, Limits, decode, decode_answer
from pincite_streams.analytics.queues import QueuedAnswer

_SEARCHED_CHARS: Final = 4_000

JsonObject = dict[str, object]
View = Callable[[QueuedAnswer, ShownAnswer], JsonObject]


def viewed(view: View, answers: Iterable[QueuedAnswer], limits: Limits) -> list[JsonObject]:
    """A record that is no citation event is left out."""
    views = []
    for queued in answers:
        with suppress(InvalidEventError):
            views.append(view(queued, _laid_out(queued, limits)))
    return views


def as_row(queued: QueuedAnswer, shown: ShownAnswer) -> JsonObject:
    entry = entry_of(shown)
    entry.text, entry.time = entry.text[:_SEARCHED_CHARS], entry.time or _received_at(queued)
    return {**msgspec.to_builtins(entry), "reviewed": len(queued.reviews)}


def as_article(queued: QueuedAnswer, shown: ShownAnswer) -> JsonObject:
    return {
        "answer_id": shown.cited.answer_id,
        "summary": shown.cited.summary,
        "issues": shown.cited.verification.issues,
        "html": str(article(shown, feedback=True, received_at=_received_at(queued))),
        "reviews": queued.reviews,
    }


def _laid_out(queued: QueuedAnswer, limits: Limits) -> ShownAnswer:
    cited = decode(queued.citation.value, CitationEvent)
    if queued.answer:
        # The answer may have been corrected since, and not yet be cited again.
        with suppress(ValueError):
            return ShownAnswer(decode_answer(queued.answer.value, limits), cited)
    return ShownAnswer(None, cited)


def _received_at(queued: QueuedAnswer) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(queued.citation.timestamp_ms / 1000, UTC)
    return None
