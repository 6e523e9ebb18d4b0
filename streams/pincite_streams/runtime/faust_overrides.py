"""Every override of Faust. docs/delivery.md says what each prevents."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, cast

import faust
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.errors import BrokerResponseError, CommitFailedError, IllegalStateError, KafkaError
from aiokafka.structs import ConsumerRecord, OffsetAndMetadata, TopicPartition
from faust.tables import TableManager
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage, EventT
from mode import ServiceT

from pincite_streams.kafka.aiokafka_overrides import BoundedProducer, WatchfulConsumer
from pincite_streams.kafka.sender import Output
from pincite_streams.runtime import commit_order
from pincite_streams.runtime.ledger import Commit, Cursor, Ledger, Partition, weight

_IDLE_SECONDS = 0.5
# A round of requests costs more than an answer, so a steady stream is taken a few records at a time.
_FETCH_PAUSE_SECONDS = 0.005
# Records are handed to the agent without a pause, so this bounds how long the loop is busy with that.
_MAX_FETCH_RECORDS = 1_000
_MAX_QUEUED_CHANGELOG_RECORDS = 5_000
# A timestamp type that Kafka does not have.
_UNREADABLE = -2


class Record(ConsumerMessage):
    """A fetched record that knows the cursor under which it was read."""

    cursor: Cursor

    @property
    def is_unreadable(self) -> bool:
        return self.timestamp_type == _UNREADABLE


class Fetched(NamedTuple):
    records: dict[Partition, list[Any]]
    positions: dict[Partition, tuple[int, int]]


class ConsumerThread(driver.AIOKafkaConsumerThread):
    """Runs aiokafka, and so the heartbeats, beside the agent's loop."""

    app: "App"

    def _create_worker_consumer(self, transport: driver.Transport) -> Any:
        """Faust's own reads aborted transactions, and fixes the long poll at 1.5 s."""
        assignor = self.app.assignor if self.app.tables.changelog_topics else RoundRobinPartitionAssignor
        return WatchfulConsumer(
            group_id=self.app.conf.id, partition_assignment_strategy=[assignor], **self.app.consumer_options
        )

    async def call_thread(self, fun: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Faust allows two calls at once, so a fetch and a waiting commit would block all others."""

        async def call() -> Any:
            result = fun(*args, **kwargs)
            return await result if inspect.isawaitable(result) else result

        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call(), self.thread_loop))

    async def read_commits(self, partitions: list[Partition]) -> dict[Partition, Commit]:
        """A partition without a commit starts at 0, which Kafka moves on to its first record."""
        found = await self._ensure_consumer()._coordinator.fetch_committed_offsets(_native(partitions))
        known = {tp: Commit(at.offset, at.metadata or "") for tp, at in found.items() if at.offset >= 0}
        return {partition: known.get(partition, Commit(0)) for partition in partitions}

    async def write_commits(self, commits: Mapping[Partition, Commit]) -> bool:
        """False when the partitions have gone to another member, who will repeat the work."""
        offsets = {TopicPartition(*tp): OffsetAndMetadata(*commit) for tp, commit in commits.items()}
        try:
            await self._ensure_consumer().commit(offsets)
        except (CommitFailedError, IllegalStateError):
            return False
        return True

    async def read_ends(self, partitions: list[Partition]) -> dict[Partition, int]:
        consumer = self._ensure_consumer()
        await consumer._coordinator.ensure_coordinator_known()
        return dict(await consumer.end_offsets(_native(partitions))) if partitions else {}

    def raise_fatal_errors(self) -> None:
        """Faust never looks, so after a fatal error in the group it stays alive and idle."""
        consumer = self._ensure_consumer()
        coordinator = consumer._coordinator
        _raise_failure(
            consumer._client._sync_task, consumer._fetcher.error_future, coordinator._coordination_task
        )
        try:
            coordinator.check_errors()
        except KafkaError as error:
            if isinstance(error, BrokerResponseError) and not error.retriable:
                raise
            # Such as a coordinator that is still loading: aiokafka's heartbeat stops until it rejoins.
            coordinator.request_rejoin()

    async def fetch(self, partitions: set[Partition], seeks: dict[Partition, int], room: int) -> Fetched:
        """Records of one assignment only, and little more than `room` bytes of them."""
        consumer = self._ensure_consumer()
        fetcher, state = consumer._fetcher, consumer._subscription
        assignment = state.subscription.assignment

        def is_current() -> bool:
            return bool(assignment and assignment.active and not state.reassignment_in_progress)

        with state.fetch_context():
            if not (partitions and is_current() and partitions <= assignment.tps):
                await asyncio.sleep(_IDLE_SECONDS / 5)
                return Fetched({}, {})
            for partition, offset in seeks.items():
                consumer.seek(TopicPartition(*partition), offset)
            records = await _take(fetcher, partitions, room)
            if not records:
                await _wait_for_records(fetcher)
                if not is_current():
                    return Fetched({}, {})
                records = await _take(fetcher, partitions, room)
        states = {partition: assignment.state_value(partition) for partition in partitions}
        return Fetched(
            records,
            {p: (s.position, s.lso) for p, s in states.items() if s.has_valid_position and s.lso is not None},
        )


async def _take(fetcher: Any, partitions: set[Partition], room: int) -> dict[Partition, list[Any]]:
    """One record at a time: a compressed batch says nothing of how large it is when unpacked."""
    taken: dict[Partition, list[Any]] = {}
    for _ in range(_MAX_FETCH_RECORDS):
        try:
            found = await fetcher.fetched_records(partitions, timeout=0, max_records=1)
        except UnicodeDecodeError:
            found = _step_over_unreadable(fetcher, partitions)
        for partition, (record,) in found.items():
            taken.setdefault(partition, []).append(record)
            room -= weight(record.key, record.value)
        if not found or room <= 0:
            break
    return taken


def _step_over_unreadable(fetcher: Any, partitions: set[Partition]) -> dict[Any, list[Any]]:
    """Kafka takes a header name that is not UTF-8, but aiokafka cannot read its batch from there on."""
    partition = next(partition for partition in fetcher._records if partition in partitions)
    offset = fetcher._subscriptions.subscription.assignment.state_value(partition).position
    fetcher.seek_to(partition, offset + 1)
    return {partition: [ConsumerRecord(*partition, offset, -1, _UNREADABLE, None, None, None, -1, -1, ())]}


async def _wait_for_records(fetcher: Any) -> None:
    waiter = fetcher._create_fetch_waiter()
    timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, fetcher._notify, waiter)
    await waiter
    timer.cancel()


def _raise_failure(*tasks: "asyncio.Task[None] | None") -> None:
    for task in tasks:
        if task and task.done():
            task.result()


def _native(partitions: Iterable[Partition]) -> list[Any]:
    return [TopicPartition(*partition) for partition in partitions]


class Consumer(driver.Consumer):
    """Reads and commits by the ledger, in place of Faust's acknowledgements and their gaps.

    Faust drops fetched and queued records in a rebalance. Here every assignment gets new cursors,
    which start at the commit, and no record is fetched until Faust has finished emptying its queues.
    """

    app: "App"
    _thread: ConsumerThread

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.ledger = self.app.ledger
        self.consuming = False
        self._revocations = 0
        self._assigned = False
        self._needs_cursors = False
        self._retired = False
        self._commit_lock = asyncio.Lock()
        self.stop_flow()

    def _new_consumer_thread(self) -> ConsumerThread:
        return ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        await self._release()
        await super().on_partitions_revoked(revoked)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        await super().on_partitions_assigned(assigned, generation_id)
        self._assigned = not self._retired
        self.app.on_assigned([Partition(*tp) for tp in sorted(assigned)])

    async def retire(self) -> None:
        """Finish and commit what is in hand, for good. Faust skips that if a rebalance meets a stop."""
        self._retired = True
        await self._release()

    async def _release(self) -> None:
        self._revocations += 1
        self.consuming = self._assigned = self._needs_cursors = False
        self.stop_flow()
        await commit_order.hand_over(self.ledger, self.app.drain, self.commit)

    async def perform_seek(self) -> None:
        """Faust empties its queues between this call and `resume_flow`."""
        self.stop_flow()
        self._needs_cursors = self._assigned

    def resume_flow(self) -> None:
        """The recovery of an earlier assignment may still be running, and must not restart the flow."""
        if self._assigned:
            super().resume_flow()

    async def commit(self, topics: Any = None, start_new_transaction: bool = True) -> bool:
        async with self._commit_lock:
            before = {at: cursor.committed.offset for at, cursor in self.ledger.cursors.items()}
            write = partial(self._thread.call_thread, self._thread.write_commits)
            commits = await commit_order.commit(self.ledger, write)
            if advance := sum(max(0, commit.offset - before[at]) for at, commit in commits.items()):
                self.app.tables.on_commit({TP(*at): commit.offset for at, commit in commits.items()})
                self.app.on_committed(advance)
            return bool(commits)

    async def refresh_ends(self) -> None:
        """Ask the brokers, because a process that is stuck fetches nothing and so hears of no lag."""
        cursors = self.ledger.cursors
        for partition, end in (await self._thread.call_thread(self._thread.read_ends, list(cursors))).items():
            cursors[partition].ends_at(end)

    async def raise_fatal_errors(self) -> None:
        if self.started and getattr(self._thread._consumer, "_coordinator", None):
            await self._thread.call_thread(self._thread.raise_fatal_errors)

    async def verify_all_partitions_active(self) -> None:
        """Faust's stall warnings rest on its own acknowledgements; /healthz takes their place."""

    async def _drain_messages(self, fetcher: ServiceT) -> None:
        """Faust's loop makes four tasks a record, and bounds its buffer by count, not by bytes."""
        changelog_queue = cast(TableManager, self.app.tables).changelog_queue
        while not (self.should_stop or fetcher.should_stop):
            await self.can_resume_flow.wait()
            room = await self.ledger.room()
            if changelog_queue.qsize() > _MAX_QUEUED_CHANGELOG_RECORDS:
                await asyncio.sleep(0.01)
            elif self.flow_active and self._needs_cursors:
                await self._open_cursors()
            elif self.flow_active:
                await self._fetch(room)
                await asyncio.sleep(_FETCH_PAUSE_SECONDS)

    async def _open_cursors(self) -> None:
        revocations = self._revocations
        inputs = [Partition(*tp) for tp in self.assignment() if not self._is_changelog_tp(tp)]
        commits = await self._thread.call_thread(self._thread.read_commits, inputs)
        if revocations == self._revocations:
            self.ledger.cursors = {partition: Cursor(partition, at) for partition, at in commits.items()}
            self._needs_cursors, self.consuming = False, True

    async def _fetch(self, room: int) -> None:
        revocations, cursors = self._revocations, self.ledger.cursors
        changelogs = {Partition(*tp) for tp in self._active_partitions if self._is_changelog_tp(tp)}
        seeks = {partition: cursor.position for partition, cursor in cursors.items() if not cursor.sought}
        fetched = await self._thread.call_thread(self._thread.fetch, changelogs.union(cursors), seeks, room)
        if revocations != self._revocations:
            return
        for partition, (position, end) in fetched.positions.items():
            if cursor := cursors.get(partition):
                cursor.sought = True
                cursor.ends_at(end)
                offsets = [record.offset for record in fetched.records.get(partition, ())]
                commit_order.enter(self.ledger, partition, offsets, position)
        for partition, records in fetched.records.items():
            for record in records:
                if revocations != self._revocations or not self.flow_active:
                    return
                await self.callback(self._as_record(record, TP(*partition), cursors.get(partition)))

    def _as_record(self, raw: Any, tp: TP, cursor: Cursor | None) -> Record:
        record = Record(
            *tp,
            raw.offset,
            raw.timestamp / 1000,
            raw.timestamp_type,
            raw.headers,
            raw.key,
            raw.value,
            raw.checksum,
            raw.serialized_key_size,
            raw.serialized_value_size,
            tp,
            generation_id=self.app.consumer_generation_id,
        )
        if cursor is None:
            self.app.on_recovering()
        else:
            record.cursor = cursor
            self.ledger.hold(weight(raw.key, raw.value))
        return record


class Producer(driver.Producer):
    app: "App"

    def _new_producer(self, transactional_id: str | None = None) -> Any:
        return BoundedProducer(**self.app.producer_options)

    def raise_fatal_errors(self) -> None:
        if self._producer is not None:
            _raise_failure(self._producer.client._sync_task)

    def enqueue(self, output: Output) -> Awaitable["asyncio.Future[Any]"]:
        """Gives aiokafka's own future, which says whether the send failed. Faust only logs that."""
        return self._ensure_producer().enqueue(*output)  # type: ignore[no-any-return]


class Table(faust.Table):  # type: ignore[type-arg]
    """A table of bytes on a changelog of our naming. `restore` takes in that changelog's records."""

    def __init__(
        self,
        app: faust.App,
        changelog: str,
        restore: Callable[[list[Any]], None],
        fail: Callable[[Exception], object],
        **options: Any,
    ) -> None:
        self._changelog, self._restore, self._fail = changelog, restore, fail
        super().__init__(app, key_type=bytes, value_type=bytes, beacon=app.tables.beacon, **options)

    def apply_changelog_batch(self, batch: Iterable[EventT[Any]]) -> None:
        try:
            self._restore([event.message for event in batch])
        except Exception as error:
            # Faust would log it and stay in recovery for ever.
            self._fail(error)
            raise

    def _changelog_topic_name(self) -> str:
        return self._changelog


class Transport(driver.Transport):
    Consumer = Consumer
    Producer = Producer


class App(faust.App):
    """A Faust app on the classes above. The service sets these attributes before it starts."""

    ledger: Ledger
    consumer_options: Mapping[str, Any]
    producer_options: Mapping[str, Any]
    drain: Callable[[], Awaitable[None]]
    on_assigned: Callable[[list[Partition]], None]
    on_committed: Callable[[int], None]
    on_recovering: Callable[[], None]

    @property
    def reader(self) -> Consumer:
        return cast(Consumer, self.consumer)

    @property
    def writer(self) -> Producer:
        return cast(Producer, self.producer)

    def _new_transport(self) -> Transport:
        return Transport(self.conf.broker_consumer, self)

    def _create_directories(self) -> None:
        """An app without tables needs no disk."""
        if self.tables:
            self.conf.tabledir.mkdir(parents=True, exist_ok=True)

    def on_init_dependencies(self) -> Iterable[ServiceT]:
        """Faust's monitor times every record, for figures that nobody reads."""
        services = super().on_init_dependencies()
        self.sensors.remove(self.monitor)
        self.sensors.add(faust.Sensor())
        return services
