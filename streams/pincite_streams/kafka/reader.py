"""Reads one topic: new records as they come, or all that it holds."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from typing import Any, NamedTuple, Self

from aiokafka import TopicPartition
from aiokafka.errors import ConsumerStoppedError, KafkaError

from pincite_schemas import Origin
from pincite_streams.errors import BrokerError, BrokerUnreachableError
from pincite_streams.kafka.aiokafka_overrides import WatchfulConsumer
from pincite_streams.kafka.connection import broker_errors, check_connection
from pincite_streams.kafka.identity import TopicState, is_remade
from pincite_streams.kafka.progress import GroupProgress
from pincite_streams.settings import KafkaSettings

log = logging.getLogger(__name__)

_POLL_MS = 500
_ON_DEMAND_WAIT_MS = 20
_FETCH_BYTES = 8 * 1024 * 1024
_BATCH_RECORDS = 200
_LOOK_SECONDS = 1.0
# A caller that keeps one record longer than this is taken for hung, and its partitions go to the others.
_HANDLING_MS = 3_600_000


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
    A topic that is deleted and made again is read from its start, after a call of `on_remade`.
    """

    def __init__(
        self,
        kafka: KafkaSettings,
        topic: str,
        *,
        from_beginning: bool = True,
        group: str | None = None,
        on_demand: bool = False,
        on_remade: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_remade = on_remade
        self._fetch_wait_ms = _ON_DEMAND_WAIT_MS if on_demand else _POLL_MS
        self._turn = asyncio.Lock()
        self._kafka = kafka
        self.topic = topic
        self.from_beginning = from_beginning
        self._group = group
        self._consumer: Any = None
        self._progress: GroupProgress | None = None
        self._state: TopicState | None = None
        self.found_topic = False
        self._looked_at = 0.0
        self._failure: Exception | None = None
        self._heard_at = 0.0
        self._in_outage = False
        self._closed = False

    async def __aenter__(self) -> Self:
        await check_connection(self._kafka)
        self._consumer = WatchfulConsumer(
            self._kafka,
            group_id=self._group,
            fetch_max_wait_ms=self._fetch_wait_ms,
            fetch_max_bytes=_FETCH_BYTES,
            max_poll_interval_ms=_HANDLING_MS,
        )
        try:
            with broker_errors(self._kafka):
                await self._consumer.start()
                self._heard_at = asyncio.get_running_loop().time()
                self._progress = GroupProgress(self._consumer) if self._group else None
                await self._look(from_end=not self.from_beginning)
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
        if self._progress:
            with suppress(TimeoutError, KafkaError):
                await asyncio.wait_for(self._progress.close(), self._kafka.connect_timeout)
        stopping = asyncio.create_task(self._consumer.stop())
        await asyncio.wait([stopping], timeout=self._kafka.connect_timeout)
        if stopping.cancel() or stopping.cancelled():
            # During an outage aiokafka's `stop` can hang, or end early with its fetcher's cancellation.
            await self._consumer._client.close()

    @property
    def identity(self) -> str | None:
        return self._state.identity if self._state else None

    async def end_offsets(self) -> dict[Any, int]:
        assigned = list(self._consumer.assignment()) if self.found_topic else []
        return dict(await self._consumer.end_offsets(assigned)) if assigned else {}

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
                await self._look_now_and_then()
                for message in await self._next_batch():
                    yield _as_record(message)
                    # A record counts as handled only when the caller asks for the next.
                    if self._progress and not self._closed:
                        at = TopicPartition(message.topic, message.partition)
                        await self._progress.handled(at, message.offset)
                await self._report_outage()

    async def read_to_end(self) -> AsyncGenerator[StoredRecord, None]:
        """The records that the topic holds now, and none that arrive meanwhile."""
        with broker_errors(self._kafka):
            ends = await self.end_offsets()
            async for batch in self._batches_to(ends):
                for message in batch:
                    if message.offset < ends[TopicPartition(message.topic, message.partition)]:
                        yield _as_record(message)

    async def catch_up(self, handle: Callable[[list[StoredRecord]], None]) -> None:
        """Hand over what has come since the last call. A call that is cancelled keeps its progress."""
        async with self._turn:
            if self._failure:
                raise self._failure
            with broker_errors(self._kafka):
                await self._look()
                ends = await self.end_offsets()
                try:
                    async for batch in self._batches_to(ends):
                        self._hand_over(batch, handle)
                        # Buffered records come without a pause, which would hold up the loop's other tasks.
                        await asyncio.sleep(0)
                finally:
                    self._consumer.pause(*ends)

    async def read_at(self, origin: Origin) -> StoredRecord | None:
        """The record at `origin`, or None if it has been deleted."""
        at = TopicPartition(origin.topic, origin.partition)
        with broker_errors(self._kafka):
            end = (await self.end_offsets()).get(at, 0)
            if origin.offset >= end or origin.offset < (await self._consumer.beginning_offsets([at]))[at]:
                return None
            self._consumer.seek(at, origin.offset)
            while await self._position(at) <= origin.offset:
                for message in await self._poll(at, limit=1):
                    return _as_record(message) if message.offset == origin.offset else None
                await self._check_silence()
        return None

    def _hand_over(self, batch: list[Any], handle: Callable[[list[StoredRecord]], None]) -> None:
        try:
            handle([_as_record(message) for message in batch])
        except Exception as error:
            # The batch will not come again, so no later call may seem to have caught up.
            self._failure = error
            raise

    async def _batches_to(self, ends: dict[Any, int]) -> AsyncGenerator[list[Any], None]:
        while ends := {at: end for at, end in ends.items() if await self._position(at) < end}:
            self._consumer.resume(*ends)
            # A position also moves over offsets that hold no record, and no poll wakes for those.
            if batch := await self._poll(*ends, wait_ms=_POLL_MS // 5):
                yield batch
            elif await self._is_replaced():
                raise BrokerUnreachableError(f"{self.topic} was deleted while it was being read")
            await self._check_silence()

    async def _next_batch(self) -> list[Any]:
        progress = self._progress
        if not self.found_topic:
            await asyncio.sleep(_POLL_MS / 1000)
            return []
        if progress and not progress.is_placed:
            # Only a poll raises the group's errors.
            await self._poll(limit=1, wait_ms=_ON_DEMAND_WAIT_MS)
            await progress.place()
            return []
        # In a group one at a time, so that none is handed out after its partition has gone to another.
        batch = await self._poll(limit=1 if progress else _BATCH_RECORDS)
        for at, (before, after) in self._consumer.take_jumps().items():
            if after > before:
                log.error("%s[%d]: retention removed %d records before they were read", *at, after - before)
        return batch if not progress or progress.is_placed else []

    async def _look_now_and_then(self) -> None:
        if asyncio.get_running_loop().time() - self._looked_at >= _LOOK_SECONDS:
            # An outage is reported elsewhere.
            with suppress(KafkaError, BrokerUnreachableError):
                await self._look()

    async def _look(self, *, from_end: bool = False) -> None:
        """Keep up with the topic, which may appear, grow, vanish or be made again."""
        self._looked_at = asyncio.get_running_loop().time()
        before, state = self._state, await self._read_state()
        self.found_topic = state is not None
        if state is None or state == before:
            return
        remade = before is not None and is_remade(before.identity, state.identity)
        partitions = [TopicPartition(self.topic, number) for number in range(state.partitions)]
        if before and not remade:
            await self._add_partitions(partitions)
        else:
            self._begin(state, partitions, await self._consumer.end_offsets(partitions) if from_end else {})
        self._state = state
        if remade:
            log.warning("%s was deleted and made again, and is read from its start", self.topic)
            self._on_remade()

    def _begin(self, state: TopicState, partitions: list[Any], starts: dict[Any, int]) -> None:
        if self._progress is None:
            self._assign(partitions, starts)
            return
        self._progress.begin(state.identity, starts)
        if self._consumer.subscription():
            self._consumer.rejoin()
        else:
            self._consumer.subscribe([self.topic])

    async def _add_partitions(self, partitions: list[Any]) -> None:
        """A group does so by itself."""
        if self._progress is None:
            known = self._consumer.assignment() & set(partitions)
            self._assign(partitions, {at: await self._position(at) for at in known})

    def _assign(self, partitions: list[Any], positions: dict[Any, int]) -> None:
        self._consumer.assign(partitions)
        for at, position in positions.items():
            self._consumer.seek(at, position)

    async def _read_state(self) -> TopicState | None:
        states: dict[str, TopicState] = await self._consumer.read_topics([self.topic])
        return states.get(self.topic)

    async def _is_replaced(self) -> bool:
        state = await self._read_state()
        return not (state and self._state) or is_remade(self._state.identity, state.identity)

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
