"""Reads one topic: new records as they come, or all that it holds."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from typing import Any, NamedTuple, Self

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import CommitFailedError, ConsumerStoppedError, IllegalStateError, KafkaError

from pincite_schemas import Origin
from pincite_streams.errors import BrokerError, BrokerUnreachableError
from pincite_streams.kafka.connection import broker_errors, check_connection, connection_options
from pincite_streams.settings import KafkaSettings

log = logging.getLogger(__name__)

_POLL_MS = 500
_ON_DEMAND_WAIT_MS = 20
_FETCH_BYTES = 8 * 1024 * 1024
_BATCH_RECORDS = 200
_METADATA_AGE_MS = 5_000


class StoredRecord(NamedTuple):
    """One record of a topic."""

    origin: Origin
    key: bytes | None
    value: bytes | None
    headers: dict[str, bytes]
    timestamp_ms: int

    @property
    def place(self) -> str:
        return f"{self.origin.topic} partition {self.origin.partition} offset {self.origin.offset}"


class Follower:
    """Reads committed records. With a `group`, it shares the partitions and resumes at the last commit.

    One that is `on_demand` serves `catch_up`, where a fetch that waits would hold up the next request.
    """

    def __init__(
        self,
        kafka: KafkaSettings,
        topic: str,
        *,
        from_beginning: bool = True,
        group: str | None = None,
        on_demand: bool = False,
    ) -> None:
        self._fetch_wait_ms = _ON_DEMAND_WAIT_MS if on_demand else _POLL_MS
        self._turn = asyncio.Lock()
        self._kafka = kafka
        self.topic = topic
        self.from_beginning = from_beginning
        self._group = group
        self._consumer: Any = None
        self._handled: dict[Any, int] = {}
        self._heard_at = 0.0
        self._in_outage = False
        self._closed = False

    async def __aenter__(self) -> Self:
        await check_connection(self._kafka)
        self._consumer = AIOKafkaConsumer(
            **connection_options(self._kafka),
            client_id="pincite",
            group_id=self._group,
            enable_auto_commit=False,
            auto_offset_reset="latest" if self._group and not self.from_beginning else "earliest",
            isolation_level="read_committed",
            fetch_max_wait_ms=self._fetch_wait_ms,
            fetch_max_bytes=_FETCH_BYTES,
            metadata_max_age_ms=_METADATA_AGE_MS,
        )
        try:
            with broker_errors(self._kafka):
                await self._consumer.start()
                self._heard_at = asyncio.get_running_loop().time()
                await self._join()
                if not self.from_beginning and not self._group:
                    await self._skip_to_end()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Commit what was handled, and disconnect."""
        if self._closed:
            return
        self._closed = True
        with suppress(TimeoutError, KafkaError):
            await asyncio.wait_for(self._commit(), self._kafka.connect_timeout)
        stopping = asyncio.create_task(self._consumer.stop())
        await asyncio.wait([stopping], timeout=self._kafka.connect_timeout)
        if stopping.cancel() or stopping.cancelled():
            # During an outage aiokafka's `stop` can hang, or end early with its fetcher's cancellation.
            await self._consumer._client.close()

    @property
    def found_topic(self) -> bool:
        return bool(self._consumer.subscription() or self._consumer.assignment())

    def require_topic(self) -> None:
        if not self.found_topic:
            raise BrokerError(
                f"there is no topic {self.topic} that this user may see; "
                "check --topic-prefix, or create the topics with `pincite topics`"
            )

    async def follow(self) -> AsyncGenerator[StoredRecord, None]:
        """Records until `close`, waiting for the topic to exist and for the broker to come back."""
        with broker_errors(self._kafka), suppress(ConsumerStoppedError):
            while not self._closed:
                if not self.found_topic:
                    await self._join()
                    await asyncio.sleep(_POLL_MS / 1000)
                    continue
                await self._adopt_new_partitions()
                for message in await self._poll():
                    yield _as_record(message)
                    # A record counts as handled only when the caller asks for the next.
                    self._handled[TopicPartition(message.topic, message.partition)] = message.offset + 1
                await self._commit()
                await self._report_outage()

    async def read_to_end(self) -> AsyncGenerator[StoredRecord, None]:
        """The records that the topic holds now, and none that arrive meanwhile."""
        with broker_errors(self._kafka):
            ends = await self._end_offsets()
            async for batch in self._batches_to(ends):
                for message in batch:
                    if message.offset < ends[TopicPartition(message.topic, message.partition)]:
                        yield _as_record(message)

    async def catch_up(
        self, handle: Callable[[list[StoredRecord]], None], horizon: int | None = None
    ) -> dict[int, int]:
        """Hand over what has come since the last call, and return each partition's end offset.

        With a `horizon`, only so many records from each end. A call that is cancelled keeps its progress.
        """
        async with self._turn:
            with broker_errors(self._kafka):
                await (self._adopt_new_partitions() if self.found_topic else self._join())
                ends = await self._end_offsets()
                for at, end in ends.items() if horizon else ():
                    if await self._position(at) < end - (horizon or 0):
                        self._consumer.seek(at, end - (horizon or 0))
                try:
                    async for batch in self._batches_to(ends):
                        handle([_as_record(message) for message in batch])
                        # Buffered records come without a pause, which would hold up the loop's other tasks.
                        await asyncio.sleep(0)
                finally:
                    self._consumer.pause(*ends)
        return {at.partition: end for at, end in ends.items()}

    async def read_at(self, origin: Origin) -> StoredRecord | None:
        """The record at `origin`, or None if it has been deleted."""
        at = TopicPartition(origin.topic, origin.partition)
        with broker_errors(self._kafka):
            end = (await self._end_offsets()).get(at, 0)
            if origin.offset >= end or origin.offset < (await self._consumer.beginning_offsets([at]))[at]:
                return None
            self._consumer.seek(at, origin.offset)
            while await self._position(at) <= origin.offset:
                for message in await self._poll(at, limit=1):
                    return _as_record(message) if message.offset == origin.offset else None
                await self._check_silence()
        return None

    async def _batches_to(self, ends: dict[Any, int]) -> AsyncGenerator[list[Any], None]:
        while ends := {at: end for at, end in ends.items() if await self._position(at) < end}:
            self._consumer.resume(*ends)
            # A position also moves over offsets that hold no record, and no poll wakes for those.
            yield await self._poll(*ends, wait_ms=_POLL_MS // 5)
            await self._check_silence()

    async def _join(self) -> None:
        # Naming a topic that is missing could make the broker create it with its own defaults.
        if self.topic not in await self._consumer.topics():
            return
        if self._group:
            self._consumer.subscribe([self.topic])
        else:
            self._consumer.assign([TopicPartition(self.topic, 0)])
            await self._position(TopicPartition(self.topic, 0))
            await self._adopt_new_partitions()

    async def _adopt_new_partitions(self) -> None:
        numbers = self._consumer.partitions_for_topic(self.topic) or ()
        if self._group or len(numbers) <= len(self._consumer.assignment()):
            return
        positions = {at: await self._position(at) for at in self._consumer.assignment()}
        self._consumer.assign([TopicPartition(self.topic, number) for number in numbers])
        for at, position in positions.items():
            self._consumer.seek(at, position)

    async def _skip_to_end(self) -> None:
        for at, end in (await self._end_offsets()).items():
            self._consumer.seek(at, end)

    async def _end_offsets(self) -> dict[Any, int]:
        assigned = list(self._consumer.assignment())
        return dict(await self._consumer.end_offsets(assigned)) if assigned else {}

    async def _position(self, at: Any) -> int:
        try:
            return int(await asyncio.wait_for(self._consumer.position(at), 3 * self._kafka.connect_timeout))
        except TimeoutError:
            raise BrokerUnreachableError(f"no broker serves partition {at.partition} of {at.topic}") from None

    async def _poll(
        self, *partitions: Any, limit: int = _BATCH_RECORDS, wait_ms: int = _POLL_MS
    ) -> list[Any]:
        batches = await self._consumer.getmany(*partitions, timeout_ms=wait_ms, max_records=limit)
        if batches:
            self._heard_at = asyncio.get_running_loop().time()
        return [message for batch in batches.values() for message in batch]

    async def _commit(self) -> None:
        handled, self._handled = self._handled, {}
        owned = {at: offset for at, offset in handled.items() if at in self._consumer.assignment()}
        if self._group and owned:
            # After a rebalance the new owner repeats these records, which at-least-once allows.
            with suppress(CommitFailedError, IllegalStateError):
                await self._consumer.commit(owned)

    async def _check_silence(self) -> None:
        """To aiokafka's callers, a quiet topic and a lost broker look the same."""
        now = asyncio.get_running_loop().time()
        if now - self._heard_at > self._kafka.connect_timeout:
            self._heard_at = now
            await check_connection(self._kafka)
            self._in_outage = False

    async def _report_outage(self) -> None:
        try:
            await self._check_silence()
        except BrokerError as error:
            if not self._in_outage:
                log.warning("still trying, but %s", error)
            self._in_outage = True


def _as_record(message: Any) -> StoredRecord:
    origin = Origin(message.topic, message.partition, message.offset)
    return StoredRecord(origin, message.key, message.value, dict(message.headers), message.timestamp)
