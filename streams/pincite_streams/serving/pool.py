"""The processes that cite. The core holds the GIL, so a thread would stall every other request.

`ProcessPoolExecutor` cannot end one job that runs too long, and one death fails the jobs of all.
"""

import asyncio
import logging
import multiprocessing
import pickle
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Final, NamedTuple, Self, cast

from pincite_schemas import InvalidEventError
from pincite_streams.errors import StreamsError
from pincite_streams.kafka.dead_letters import INTERNAL_ERROR
from pincite_streams.serving.child import (
    FRAME_LENGTH,
    Checked,
    ChildSetup,
    JobResult,
    Operation,
    framed,
    run_child,
)

_RESTART_SECONDS: Final = 1.0

log = logging.getLogger(__name__)


class _Ticket(NamedTuple):
    operation: Operation
    body: bytes
    result: asyncio.Future[JobResult]


class _ChildSocket(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def receive(self) -> Any:
        (length,) = FRAME_LENGTH.unpack(await self.reader.readexactly(FRAME_LENGTH.size))
        return pickle.loads(await self.reader.readexactly(length))


class Pool:
    """Entering it raises whatever keeps a process from starting. One that ends later is replaced."""

    def __init__(self, setup: ChildSetup, size: int, job_seconds: float) -> None:
        self.running = 0
        self.restarts = 0
        self.cache_hits = 0
        self.cache_misses = 0
        self.cached_bytes = 0
        self._setup = setup
        self._size = size
        self._job_seconds = job_seconds
        self._tickets: asyncio.Queue[_Ticket] = asyncio.Queue()
        self._keepers: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        starts = [asyncio.get_running_loop().create_future() for _ in range(self._size)]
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

    def submit(self, operation: Operation, body: bytes) -> asyncio.Future[JobResult]:
        ticket = _Ticket(operation, body, asyncio.get_running_loop().create_future())
        self._tickets.put_nowait(ticket)
        return ticket.result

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
        hits = misses = size = 0
        self.running += 1
        try:
            while True:
                result = await self._exchange(channel, await self._tickets.get())
                if isinstance(result, Checked):
                    self.cache_hits += result.cache_hits - hits
                    self.cache_misses += result.cache_misses - misses
                    self.cached_bytes += result.cached_bytes - size
                    hits, misses, size = result.cache_hits, result.cache_misses, result.cached_bytes
        finally:
            self.running -= 1
            self.cached_bytes -= size

    async def _exchange(self, channel: _ChildSocket, ticket: _Ticket) -> JobResult:
        if channel.reader.at_eof():  # It ended while idle, so the job is not to blame.
            self._tickets.put_nowait(ticket)
            raise EOFError
        lost = "the process that was citing this answer ended"
        result: JobResult = InvalidEventError(INTERNAL_ERROR, lost)
        try:
            channel.writer.write(framed((ticket.operation, ticket.body)))
            async with asyncio.timeout(self._job_seconds):
                result = cast(JobResult, await channel.receive())
        finally:
            ticket.result.set_result(result)
        return result
