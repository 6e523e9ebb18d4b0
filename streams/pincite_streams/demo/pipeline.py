"""A worker, and analytics where asked, as child processes on real Kafka."""

import asyncio
import http.client
import os
import subprocess
import sys
import time
from contextlib import aclosing, closing, suppress
from pathlib import Path
from typing import Self

from pincite import CitationConfig
from pincite_schemas import AnswerEvent, CitationEvent, InvalidEventError, Limits, decode
from pincite_streams.client import Client
from pincite_streams.errors import BrokerError, StreamsError
from pincite_streams.kafka.reader import Follower
from pincite_streams.kafka.topics import create_missing_topics, delete_topics, topic_names, topic_specs
from pincite_streams.settings import KafkaSettings, as_variables
from pincite_streams.system.processes import LOOPBACK, reserve_port, start_child, stop_child

# Long enough for a model tier to load.
_PATIENCE_SECONDS = 300
_GRACE_SECONDS = 20


class DemoStack:
    """Ends its processes on exit, and at once if the topics are the demo's own and so `disposable`."""

    def __init__(
        self, kafka: KafkaSettings, config: CitationConfig, limits: Limits, directory: Path, disposable: bool
    ) -> None:
        self.kafka = kafka
        self._limits = limits
        self._directory = directory
        self._disposable = disposable
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PINCITE_")}
        self._variables = inherited | as_variables(kafka, config, limits)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for child in self._children.values():
            stop_child(child, 0 if self._disposable else _GRACE_SECONDS)

    def start_worker(self) -> str:
        """Create the topics and start a worker. Returns the address of its metrics."""
        asyncio.run(create_missing_topics(self.kafka, topic_specs(self.kafka, self._limits)))
        port = reserve_port()
        self._start("worker", f"--metrics-port={port}")
        return f"http://{LOOPBACK}:{port}/metrics"

    def start_analytics(self, port: int) -> str:
        """Returns the address of the page, once it is ready."""
        self._start("analytics", f"--port={port}", f"--data-dir={self._directory / 'analytics'}")
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not _is_ready(port):
            self.check_children()
            if time.monotonic() > deadline:
                raise StreamsError(f"analytics was not ready after {_PATIENCE_SECONDS} s")
            time.sleep(0.2)
        return f"http://{LOOPBACK}:{port}/"

    def check_children(self) -> None:
        for name, child in self._children.items():
            if child.poll() is not None:
                lines = (self._directory / f"{name}.log").read_text(errors="replace").splitlines()
                raise StreamsError(f"`pincite {name}` ended: {lines[-1] if lines else child.returncode}")

    def delete_topics(self) -> None:
        # A broker that has gone must not hide the error that said so.
        with suppress(BrokerError):
            asyncio.run(delete_topics(self.kafka))

    async def cite(self, answers: list[AnswerEvent]) -> list[CitationEvent]:
        """Send the answers, and read their citation events back."""
        ids = [answer.answer_id for answer in answers]
        follower = Follower(self.kafka, topic_names(self.kafka).citations, from_beginning=False)
        async with follower, Client(self.kafka, limits=self._limits) as client:
            for answer in answers:
                await client.send_answer(answer)
            collecting = asyncio.create_task(_collect(follower, set(ids)))
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    while not (await asyncio.wait([collecting], timeout=0.2))[0]:
                        self.check_children()
            except TimeoutError:
                raise StreamsError(f"the worker did not answer in {_PATIENCE_SECONDS} s") from None
            finally:
                collecting.cancel()
        return [collecting.result()[answer_id] for answer_id in ids]

    def _start(self, name: str, *flags: str) -> None:
        command = [sys.executable, "-P", "-m", "pincite_streams", name, *flags]
        self._children[name] = start_child(command, self._directory / f"{name}.log", self._variables)


async def _collect(follower: Follower, ids: set[str]) -> dict[str, CitationEvent]:
    found: dict[str, CitationEvent] = {}
    async with aclosing(follower.follow()) as records:
        async for record in records:
            with suppress(InvalidEventError):
                cited = decode(record.value, CitationEvent)
                if cited.answer_id in ids:
                    found[cited.answer_id] = cited
            if len(found) == len(ids):
                break
    return found


def _is_ready(port: int) -> bool:
    # Not urllib, which would go through a proxy that the environment names.
    with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=5)) as connection:
        try:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False
