"""Every consumer and producer here is one of these two. docs/delivery.md says what they add to aiokafka's."""

import asyncio
import time
import zlib
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from types import SimpleNamespace
from typing import Any, cast
from weakref import WeakKeyDictionary

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.consumer.fetcher import OffsetResetStrategy
from aiokafka.errors import CommitFailedError, MessageSizeTooLargeError, UnknownTopicOrPartitionError
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.record._crecords import default_records

from pincite_schemas import Limits
from pincite_streams.kafka.batches import TolerantBatches
from pincite_streams.kafka.connection import connection_options, wait_for_broker
from pincite_streams.kafka.identity import TopicState, read_topic_states
from pincite_streams.kafka.topics import record_limit
from pincite_streams.settings import KafkaSettings

# Azure Event Hubs closes a connection whose request is much larger.
USUAL_REQUEST_BYTES = 1_000_000

_BATCH_BYTES = 256 * 1024
# Citation events are a fifth larger than at level 9, for two fifths of the CPU.
_GZIP_LEVEL = 3
_GZIP_FRAMING = 16 + zlib.MAX_WBITS
_COMMON_OPTIONS = {
    "client_id": "pincite",
    # Added partitions are noticed this soon.
    "metadata_max_age_ms": 5_000,
    # Azure drops a connection that has been idle for 240 s, and tells nobody.
    "connections_max_idle_ms": 180_000,
}


class WatchfulConsumer(AIOKafkaConsumer):  # type: ignore[misc]
    """Reads committed records, and tells when Kafka moves a position that lay outside the log.

    No broker gets two fetch requests within `fetch_interval` seconds, nor any while `may_fetch` is clear.
    """

    def __init__(
        self, kafka: KafkaSettings, *, patient: bool = False, fetch_interval: float = 0.0, **options: Any
    ) -> None:
        super().__init__(
            **connection_options(kafka),
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            **_COMMON_OPTIONS | options,
        )
        fetcher.MemoryRecords = TolerantBatches  # It has no hook for one consumer alone.
        _adjust(self._client, kafka, patient)
        self._outside: WeakKeyDictionary[Any, int] = WeakKeyDictionary()
        self._jumps: dict[Any, tuple[int, int]] = {}
        self._fetch_interval = fetch_interval
        self._next_fetch_at: dict[int, float] = {}
        self.may_fetch = asyncio.Event()
        self.may_fetch.set()

    async def start(self) -> None:
        await super().start()
        _wrap(self._fetcher, "_proc_fetch_request", self._note_outside)
        _wrap(self._fetcher, "_proc_fetch_request", self._in_its_time)
        _wrap(self._fetcher, "_update_fetch_positions", self._note_jumps)
        if self._group_id:
            _wrap(self._coordinator, "_do_commit_offsets", _refuse_if_gone)

    async def read_topics(self, names: Iterable[str]) -> dict[str, TopicState]:
        return await read_topic_states(self._client, names)

    def rejoin(self) -> None:
        self._client.force_metadata_update()
        self._coordinator.request_rejoin()

    @property
    def current_assignment(self) -> Any:
        """A new object after each rebalance, and None during one."""
        state = self._subscription
        return (
            None
            if state.reassignment_in_progress or not state.subscription
            else state.subscription.assignment
        )

    def rewind(self, partition: Any) -> None:
        """Go to the start of the log, without waiting to hear where that is."""
        self.seek(partition, 0)
        self.current_assignment.state_value(partition).await_reset(OffsetResetStrategy.EARLIEST)

    def take_jumps(self) -> dict[Any, tuple[int, int]]:
        """The offset that each such partition was at, and the start of its log, where it goes on."""
        jumps, self._jumps = self._jumps, {}
        return jumps

    def seek(self, partition: Any, offset: int) -> None:
        super().seek(partition, offset)
        self._jumps.pop(partition, None)
        self._outside.pop(self._subscription.subscription.assignment.state_value(partition), None)

    async def read_commits(self, partitions: Iterable[tuple[str, int]]) -> dict[Any, tuple[int, str]]:
        """The offset and the note of each partition that has a commit."""
        found = await self._coordinator.fetch_committed_offsets([TopicPartition(*at) for at in partitions])
        return {at: (each.offset, each.metadata or "") for at, each in found.items() if each.offset >= 0}

    async def _in_its_time(self, fetch: Any, assignment: Any, node: int, request: Any) -> Any:
        """aiokafka asks again at once, so a pause anywhere later would only let its reply grow old."""
        try:
            await self.may_fetch.wait()
            await asyncio.sleep(self._next_fetch_at.get(node, 0.0) - time.monotonic())
        except asyncio.CancelledError:
            return False  # What aiokafka expects of a fetch that it cancels.
        self._next_fetch_at[node] = time.monotonic() + self._fetch_interval
        return await fetch(assignment, node, request)

    async def _note_outside(self, fetch: Any, assignment: Any, node: int, request: Any) -> Any:
        result = await fetch(assignment, node, request)
        for topic, partitions in request.topics:
            for number, offset, _ in partitions:
                if (state := assignment.state_value(TopicPartition(topic, number))).awaiting_reset:
                    self._outside[state] = offset
        return result

    async def _note_jumps(self, reset: Any, assignment: Any, node: int, partitions: list[Any]) -> Any:
        result = await reset(assignment, node, partitions)
        for at in partitions:
            if (state := assignment.state_value(at)).has_valid_position and state in self._outside:
                offset = self._outside.pop(state)
                self._jumps[at] = (self._jumps.get(at, (offset,))[0], state.position)
        return result


class BoundedProducer(AIOKafkaProducer):  # type: ignore[misc]
    """Obeys `compression`, and keeps each request within the cluster's limit."""

    def __init__(
        self, kafka: KafkaSettings, limits: Limits, *, patient: bool = False, **options: Any
    ) -> None:
        self._record_bytes = record_limit(kafka, limits)
        self._request_bytes = kafka.max_request_bytes or USUAL_REQUEST_BYTES
        super().__init__(
            **connection_options(kafka),
            **_COMMON_OPTIONS,
            acks="all",
            compression_type=None if kafka.compression == "none" else kafka.compression,
            max_batch_size=min(_BATCH_BYTES, self._request_bytes),
            max_request_size=self._record_bytes,
            **options,
        )
        _adjust(self.client, kafka, patient)
        _wrap(self._message_accumulator, "drain_by_nodes", self._drain_within_limit)

    def enqueue(
        self,
        topic: str,
        key: bytes | None,
        value: bytes | None,
        partition: int | None,
        headers: Iterable[tuple[str, bytes]],
    ) -> Awaitable[Any]:
        """Gives the future of the broker's confirmation. aiokafka's own check of the size omits headers."""
        headers = list(headers)
        header_bytes = sum(len(name) + len(text or b"") for name, text in headers)
        if len(key or b"") + len(value or b"") + header_bytes > self._record_bytes:
            raise MessageSizeTooLargeError
        return self.send(topic, value, key, partition, None, headers)  # type: ignore[no-any-return]

    def _drain_within_limit(self, drain: Any, ignore_nodes: Any, muted_partitions: Any = frozenset()) -> Any:
        """aiokafka puts a batch of every partition of a broker in one request, however many there are."""
        muted, sizes = set(muted_partitions), Counter[int]()
        waiting = [
            (at, queue[0]) for at, queue in self._message_accumulator._batches.items() if at not in muted
        ]
        for at, batch in sorted(waiting, key=lambda each: each[1]._ctime):
            leader, size = self.client.cluster.leader_for_partition(at), batch._builder.size()
            if leader is None:
                # The partition is gone, and aiokafka would wait for it until the batch expires.
                self._message_accumulator._pop_batch(at).failure(UnknownTopicOrPartitionError(at.topic))
            elif sizes[leader] and sizes[leader] + size > self._request_bytes:
                muted.add(at)
            else:
                sizes[leader] += size
        return drain(ignore_nodes, muted)


def lower_gzip_level() -> None:
    """For a process of our own, since it affects every producer. aiokafka has no option for its level 9."""
    cast(Any, default_records).gzip_encode = partial(zlib.compress, level=_GZIP_LEVEL, wbits=_GZIP_FRAMING)


def _wrap(owner: Any, method: str, wrapper: Callable[..., Any]) -> None:
    """aiokafka builds these parts itself, so they cannot be subclassed."""
    setattr(owner, method, partial(wrapper, getattr(owner, method)))


def _adjust(client: Any, kafka: KafkaSettings, patient: bool) -> None:
    _wrap(client, "_get_conn", _connect_without_creating)
    if patient:
        _wrap(client, "bootstrap", partial(wait_for_broker, kafka))


async def _connect_without_creating(connect: Any, *arguments: Any, **options: Any) -> Any:
    """aiokafka's refresh of metadata lets the broker make a deleted topic again, with the wrong settings."""
    connection = await connect(*arguments, **options)

    def send(request: Any) -> Any:
        if isinstance(request, MetadataRequest):
            request._allow_auto_topic_creation = False
        return connection.send(request)

    return connection and SimpleNamespace(send=send)


async def _refuse_if_gone(commit: Any, *arguments: Any) -> None:
    """aiokafka would try for ever to commit to a partition that no longer exists."""
    try:
        await commit(*arguments)
    except UnknownTopicOrPartitionError as error:
        raise CommitFailedError("a partition is gone") from error
