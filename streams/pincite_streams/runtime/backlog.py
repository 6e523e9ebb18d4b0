"""For work that takes seconds a record, or waits out an outage. It runs behind the agent, in batches."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar

from pincite import JudgeUnavailableError
from pincite_streams.runtime.delivery import Record
from pincite_streams.runtime.health import Health
from pincite_streams.runtime.ledger import Cursor

Job = TypeVar("Job")
Done = TypeVar("Done")

_TICK_SECONDS = 0.1
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 60.0
_GRACE_SECONDS = 3.0  # for the batch in hand, at a rebalance or a stop
_HUNG_SECONDS = 1800.0  # after which a batch no longer counts as progress
_LOOKAHEAD = 10_000  # records, most of which may have no job

log = logging.getLogger(__name__)


class _Queued(NamedTuple, Generic[Job]):
    record: Record
    job: Job | None


class Backlog(Generic[Job, Done]):
    """`work` runs in a thread. `deliver` then gets each record in order, and must submit or reject it.

    When the partitions are taken away, what is unfinished is dropped. It was never confirmed, so it is not
    committed, and the next owner does it.
    """

    def __init__(
        self,
        work: Callable[[list[Job]], Sequence[Done]],
        deliver: Callable[[Record, Done | None], None],
        health: Health,
        batch_size: int,
    ) -> None:
        self._work = work
        self._deliver = deliver
        self._health = health
        self._batch_size = batch_size
        self._queue: deque[_Queued[Job]] = deque()
        self._jobs = 0
        self._changed = asyncio.Condition()
        self._thread = ThreadPoolExecutor(1, "backlog")

    async def add(self, record: Record, job: Job | None) -> None:
        """A record without a job only keeps its place in the order."""
        async with self._changed:
            await self._changed.wait_for(lambda: self._jobs < 2 * self._batch_size)
            self._queue.append(_Queued(record, job))
            self._jobs += job is not None
            self._changed.notify_all()

    async def settle(self) -> None:
        """Wait until every record is delivered or dropped."""
        async with self._changed:
            await self._changed.wait_for(lambda: not self._queue)

    async def run(self) -> None:
        while True:
            async with self._changed:
                await self._changed.wait_for(lambda: self._queue)
            batch = self._next_batch()
            await self._finish([queued for queued in batch if queued.record.cursor.open])
            async with self._changed:
                for _ in batch:
                    self._jobs -= self._queue.popleft().job is not None
                self._changed.notify_all()

    def _next_batch(self) -> list[_Queued[Job]]:
        batch, jobs = [], 0
        for queued in islice(self._queue, _LOOKAHEAD):
            jobs += queued.job is not None
            if jobs > self._batch_size:
                break
            batch.append(queued)
        return batch

    async def _finish(self, batch: list[_Queued[Job]]) -> None:
        jobs = [queued.job for queued in batch if queued.job is not None]
        results = await self._despite_outages(jobs, {each.record.cursor for each in batch}) if jobs else []
        if results is not None:
            done = iter(results)
            for record, job in batch:
                self._deliver(record, None if job is None else next(done))

    async def _despite_outages(self, jobs: list[Job], cursors: set[Cursor]) -> Sequence[Done] | None:
        pause = _FIRST_PAUSE_SECONDS
        while _any_open(cursors):
            attempt = asyncio.wrap_future(self._thread.submit(self._work, jobs))
            await self._wait(attempt, cursors, _GRACE_SECONDS)
            if attempt.cancelled():
                break
            try:
                return attempt.result()
            except JudgeUnavailableError as outage:
                seconds = min(max(pause, outage.retry_after or 0.0), _HUNG_SECONDS)
                log.warning("%s; trying again in %g s", outage, seconds)
                await self._wait(asyncio.ensure_future(asyncio.sleep(seconds)), cursors, 0.0)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
        return None

    async def _wait(self, task: "asyncio.Future[Any]", cursors: set[Cursor], grace: float) -> None:
        """Until it is done, or cancelled because the partitions are gone. A restart would not speed it up."""
        started = time.monotonic()
        while not task.done() and _any_open(cursors):
            if time.monotonic() - started < _HUNG_SECONDS:
                self._health.progressed()
            await asyncio.wait([task], timeout=_TICK_SECONDS)
        await asyncio.wait([task], timeout=grace)
        task.cancel()


def _any_open(cursors: set[Cursor]) -> bool:
    return any(cursor.open for cursor in cursors)
