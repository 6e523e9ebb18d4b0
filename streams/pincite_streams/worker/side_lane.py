"""Large records are cited in another process, while the small ones go by."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from pincite_schemas import InvalidEventError, Limits, decode_answer
from pincite_streams.citing.child import JobResult, Order
from pincite_streams.citing.pool import Pool, ProcessLostError
from pincite_streams.kafka.dead_letters import CRASH_LOOP
from pincite_streams.runtime.agent import MAX_TRIES
from pincite_streams.runtime.health import Health
from pincite_streams.runtime.ledger import Ledger
from pincite_streams.runtime.record import Record

# An answer of this size holds the event loop for some tens of milliseconds.
LARGE_BYTES = 64 * 1024

log = logging.getLogger(__name__)


class _Aside(NamedTuple):
    record: Record
    keys: set[bytes]
    weight: int


class SideLane:
    """Cites its records one by one, in their order, and passes each result to `deliver`.

    A small record that shares a key with one in the lane follows it there. The lane has a buffer of
    its own, as large as the ledger's, so that what waits in it does not hold up the next fetch.
    """

    def __init__(
        self,
        pool: Pool,
        ledger: Ledger,
        health: Health,
        limits: Limits,
        deliver: Callable[[Record, JobResult], None],
    ) -> None:
        self._pool, self._ledger, self._health, self._limits = pool, ledger, health, limits
        self._deliver = deliver
        self._queue: deque[_Aside] = deque()
        self._keys: Counter[bytes] = Counter()
        self._held_bytes = 0
        self._changed = asyncio.Condition()

    def claims(self, record: Record) -> bool:
        if len(record.value or b"") > LARGE_BYTES:
            return True
        return bool(self._queue) and any(key in self._keys for key in self._keys_of(record))

    async def add(self, record: Record) -> None:
        """Waits while the lane is full."""
        async with self._changed:
            await self._changed.wait_for(lambda: self._held_bytes < self._ledger.buffer_bytes)
            aside = _Aside(record, self._keys_of(record), record.weight)
            record.cursor.set_aside(record.offset)
            self._ledger.free(record.weight)
            record.weight = 0
            self._queue.append(aside)
            self._keys.update(aside.keys)
            self._held_bytes += aside.weight
            self._changed.notify_all()
        # A lack of memory may end this process with its child, so a suspect is watched to its end.
        if record.cursor.is_suspect(record.offset):
            await self.settle()

    async def settle(self) -> None:
        """Wait until all is delivered. To drop a record would repeat all those that overtook it."""
        async with self._changed:
            await self._changed.wait_for(lambda: not self._queue)

    async def run(self) -> None:
        """The process starts with the first large record, which many deployments never see."""
        await self._wait_for_work()
        async with self._pool:
            while True:
                await self._finish_first()
                await self._wait_for_work()

    async def _wait_for_work(self) -> None:
        async with self._changed:
            await self._changed.wait_for(lambda: self._queue)

    async def _finish_first(self) -> None:
        record, keys, weight = self._queue[0]
        self._deliver(record, await self._cite(record))
        async with self._changed:
            self._queue.popleft()
            self._keys -= Counter(keys)
            self._held_bytes -= weight
            self._changed.notify_all()

    async def _cite(self, record: Record) -> JobResult:
        for _ in range(MAX_TRIES):
            with self._health.watching():
                result = await self._pool.submit(Order("cite", record.value, record.timestamp))
            if not isinstance(result, ProcessLostError):
                return result
            log.warning("%s[%d]@%d: its process ended", record.topic, record.partition, record.offset)
        return InvalidEventError(CRASH_LOOP, f"a process died on this record {MAX_TRIES} times")

    def _keys_of(self, record: Record) -> set[bytes]:
        """Its own key, and that of its outputs."""
        keys = {record.key} if record.key else set()
        with suppress(InvalidEventError):
            keys.add(decode_answer(record.value, self._limits).answer_id.encode())
        return keys
