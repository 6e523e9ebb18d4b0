"""The part of a service's consumer that runs in a thread of its own."""

import asyncio
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, cast

from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.errors import BrokerResponseError, CommitFailedError, IllegalStateError, KafkaError
from aiokafka.structs import OffsetAndMetadata, TopicPartition
from faust.transport.drivers import aiokafka as driver

from pincite_streams.kafka.aiokafka_overrides import WatchfulConsumer
from pincite_streams.kafka.identity import TopicState
from pincite_streams.runtime.ledger import Commit, Cursor, Partition, weight

IDLE_SECONDS = 0.5

_BOUNDS_SECONDS = 4.0
# Records are handed to the agent without a pause, so this bounds how long the loop is busy with that.
_MAX_FETCH_RECORDS = 1_000


class Fetched(NamedTuple):
    records: dict[Partition, list[Any]]
    positions: dict[Partition, tuple[int, int]]
    jumps: Mapping[Partition, tuple[int, int]] = {}


class ConsumerThread(driver.AIOKafkaConsumerThread):
    """Runs aiokafka, and so the heartbeats, beside the agent's loop."""

    app: Any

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

    @property
    def _watchful(self) -> WatchfulConsumer:
        return cast(WatchfulConsumer, self._ensure_consumer())

    async def read_topics(self, names: set[str]) -> dict[str, TopicState]:
        return await self._watchful.read_topics(names)

    def rejoin(self) -> None:
        self._watchful.rejoin()

    async def open_cursors(self, partitions: list[Partition]) -> dict[Partition, Cursor]:
        """A group that is new to a topic has missed nothing, wherever its logs start."""
        states = await self.read_topics({at.topic for at in partitions}) if partitions else {}
        identities = {topic: state.identity for topic, state in states.items()}
        commits = {
            at: Commit(*found) for at, found in (await self._watchful.read_commits(partitions)).items()
        }
        known = {at.topic for at in commits}
        bounds = await self.read_bounds([at for at in partitions if at.topic not in known])
        commits |= {at: Commit(start) for at, (start, _) in bounds.items()}
        return {at: Cursor(at, commits.get(at, Commit(0)), identities.get(at.topic)) for at in partitions}

    async def write_commits(self, commits: Mapping[Partition, Commit]) -> bool:
        """False when the partitions have gone to another member, who will repeat the work."""
        offsets = {TopicPartition(*tp): OffsetAndMetadata(*commit) for tp, commit in commits.items()}
        try:
            await self._ensure_consumer().commit(offsets)
        except (CommitFailedError, IllegalStateError):
            return False
        return True

    async def read_bounds(self, partitions: list[Partition]) -> dict[Partition, tuple[int, int]]:
        """Where each log starts and ends."""
        consumer = self._ensure_consumer()
        await consumer._coordinator.ensure_coordinator_known()
        if not partitions:
            return {}
        # aiokafka would wait much longer for a partition that is gone.
        async with asyncio.timeout(_BOUNDS_SECONDS):
            starts = await consumer.beginning_offsets(_native(partitions))
            ends = await consumer.end_offsets(_native(partitions))
        return {at: (starts[at], ends[at]) for at in partitions}

    def raise_fatal_errors(self) -> None:
        """Faust never looks, so after a fatal error in the group it stays alive and idle."""
        consumer = self._ensure_consumer()
        coordinator = consumer._coordinator
        raise_failure(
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

        self._watchful.may_fetch.set()
        with state.fetch_context():
            if not (partitions and is_current() and partitions <= assignment.tps):
                await asyncio.sleep(IDLE_SECONDS / 5)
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
        positions = {
            p: (s.position, s.lso) for p, s in states.items() if s.has_valid_position and s.lso is not None
        }
        # With no backlog, a reply that is fetched while the agent works would miss all that arrives meanwhile.
        if records and all(position >= end for position, end in positions.values()):
            self._watchful.may_fetch.clear()
        return Fetched(records, positions, consumer.take_jumps())


async def _take(fetcher: Any, partitions: set[Partition], room: int) -> dict[Partition, list[Any]]:
    """One record at a time: a compressed batch says nothing of how large it is when unpacked."""
    taken: dict[Partition, list[Any]] = {}
    for _ in range(_MAX_FETCH_RECORDS):
        found = await fetcher.fetched_records(partitions, timeout=0, max_records=1)
        for partition, (record,) in found.items():
            taken.setdefault(partition, []).append(record)
            room -= weight(record.key, record.value)
        if not found or room <= 0:
            break
    return taken


async def _wait_for_records(fetcher: Any) -> None:
    waiter = fetcher._create_fetch_waiter()
    timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, fetcher._notify, waiter)
    await waiter
    timer.cancel()


def raise_failure(*tasks: "asyncio.Task[None] | None") -> None:
    for task in tasks:
        if task and task.done():
            task.result()


def _native(partitions: Iterable[Partition]) -> list[Any]:
    return [TopicPartition(*partition) for partition in partitions]
