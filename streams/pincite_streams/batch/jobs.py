"""Cites batches in several processes, and gives the results in order.

Each job has a pipe to itself, so its death is an end of file. `ProcessPoolExecutor` shares one pipe among
its processes, and waits for ever if one dies while writing: it hung in 3 of 100 kills at random moments,
with results of 150 kB.
"""

import multiprocessing
import queue
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import NamedTuple, Self

from pincite import JudgeUnavailableError
from pincite_streams.batch.citing import BatchCiter, Results, Task
from pincite_streams.errors import StreamsError
from pincite_streams.files import RawRecord

# Batches that may be waiting or done, for each job, while an earlier one is still being cited.
_LOOKAHEAD = 3

_Pending = queue.Queue[Future[Results] | Exception | None]


class _Job(NamedTuple):
    process: BaseProcess
    pipe: Connection


class Jobs:
    """A pool of processes. Entering it raises whatever building a `BatchCiter` raises."""

    def __init__(self, task: Task, count: int) -> None:
        self._task = task
        self._count = count
        self._jobs: list[_Job] = []
        self._idle: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._couriers = ThreadPoolExecutor(count)

    def __enter__(self) -> Self:
        try:
            for _ in range(self._count):
                self._jobs.append(self._start())
            for job in self._jobs:
                _receive(job, "starting")
                self._idle.put(job)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for job in self._jobs:
            job.process.kill()
        self._couriers.shutdown(cancel_futures=True)
        for job in self._jobs:
            job.process.join()
            job.pipe.close()

    def cite(self, batches: Iterable[list[RawRecord]]) -> Iterator[Results]:
        pending: _Pending = queue.Queue(_LOOKAHEAD * self._count)
        # Reading has a thread of its own, so that results are not held back while the input is quiet.
        threading.Thread(target=self._submit_all, args=(batches, pending), daemon=True).start()
        while (item := pending.get()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item.result()

    def _start(self) -> _Job:
        ours, theirs = multiprocessing.Pipe()
        # Forking saves each job its imports, and is safe here because no thread has started yet.
        context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing
        inherited = [ours, *(job.pipe for job in self._jobs)]
        process = context.Process(target=_serve, args=(self._task, theirs, inherited), daemon=True)
        process.start()
        theirs.close()
        return _Job(process, ours)

    def _submit_all(self, batches: Iterable[list[RawRecord]], pending: _Pending) -> None:
        try:
            for batch in batches:
                pending.put(self._couriers.submit(self._exchange, batch))
            pending.put(None)
        except Exception as error:
            pending.put(error)

    def _exchange(self, batch: list[RawRecord]) -> Results:
        job = self._idle.get()
        try:
            with suppress(OSError):  # If the job is dead, receiving says so.
                job.pipe.send(batch)
            where = f"{self._task.file_name}, line {batch[0].line} (record {batch[0].number})"
            return _receive(job, f"citing from {where}; the output stops before that record")
        finally:
            self._idle.put(job)


def _receive(job: _Job, doing: str) -> Results:
    try:
        received: Results | Exception = job.pipe.recv()
    except (EOFError, OSError):
        job.process.join()
        status = job.process.exitcode or 0
        ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        raise StreamsError(f"a job {ending} while {doing}") from None
    if isinstance(received, Exception):
        raise received
    return received


def _serve(task: Task, pipe: Connection, parents_pipes: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # While a job holds one of these open, the parent's death would not end the others.
    for inherited in parents_pipes:
        inherited.close()
    with suppress(EOFError, ConnectionError):
        try:
            citer = BatchCiter(task)
        except (ValueError, ImportError, OSError) as error:
            pipe.send(error)
            return
        pipe.send([])
        while True:
            try:
                pipe.send(citer.cite(pipe.recv()))
            except JudgeUnavailableError as outage:
                pipe.send(outage)
