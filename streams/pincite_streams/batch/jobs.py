"""Cites many batches at once, in processes or while an LLM is waited for, and gives the results in order."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, Final

from pincite import JudgeUnavailableError
from pincite_streams.batch.citing import BatchCiter, Rendered, Results, Task
from pincite_streams.errors import StreamsError
from pincite_streams.files import RawRecord
from pincite_streams.system.outages import despite_outages
from pincite_streams.system.pool import Pool, ProcessLostError

Batch = list[RawRecord]

# Batches that may be waiting or done, for each that is being cited, while an earlier one is still in hand.
_LOOKAHEAD: Final = 3
_LLM_LOOKAHEAD: Final = 16
_OUTAGE_SECONDS: Final = 120.0


def in_processes(task: Task, count: int, batches: Iterable[Batch], stack: ExitStack) -> Iterator[Results]:
    """Raises at once whatever keeps a process from starting."""
    runner = stack.enter_context(asyncio.Runner())
    pool = Pool(partial(BatchCiter, task), count, lasting=False)
    runner.run(pool.start())

    async def cite(batch: Batch) -> Results:
        try:
            return await pool.run(batch)
        except ProcessLostError as error:
            where = f"{task.file_name}, line {batch[0].line} (record {batch[0].number})"
            raise StreamsError(f"{error} while citing from {where}") from None

    return _in_order(runner, cite, batches, _LOOKAHEAD * count)


def with_llm(task: Task, batches: Iterable[Batch], stack: ExitStack) -> Iterator[Results]:
    """An endpoint that has never answered may be the wrong one, so it is waited for only if it asks to be."""
    citer, width = BatchCiter(task), task.configs.in_flight()
    turns, started = asyncio.Semaphore(width), time.monotonic()
    answered_at: float | None = None

    def give_up_if_long(outage: JudgeUnavailableError) -> None:
        is_known = answered_at or (outage.retry_after or 0) >= 1
        if not is_known or time.monotonic() - (answered_at or started) > _OUTAGE_SECONDS:
            raise outage

    async def cite(batch: Batch) -> Results:
        nonlocal answered_at
        async with turns:
            result = await despite_outages(partial(citer.acite, *batch), give_up_if_long)
        answered_at = time.monotonic() if isinstance(result, Rendered) else answered_at
        return [result]

    singles = ([record] for batch in batches for record in batch)
    return _in_order(stack.enter_context(asyncio.Runner()), cite, singles, _LLM_LOOKAHEAD * width)


def _in_order(
    runner: asyncio.Runner,
    cite: Callable[[Batch], Coroutine[Any, Any, Results]],
    batches: Iterable[Batch],
    lookahead: int,
) -> Iterator[Results]:
    loop = runner.get_loop()
    pending: asyncio.Queue[Awaitable[Results] | Exception | None] = asyncio.Queue()
    room = threading.Semaphore(lookahead)

    def start(batch: Batch) -> None:
        citing = loop.create_task(cite(batch))
        # Only the first failure is reported.
        citing.add_done_callback(lambda _: citing.cancelled() or citing.exception())
        pending.put_nowait(citing)

    def read() -> None:
        ending = None
        try:
            for batch in batches:
                room.acquire()
                loop.call_soon_threadsafe(start, batch)
        except Exception as error:
            ending = error
        with suppress(RuntimeError):  # The run has ended meanwhile.
            loop.call_soon_threadsafe(pending.put_nowait, ending)

    async def take() -> Results | None:
        if isinstance(item := await pending.get(), Exception):
            raise item
        return None if item is None else await item

    # Reading has a thread of its own, so that results are not held back while the input is quiet.
    threading.Thread(target=read, daemon=True).start()
    while (results := runner.run(take())) is not None:
        room.release()
        yield results
