"""The API's side of Kafka. What it shows comes from the output topics, so all processes agree."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Final

from aiokafka import AIOKafkaProducer, ConsumerRecord
from aiokafka.errors import KafkaError

from pincite_schemas import DocumentStats, FeedbackEvent, InvalidEventError, decode, encode
from pincite_streams.analytics import flagged, formats
from pincite_streams.analytics.catalog import Catalog
from pincite_streams.analytics.own_topics import own_topics
from pincite_streams.analytics.tracker import Tracker
from pincite_streams.kafka.connection import connection_options
from pincite_streams.kafka.topics import topic_names
from pincite_streams.settings import KafkaSettings

_FOLLOW_SECONDS: Final = 1.0
_REPAIRS_PER_TURN: Final = 1000
_SEND_TIMEOUT_MS: Final = 10_000

log = logging.getLogger(__name__)


class Backend:
    """A method that reads first catches up with what its topic held when it was called."""

    def __init__(self, kafka: KafkaSettings, catalog: Catalog) -> None:
        topics, connection = topic_names(kafka), connection_options(kafka)
        self._feedback_topic, self._counts_topic = topics.feedback, own_topics(kafka).counts
        self._catalog = catalog
        self._flagged = flagged.FlaggedAnswers()
        self._stats = Tracker(topics.document_stats, connection, self._take_stats)
        self._citations = Tracker(topics.citations, connection, self._take_citations, flagged.HORIZON)
        # Not the stages' producer, which never gives up, and ends the process when it is refused.
        self._producer = AIOKafkaProducer(**connection, acks="all", request_timeout_ms=_SEND_TIMEOUT_MS)

    @classmethod
    @asynccontextmanager
    async def open(cls, kafka: KafkaSettings, catalog_path: Path) -> AsyncIterator["Backend"]:
        with closing(Catalog(catalog_path)) as catalog:
            backend = cls(kafka, catalog)
            async with backend._stats, backend._citations, backend._producer:
                yield backend

    async def catalog(self) -> Catalog:
        await self._stats.catch_up()
        return self._catalog

    async def flagged_answers(self) -> list[flagged.Record]:
        return self._flagged.newest_first(await self._citations.catch_up())

    async def send_feedback(self, event: FeedbackEvent) -> None:
        await self._producer.send_and_wait(self._feedback_topic, encode(event), event.document_id.encode())

    async def keep_following(self, partitions: int) -> None:
        """Stay close to the end of the stats topic, and have any figure that went backwards put right.

        That happens when a process stalls, loses its partitions, and then sends what it had in hand.
        """
        overwritten: list[str] = []
        while True:
            try:
                catalog = await self.catalog()
                overwritten = overwritten or catalog.take_overwritten(_REPAIRS_PER_TURN)
                await asyncio.gather(*(self._ask_owner(document, partitions) for document in overwritten))
                overwritten = []
            except KafkaError as error:
                log.warning("the documents' figures cannot be followed just now: %s", error)
            await asyncio.sleep(_FOLLOW_SECONDS)

    async def _ask_owner(self, document_id: str, partitions: int) -> None:
        request = formats.encode(formats.CountBatch(republish=[document_id]))
        partition = formats.partition_of(document_id, partitions)
        await self._producer.send_and_wait(self._counts_topic, request, partition=partition)

    def _take_stats(self, records: list[ConsumerRecord]) -> None:
        self._catalog.update(_readable_stats(records))

    def _take_citations(self, records: list[ConsumerRecord]) -> None:
        for record in records:
            self._flagged.offer(
                flagged.Record(record.timestamp, record.partition, record.offset, record.value or b"")
            )


def _readable_stats(records: list[ConsumerRecord]) -> Iterator[DocumentStats]:
    for record in records:
        with suppress(InvalidEventError):
            yield decode(record.value, DocumentStats)
