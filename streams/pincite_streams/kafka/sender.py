"""Sends a record for a caller who waits for it. What a service's handlers emit goes through `Delivery`."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

from aiokafka.errors import (
    KafkaError,
    MessageSizeTooLargeError,
    OutOfOrderSequenceNumber,
    ProducerClosed,
    UnknownTopicOrPartitionError,
)

from pincite_schemas import InvalidEventError, Limits, Origin
from pincite_streams.errors import BrokerUnreachableError
from pincite_streams.kafka.aiokafka_overrides import USUAL_REQUEST_BYTES, BoundedProducer
from pincite_streams.kafka.connection import broker_errors, check_connection
from pincite_streams.kafka.topics import create_missing_topics, topic_spec
from pincite_streams.settings import KafkaSettings

DELIVERY_SECONDS = 30.0

_CLOSE_SECONDS = 5


class Output(NamedTuple):
    """A record to be written. Without a `partition`, its key chooses one."""

    topic: str
    key: bytes | None
    value: bytes | None
    partition: int | None = None
    headers: Sequence[tuple[str, bytes]] = ()


class Sender:
    """An idempotent producer that waits for every replica in sync. Sends may overlap."""

    def __init__(self, kafka: KafkaSettings, limits: Limits, timeout: float = DELIVERY_SECONDS) -> None:
        self._kafka = kafka
        self._limits = limits
        self._timeout = timeout
        self._producer: Any = None
        self._known_topics: set[str] = set()
        self._retiring: set[asyncio.Task[None]] = set()
        # Overlapping sends reach the producer in the order of the calls.
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> Self:
        await check_connection(self._kafka)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        self._retire(self._producer)
        await asyncio.gather(*self._retiring)

    async def send(self, output: Output) -> Origin:
        """Where the record now lies. Of its errors, `InvalidEventError` alone concerns just this record."""
        try:
            with broker_errors(self._kafka):
                async with asyncio.timeout(self._timeout):
                    while True:
                        # Another record's failure, or a partition that is gone, kept this one from being written.
                        with suppress(OutOfOrderSequenceNumber, ProducerClosed, UnknownTopicOrPartitionError):
                            return await self._attempt(output)
        except TimeoutError:
            # It would go on trying, perhaps a partition that is gone, and hold up the records behind.
            self._start_afresh()
            raise BrokerUnreachableError(
                f"Kafka at {self._kafka.broker} did not confirm a record in {self._timeout:g} s; "
                f"it may or may not have been written{size_hint(output)}"
            ) from None

    async def _attempt(self, output: Output) -> Origin:
        topic, value = output.topic, output.value
        producer = None
        try:
            async with self._turn:
                producer = await self._producer_for(topic)
                confirmation = await producer.enqueue(*output)
            written = await confirmation
        except KafkaError as error:
            # A refused batch leaves a gap in the sequence numbers, which aiokafka never closes.
            self._retire(producer)
            if isinstance(error, UnknownTopicOrPartitionError):
                self._known_topics.discard(topic)
            if isinstance(error, MessageSizeTooLargeError):
                size = len(value or b"")
                message = f"{size:,} bytes is more than the topic {topic} takes; see `pincite topics`"
                message += " and max_request_bytes" if self._kafka.max_request_bytes else ""
                raise InvalidEventError("max_event_bytes", message) from None
            raise
        return Origin(topic, written.partition, written.offset)

    async def _producer_for(self, topic: str) -> Any:
        if topic not in self._known_topics:
            # Left to itself, the broker would create a topic that is too small for our events.
            await create_missing_topics(self._kafka, [topic_spec(topic, self._kafka, self._limits)])
            self._known_topics.add(topic)
        if self._producer is None:
            producer = BoundedProducer(self._kafka, self._limits, enable_idempotence=True)
            try:
                await producer.start()
            except BaseException:
                await producer.stop()
                raise
            self._producer = producer
        return self._producer

    def _start_afresh(self) -> None:
        self._known_topics.clear()
        self._retire(self._producer)

    def _retire(self, producer: Any) -> None:
        if producer is not None and producer is self._producer:
            self._producer = None
            task = asyncio.create_task(_stop(producer))
            self._retiring.add(task)
            task.add_done_callback(self._retiring.discard)


def size_hint(output: Output) -> str:
    if len(output.value or b"") <= USUAL_REQUEST_BYTES:
        return ""
    return "; if this cluster hangs up on large requests, as Azure Event Hubs does, set max_request_bytes"


async def _stop(producer: Any) -> None:
    """Flush and stop. An idempotent producer would retry for ever, and has no public way to give up."""
    try:
        await asyncio.wait_for(producer.flush(), _CLOSE_SECONDS)
    except TimeoutError:
        retrying = producer._sender.sender_task
        # The first cancellation waits for the requests in flight; the second does not.
        while retrying.cancel():
            await asyncio.wait([retrying], timeout=1)
        await producer.client.close()
        producer._closed = True
    else:
        await producer.stop()
