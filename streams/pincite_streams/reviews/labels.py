"""Joins reviews with their answers. No Kafka client: it is given the records of both topics."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Final, NamedTuple

import msgspec

from pincite.rendering.text import printable
from pincite.sources.offsets import length_in
from pincite_schemas import AnswerEvent, InvalidEventError, Limits, ReviewEvent, decode_answer, decode_review
from pincite_streams.kafka.reader import StoredRecord
from pincite_streams.reviews.records import StoredReview, answer_id_in, standing

# The two topics' times come from different machines.
_CLOCK_SKEW_MS: Final = 3_600_000
_LABEL_FIELDS: Final = ("char_start", "char_end", "status", "user_id", "comment")

JsonObject = dict[str, Any]


class _AnswerVersion(NamedTuple):
    """An answer may be corrected under its id, and a review is of the text that stood then."""

    event: AnswerEvent
    stored_ms: int
    reviews: list[StoredReview]


class LabelJoin:
    """Takes all the reviews, then the answers. It keeps only the answers that have a review."""

    def __init__(self, limits: Limits, warn: Callable[[str], None]) -> None:
        self._limits = limits
        self._warn = warn
        self._reviews: defaultdict[str, list[StoredReview]] = defaultdict(list)
        self._versions: defaultdict[str, list[_AnswerVersion]] = defaultdict(list)

    @property
    def has_reviews(self) -> bool:
        return bool(self._reviews)

    def add_review(self, record: StoredRecord) -> None:
        try:
            event = decode_review(record.value, self._limits)
        except InvalidEventError as error:
            self._warn(f"skipped {record.place}, which is no review: {printable(str(error))}")
        else:
            self._reviews[event.answer_id].append(StoredReview(event, record.timestamp_ms))

    def keep_random_sample(self) -> None:
        """An answer that was drawn at random keeps all its reviews, wherever they were made."""
        for answer_id, reviews in list(self._reviews.items()):
            if not any(review.event.sampled for review in reviews):
                del self._reviews[answer_id]

    def add_answer(self, record: StoredRecord) -> None:
        if answer_id_in(record.value, self._limits) in self._reviews:
            with suppress(InvalidEventError):
                event = decode_answer(record.value, self._limits)
                self._versions[event.answer_id].append(_AnswerVersion(event, record.timestamp_ms, []))

    def labelled_answers(self) -> Iterator[JsonObject]:
        """Call it once, when every record is in."""
        for answer_id in sorted(self._reviews):
            for version in self._reviewed_versions(answer_id):
                if labels := list(self._labels(version)):
                    yield msgspec.to_builtins(version.event) | {"labels": labels}

    def _reviewed_versions(self, answer_id: str) -> list[_AnswerVersion]:
        versions = _without_repeats(self._versions[answer_id])
        expired = 0
        for review in self._reviews[answer_id]:
            earlier = [version for version in versions if version.stored_ms <= review.stored_ms]
            if earlier:
                earlier[-1].reviews.append(review)
            elif versions and versions[0].stored_ms <= review.stored_ms + _CLOCK_SKEW_MS:
                versions[0].reviews.append(review)
            else:
                expired += 1
        if expired:
            self._warn(
                f"the answer {printable(answer_id)} has expired from the answers topic, or never was on it; "
                f"reviews left out: {expired}"
            )
        return versions

    def _labels(self, version: _AnswerVersion) -> Iterator[JsonObject]:
        length = length_in(version.event.answer, version.event.offset_unit)
        for review in standing(version.reviews):
            if review.char_end <= length:
                yield _label(review)
            else:
                self._warn(
                    f"skipped the review {printable(review.event_id)}: its range {review.char_start}:"
                    f"{review.char_end} lies outside the answer {printable(review.answer_id)}"
                )


def _without_repeats(versions: list[_AnswerVersion]) -> list[_AnswerVersion]:
    """Oldest first. An answer that was only sent again is no new version."""
    kept: list[_AnswerVersion] = []
    for version in sorted(versions, key=lambda version: version.stored_ms):
        event = version.event
        if not kept or (kept[-1].event.answer, kept[-1].event.sources) != (event.answer, event.sources):
            kept.append(version)
    return kept


def _label(review: ReviewEvent) -> JsonObject:
    return {name: value for name in _LABEL_FIELDS if (value := getattr(review, name)) is not None}
