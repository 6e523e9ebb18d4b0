"""Reads the records that reviews are joined from."""

from collections.abc import Iterable
from typing import Final, NamedTuple

import msgspec
from msgspec import Struct

from pincite_schemas import InvalidEventError, Limits, ReviewEvent, decode_answer


class _Named(Struct):
    answer_id: str


_decode_name: Final = msgspec.json.Decoder(_Named).decode


class StoredReview(NamedTuple):
    """`stored_ms` is the time of its record."""

    event: ReviewEvent
    stored_ms: int

    @property
    def made_ms(self) -> float:
        return self.event.timestamp.timestamp() * 1000 if self.event.timestamp else self.stored_ms


def standing(reviews: Iterable[StoredReview]) -> list[ReviewEvent]:
    """Of one answer's reviews, the latest of each range. A retry is as old as its first try."""
    first_tries: dict[tuple[str, int, int], StoredReview] = {}
    for review in sorted(reviews, key=lambda review: review.stored_ms):
        event = review.event
        first_tries.setdefault((event.event_id, event.char_start, event.char_end), review)
    in_order = (review.event for review in sorted(first_tries.values(), key=lambda review: review.made_ms))
    latest = {(event.char_start, event.char_end): event for event in in_order}
    return [latest[edges] for edges in sorted(latest)]


def answer_id_in(value: bytes | None, limits: Limits) -> str | None:
    """The id of a record of the answers topic, whose key may be anything. Most need not be read whole."""
    try:
        return _decode_name(value or b"").answer_id
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        try:
            return decode_answer(value, limits).answer_id
        except InvalidEventError:
            return None
