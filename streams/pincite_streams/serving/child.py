"""What a citing process does: it reads jobs from a socket, and writes each one's result."""

import gc
import pickle
import signal
import socket
import struct
from contextlib import suppress
from typing import BinaryIO, Final, Literal, NamedTuple

import msgspec

from pincite import JudgeUnavailableError
from pincite.api.annotating import annotate_event
from pincite_schemas import InvalidEventError, Limits, encode
from pincite_streams.citing.apps import AppCiter
from pincite_streams.citing.metrics import AnswerCounts, tally
from pincite_streams.citing.processing import Outcome, Processor
from pincite_streams.kafka.dead_letters import internal_error
from pincite_streams.settings.apps import AppConfigs
from pincite_streams.system.logs import configure_logging

Operation = Literal["cite", "annotate"]

FRAME_LENGTH: Final = struct.Struct("!Q")


class ChildSetup(NamedTuple):
    configs: AppConfigs
    limits: Limits
    cache_bytes: int
    log_level: str


class Checked(NamedTuple):
    """The body of the reply, and what the server counts."""

    body: bytes
    counts: AnswerCounts
    cache_hits: int
    cache_misses: int
    cached_bytes: int


JobResult = Checked | InvalidEventError | JudgeUnavailableError


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return FRAME_LENGTH.pack(len(data)) + data


def run_child(setup: ChildSetup, channel: socket.socket) -> None:
    """The first message is None, or the error that keeps the process from starting."""
    # A signal may go to the whole group, and the server still needs us while it drains.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    configure_logging(setup.log_level)
    with suppress(ConnectionError):
        try:
            citer = AppCiter(setup.configs, cache_bytes=setup.cache_bytes)
        except (ValueError, ImportError, OSError) as error:
            channel.sendall(framed(error))
            return
        gc.freeze()  # A full collection of all that was imported would show in the slowest replies.
        channel.sendall(framed(None))
        _work(citer, Processor(citer, setup.limits), channel.makefile("rb"), channel)


def _work(citer: AppCiter, processor: Processor, jobs: BinaryIO, results: socket.socket) -> None:
    while header := jobs.read(FRAME_LENGTH.size):
        operation, body = pickle.loads(jobs.read(*FRAME_LENGTH.unpack(header)))
        result: JobResult
        try:
            outcome = processor.process(body)
            reply = encode(outcome.citation) if operation == "cite" else _annotated(outcome, citer)
            result = Checked(reply, tally(outcome), citer.cache_hits, citer.cache_misses, citer.cached_bytes)
        except (InvalidEventError, JudgeUnavailableError) as error:
            result = error
        except Exception as error:
            result = internal_error(error)
        results.sendall(framed(result))


def _annotated(outcome: Outcome, citer: AppCiter) -> bytes:
    event, cited = outcome.event, outcome.citation
    if event.attributions:  # They stand beside the text, so they are no markers to mend.
        cited = citer.cite(msgspec.structs.replace(event, attributions=None))
    return msgspec.json.encode({"answer": annotate_event(event, cited)})
