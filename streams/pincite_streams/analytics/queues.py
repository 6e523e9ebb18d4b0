"""What reviewers work through: recent citation events, each with its answer and its reviews."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import blake2b
from typing import Final, NamedTuple

import msgspec
from msgspec import Struct

from pincite_schemas import InvalidEventError, Limits, ReviewEvent, decode_review
from pincite_streams.analytics.recent import HORIZON, RecentRecord, RecentRecords
from pincite_streams.errors import BrokerRefusedError
from pincite_streams.kafka.reader import Follower, StoredRecord
from pincite_streams.kafka.topics import topic_names
from pincite_streams.reviews.records import StoredReview, answer_id_in, standing
from pincite_streams.settings import KafkaSettings

_MAX_REVIEWS: Final = 20_000
_SHOWN_COMMENT_CHARS: Final = 2_000

log = logging.getLogger(__name__)


class _Verification(Struct):
    valid: bool


class _Summary(Struct):
    partial: int
    unsupported: int


class _Outcome(Struct):
    """The little of a citation event that tells whether it is flagged."""

    answer_id: str
    verification: _Verification
    summary: _Summary

    def is_flagged(self) -> bool:
        return not self.verification.valid or self.summary.partial + self.summary.unsupported > 0


_decode_outcome: Final = msgspec.json.Decoder(_Outcome).decode


class QueuedAnswer(NamedTuple):
    """`answer` is None where the answers topic cannot be read, or has moved on."""

    citation: RecentRecord
    answer: RecentRecord | None
    reviews: list[ReviewEvent]


def flagged_queue(newest_first: Iterable[RecentRecord]) -> list[RecentRecord]:
    """Those with a failed marker, or a claim that is not supported."""
    return [record for record in newest_first if record.flagged]


def random_queue(newest_first: Iterable[RecentRecord]) -> list[RecentRecord]:
    """All, in an order that owes nothing to the verdicts and is the same in every process."""
    return sorted(newest_first, key=lambda record: blake2b(record.answer_id.encode()).digest())


Order = Callable[[Iterable[RecentRecord]], list[RecentRecord]]
QUEUES: Final[dict[str, Order]] = {"flagged": flagged_queue, "random": random_queue}


class ReviewQueues:
    """Reads its three topics only when asked. The caller opens and closes `followers`."""

    def __init__(self, kafka: KafkaSettings, limits: Limits) -> None:
        topics = topic_names(kafka)
        self._limits = limits
        self._citations, self._answers = RecentRecords(), RecentRecords()
        self._reviews: deque[StoredReview] = deque(maxlen=_MAX_REVIEWS)
        self._refused: set[str] = set()
        self._citations_topic = Follower(
            kafka, topics.citations, on_demand=True, on_remade=self._citations.clear
        )
        self._answers_topic = Follower(kafka, topics.answers, on_demand=True, on_remade=self._answers.clear)
        self._reviews_topic = Follower(kafka, topics.reviews, on_demand=True, on_remade=self._reviews.clear)
        self.followers = self._citations_topic, self._answers_topic, self._reviews_topic

    async def queue(self, order: Order, limit: int) -> list[QueuedAnswer]:
        ends = await self._catch_up()
        return self._joined(order(self._citations.newest_first(ends))[:limit])

    async def find(self, answer_id: str) -> QueuedAnswer | None:
        """As it was last listed. In heavy traffic, catching up again could push it out."""
        if self._citations.get(answer_id):
            await self._catch_up_on_reviews()
        else:
            await self._catch_up()
        citation = self._citations.get(answer_id)
        return self._joined([citation])[0] if citation else None

    def _joined(self, citations: list[RecentRecord]) -> list[QueuedAnswer]:
        reviews: dict[str, list[StoredReview]] = {citation.answer_id: [] for citation in citations}
        for review in self._reviews:
            if review.event.answer_id in reviews:
                reviews[review.event.answer_id].append(review)
        return [
            QueuedAnswer(
                citation,
                self._answers.get(citation.answer_id),
                standing(
                    each for each in reviews[citation.answer_id] if each.stored_ms >= citation.changed_ms
                ),
            )
            for citation in citations
        ]

    async def _catch_up(self) -> dict[int, int]:
        ends, *_ = await asyncio.gather(
            self._citations_topic.catch_up(self._take_citations, HORIZON),
            # An answer lies further from the end of its topic than its citation event, by the workers' lag.
            self._catch_up_if_allowed(self._answers_topic, self._take_answers, 2 * HORIZON),
            self._catch_up_on_reviews(),
        )
        return ends

    async def _catch_up_on_reviews(self) -> None:
        await self._catch_up_if_allowed(self._reviews_topic, self._take_reviews, _MAX_REVIEWS)

    async def _catch_up_if_allowed(
        self, follower: Follower, take: Callable[[list[StoredRecord]], None], horizon: int
    ) -> None:
        """The first release read neither answers nor reviews, so a cluster's ACLs may not allow it."""
        if follower.topic in self._refused:
            return
        try:
            await follower.catch_up(take, horizon)
        except BrokerRefusedError as error:
            log.warning("until a restart, the page goes without %s: %s", follower.topic, error)
            self._refused.add(follower.topic)

    def _take_citations(self, records: list[StoredRecord]) -> None:
        for record in records:
            with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                outcome = _decode_outcome(record.value or b"")
                self._citations.offer(outcome.answer_id, record, outcome.is_flagged())

    def _take_answers(self, records: list[StoredRecord]) -> None:
        for record in records:
            if answer_id := answer_id_in(record.value, self._limits):
                self._answers.offer(answer_id, record)

    def _take_reviews(self, records: list[StoredRecord]) -> None:
        for record in records:
            with suppress(InvalidEventError):
                event = decode_review(record.value, self._limits)
                event.comment = event.comment and event.comment[:_SHOWN_COMMENT_CHARS]
                self._reviews.append(StoredReview(event, record.timestamp_ms))
