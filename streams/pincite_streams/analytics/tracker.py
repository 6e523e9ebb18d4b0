"""Catches up with a topic on demand, and between calls leaves no fetch waiting at the broker."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any, Final, Self

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

_RECORDS_PER_TURN: Final = 500


class Tracker:
    """Hands each record to `handle` once. With a `horizon`, only so many from each partition's end."""

    def __init__(
        self,
        topic: str,
        connection: Mapping[str, Any],
        handle: Callable[[list[ConsumerRecord]], None],
        horizon: int | None = None,
    ) -> None:
        self._topic = topic
        self._handle = handle
        self._horizon = horizon
        self._positions: dict[TopicPartition, int] = {}
        self._turn = asyncio.Lock()
        self._consumer = AIOKafkaConsumer(
            **connection,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            # A waiting fetch holds up the next request on its connection.
            fetch_max_wait_ms=20,
            fetch_max_bytes=8 * 1024 * 1024,
            metadata_max_age_ms=10_000,
        )

    async def __aenter__(self) -> Self:
        try:
            await self._consumer.start()
        except BaseException:
            await self._consumer.stop()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._consumer.stop()

    async def catch_up(self, enough: Callable[[], object] = lambda: False) -> dict[int, int]:
        """Read what the topic held when this was called, and return each partition's end offset.

        `enough` can end that early. A call that is cancelled keeps its progress.
        """
        async with self._turn:
            await self._assign()
            ends: dict[TopicPartition, int] = await self._consumer.end_offsets(list(self._positions))
            try:
                await self._read_to(ends, enough)
            finally:
                self._consumer.pause(*ends)
        return {partition.partition: end for partition, end in ends.items()}

    async def _assign(self) -> None:
        if not self._positions:
            # Only an assignment makes the client ask for the topic's metadata.
            self._consumer.assign([TopicPartition(self._topic, 0)])
            await self._consumer.end_offsets([TopicPartition(self._topic, 0)])
        numbers = self._consumer.partitions_for_topic(self._topic) or ()
        if len(numbers) > len(self._positions):
            partitions = [TopicPartition(self._topic, number) for number in numbers]
            self._consumer.assign(partitions)
            self._consumer.pause(*partitions)
            self._positions = {partition: self._positions.get(partition, 0) for partition in partitions}

    async def _read_to(self, ends: Mapping[TopicPartition, int], enough: Callable[[], object]) -> None:
        behind = {partition for partition, end in ends.items() if self._positions[partition] < end}
        for partition in behind:
            oldest = 0 if self._horizon is None else ends[partition] - self._horizon
            self._consumer.seek(partition, max(self._positions[partition], oldest))
        self._consumer.resume(*behind)
        while behind and not enough():
            fetched = await self._consumer.getmany(timeout_ms=100, max_records=_RECORDS_PER_TURN)
            for partition, records in fetched.items():
                self._handle(records)
                self._positions[partition] = records[-1].offset + 1
            for partition in list(behind):
                # The position also moves over offsets that hold no record.
                self._positions[partition] = await self._consumer.position(partition)
                if self._positions[partition] >= ends[partition]:
                    self._consumer.pause(partition)
                    behind.remove(partition)
            await asyncio.sleep(0)  # Buffered records come without a pause, which would hold up requests.
