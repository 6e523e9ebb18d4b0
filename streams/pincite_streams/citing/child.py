"""What a citing process does: it reads jobs from a socket, and writes each one's result."""

import gc
import pickle
import signal
import socket
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO, Final, Literal, NamedTuple

import msgspec

from pincite.api.annotating import annotate_event
from pincite_schemas import Limits, encode
from pincite_streams.citing.apps import AppCiter
from pincite_streams.citing.metrics import AnswerCounts, tally
from pincite_streams.citing.processing import Outcome, Processor, Refusal, for_each
from pincite_streams.settings.apps import AppConfigs
from pincite_streams.system.logs import configure_logging
from pincite_streams.system.processes import die_with_parent

Operation = Literal["cite", "annotate"]

FRAME_LENGTH: Final = struct.Struct("!Q")


class ChildSetup(NamedTuple):
    configs: AppConfigs
    limits: Limits
    cache_bytes: int
    log_level: str


class Order(NamedTuple):
    """One job: an answer event as it was sent, and the time of its Kafka record if it has one."""

    operation: Operation
    body: bytes | None
    produced_at: float | None = None


class Checked(NamedTuple):
    """The citation event or the annotated answer, encoded, and what is counted of it."""

    body: bytes
    counts: AnswerCounts


class CacheUse(NamedTuple):
    cache_hits: int
    cache_misses: int
    cached_bytes: int


JobResult = Checked | Refusal


class JobRunner:
    def __init__(self, setup: ChildSetup) -> None:
        self._citer = AppCiter(setup.configs, cache_bytes=setup.cache_bytes)
        self._processor = Processor(self._citer, setup.limits)

    def cache_use(self) -> CacheUse:
        return CacheUse(self._citer.cache_hits, self._citer.cache_misses, self._citer.cached_bytes)

    def run(self, orders: Sequence[Order]) -> list[JobResult]:
        operations, bodies, times = zip(*orders, strict=True)
        return for_each(self._checked, self._processor.process_all(bodies, times), operations)

    def _checked(self, outcome: Outcome, operation: Operation) -> Checked:
        reply = encode(outcome.citation) if operation == "cite" else self._annotated(outcome)
        return Checked(reply, tally(outcome))

    def _annotated(self, outcome: Outcome) -> bytes:
        event, cited = outcome.event, outcome.citation
        if event.attributions:  # They stand beside the text, so they are no markers to mend.
            cited = self._citer.cite(msgspec.structs.replace(event, attributions=None))
        return msgspec.json.encode({"answer": annotate_event(event, cited)})


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return FRAME_LENGTH.pack(len(data)) + data


def run_child(setup: ChildSetup, channel: socket.socket) -> None:
    """The first message is None, or the error that keeps the process from starting."""
    # A signal may go to the whole group, and the parent still needs us while it drains.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    die_with_parent()
    configure_logging(setup.log_level)
    with suppress(ConnectionError):
        try:
            runner = JobRunner(setup)
        except (ValueError, ImportError, OSError) as error:
            channel.sendall(framed(error))
            return
        gc.freeze()  # A full collection of all that was imported would show in the slowest replies.
        channel.sendall(framed(None))
        _work(runner, channel.makefile("rb"), channel)


def _work(runner: JobRunner, jobs: BinaryIO, results: socket.socket) -> None:
    while header := jobs.read(FRAME_LENGTH.size):
        [result] = runner.run([pickle.loads(jobs.read(*FRAME_LENGTH.unpack(header)))])
        results.sendall(framed((result, runner.cache_use())))
