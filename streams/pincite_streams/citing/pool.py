"""The processes that cite. The core holds the GIL, so a thread would stall every other answer.

`ProcessPoolExecutor` cannot end one job that runs too long, and one death fails the jobs of all.
"""

import asyncio
import logging
import multiprocessing
import pickle
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, Final, NamedTuple, Self

from pincite_schemas import InvalidEventError
from pincite_streams.citing.child import (
    FRAME_LENGTH,
    CacheUse,
    ChildSetup,
    JobResult,
    JobRunner,
    Order,
    framed,
    run_child,
)
from pincite_streams.errors import StreamsError
from pincite_streams.kafka.dead_letters import INTERNAL_ERROR

_RESTART_SECONDS: Final = 1.0

log = logging.getLogger(__name__)


class ProcessLostError(InvalidEventError):
    """The process ended with the job in hand, which may or may not be the job's doing."""


class _Ticket(NamedTuple):
    order: Order
    result: asyncio.Future[JobResult]


class _ChildSocket(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def receive(self) -> Any:
        (length,) = FRAME_LENGTH.unpack(await self.reader.readexactly(FRAME_LENGTH.size))
        return pickle.loads(await self.reader.readexactly(length))


class Pool:
    """Entering it raises whatever keeps a process from starting. One that ends later is replaced."""

    def __init__(self, setup: ChildSetup, size: int, job_seconds: float | None, *, cites_here: bool) -> None:
        self.running = 0
        self.restarts = 0
        self.size = size
        self.cites_here = cites_here
        self._own = JobRunner(setup) if cites_here else None
        self._cache_use: dict[object, CacheUse] = {}
        # Processes that have ended still count, but hold no bytes.
        self._ended_use = CacheUse(0, 0, 0)
        self._setup = setup
        self._job_seconds = job_seconds
        self._tickets: asyncio.Queue[_Ticket] = asyncio.Queue()
        self._keepers: list[asyncio.Task[None]] = []

    @property
    def cache_hits(self) -> int:
        return sum(each.cache_hits for each in self._caches())

    @property
    def cache_misses(self) -> int:
        return sum(each.cache_misses for each in self._caches())

    @property
    def cached_bytes(self) -> int:
        return sum(each.cached_bytes for each in self._caches())

    def _caches(self) -> list[CacheUse]:
        return [self._ended_use, *self._cache_use.values(), *([self._own.cache_use()] if self._own else [])]

    async def __aenter__(self) -> Self:
        starts = [asyncio.get_running_loop().create_future() for _ in range(self.size)]
        self._keepers = [asyncio.create_task(self._keep_one_running(started)) for started in starts]
        try:
            await asyncio.gather(*starts)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)

    def submit(self, order: Order) -> asyncio.Future[JobResult]:
        ticket = _Ticket(order, asyncio.get_running_loop().create_future())
        self._tickets.put_nowait(ticket)
        return ticket.result

    def submit_here(self, order: Order) -> asyncio.Future[JobResult]:
        """Run a short job in this process, once the loop has looked at its sockets."""
        loop = asyncio.get_running_loop()
        result: asyncio.Future[JobResult] = loop.create_future()
        loop.call_soon(lambda: result.set_result(*self.run_here([order])))
        return result

    def run_here(self, orders: Sequence[Order]) -> list[JobResult]:
        """Needs `cites_here`, but not that the pool has been entered."""
        assert self._own is not None
        return self._own.run(orders)

    async def _keep_one_running(self, started: asyncio.Future[None]) -> None:
        while True:
            try:
                async with self._process() as channel:
                    if not started.done():
                        started.set_result(None)
                    await self._feed(channel)
            except Exception as error:
                if not started.done():
                    started.set_exception(error)
                    return
                log.error("a citing process is being replaced", exc_info=error)
            self.restarts += 1
            await asyncio.sleep(_RESTART_SECONDS)

    @asynccontextmanager
    async def _process(self) -> AsyncIterator[_ChildSocket]:
        ours, theirs = socket.socketpair()
        process = multiprocessing.get_context("spawn").Process(target=run_child, args=(self._setup, theirs))
        with theirs:
            channel = _ChildSocket(*await asyncio.open_connection(sock=ours))
            process.start()
        try:
            if error := await channel.receive():
                raise error
            yield channel
        except (EOFError, ConnectionError):
            raise StreamsError("a citing process ended; did it run out of memory?") from None
        finally:
            channel.writer.close()
            process.kill()
            process.join()

    async def _feed(self, channel: _ChildSocket) -> None:
        """Give the process one job after another, until it fails."""
        self.running += 1
        try:
            while True:
                await self._exchange(channel, await self._tickets.get())
        finally:
            self.running -= 1
            if last := self._cache_use.pop(channel, None):
                hits, misses, _ = self._ended_use
                self._ended_use = CacheUse(hits + last.cache_hits, misses + last.cache_misses, 0)

    async def _exchange(self, channel: _ChildSocket, ticket: _Ticket) -> None:
        if channel.reader.at_eof():  # It ended while idle, so the job is not to blame.
            self._tickets.put_nowait(ticket)
            raise EOFError
        lost = "the process that was citing this answer ended"
        result: JobResult = ProcessLostError(INTERNAL_ERROR, lost)
        try:
            channel.writer.write(framed(ticket.order))
            async with asyncio.timeout(self._job_seconds):
                result, self._cache_use[channel] = await channel.receive()
        finally:
            ticket.result.set_result(result)
