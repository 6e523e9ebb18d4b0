"""Builds a Faust app that keeps the delivery guarantee, and runs it as a process."""

import asyncio
import gc
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from aiokafka.errors import KafkaError
from faust.types import StreamT
from prometheus_client import CollectorRegistry

from pincite_schemas import Limits
from pincite_streams.errors import EXIT_SETTINGS, SettingsError, StreamsError
from pincite_streams.kafka.aiokafka_overrides import lower_gzip_level
from pincite_streams.kafka.connection import wait_for_broker
from pincite_streams.kafka.topics import TopicSpec, ensure_topics, topic_names
from pincite_streams.runtime import clients
from pincite_streams.runtime.agent import Handler, RecordLoop, Settle
from pincite_streams.runtime.delivery import Delivery
from pincite_streams.runtime.faust_overrides import App
from pincite_streams.runtime.health import Health
from pincite_streams.runtime.ledger import Ledger, Partition
from pincite_streams.runtime.metrics import StreamMetrics
from pincite_streams.runtime.sending import RetryingSender
from pincite_streams.runtime.topic_watch import TopicWatch
from pincite_streams.settings import KafkaSettings, log_settings
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.system.logs import configure_logging, describe
from pincite_streams.web.server import listen, serve_in_thread
from pincite_streams.web.status import status_app

_REPORT_SECONDS = 0.1
_BROKER_POLL_SECONDS = 1.0
_LEAVE_SECONDS = 5.0

log = logging.getLogger(__name__)


class Service:
    """One process of one consumer group. `app`, `delivery` and `watch` exist from the time that `build` is called.

    Any unexpected error ends the process at once. Nothing unconfirmed has been committed, so a restart
    is always safe, whereas Faust would restart the agent and carry on past the record in hand.
    """

    app: App
    sender: RetryingSender
    delivery: Delivery
    watch: TopicWatch

    def __init__(
        self,
        name: str,
        kafka: KafkaSettings,
        stream: StreamSettings,
        limits: Limits,
        *,
        topics: Sequence[TopicSpec],
        host: str,
        port: int,
        faust_options: Mapping[str, Any] | None = None,
        explain: Callable[[BaseException], str | None] = lambda error: None,
        registry: CollectorRegistry | None = None,
    ) -> None:
        self._explain = explain
        configure_logging(stream.log_level)
        self.group = f"{kafka.topic_prefix}.{name}"
        self.drain_seconds = stream.drain_timeout
        self.health = Health(stream.stall_timeout)
        self.registry = registry or CollectorRegistry()
        self.web = status_app(self.health, self.registry)
        self.metrics = StreamMetrics(self.registry, name, self.health)
        self._kafka, self._stream, self._limits = kafka, stream, limits
        self._topics = topics
        self._address = (host, port)
        self._faust_options = faust_options or {}
        self._stopping = asyncio.Event()
        self._is_retired = False
        self._wrong_setting: SettingsError | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    def run(self, build: Callable[["Service"], Awaitable[None] | None]) -> NoReturn:
        """Serve until SIGTERM or SIGINT. `build` adds agents and tables, once the topics exist."""
        # Not uvloop: its error for a write to a reset socket kills aiokafka's metadata task, in silence.
        self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        lower_gzip_level()
        serve_in_thread(self.web, listen(*self._address))
        log.info("%s is starting, and serves its routes on %s:%d", self.group, *self._address)
        log_settings(self._kafka, self._stream, self._limits)
        for number in (signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(number, self._stopping.set)
        self._loop.run_until_complete(self._or_exit(self._serve(build)))
        _exit(EXIT_SETTINGS if self._wrong_setting else 0)

    def consume(
        self,
        handle: Handler,
        *topics: str,
        isolate_crashes: bool = False,
        settle: Settle | None = None,
        alone_is_slow: bool = False,
    ) -> None:
        """Add the app's one agent. With `isolate_crashes`, a record that kills it becomes a dead letter."""

        async def agent(stream: StreamT[Any]) -> None:
            await self._or_exit(self._records.run(stream, handle, isolate_crashes=isolate_crashes))

        self._records.settle, self._records.alone_is_slow = settle, alone_is_slow
        self.watch.add_inputs(topics)
        self.app.agent(self.app.topic(*topics, acks=False, allow_empty=True), name=self.group)(agent)

    def spawn(self, work: Awaitable[object]) -> "asyncio.Task[None]":
        """Run a task on the app's loop. Its failure ends the process."""
        task = self._loop.create_task(self._or_exit(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def stop(self, cause: SettingsError) -> None:
        """As SIGTERM does, but with the cause in the log and in the exit status."""
        if self._wrong_setting is None:
            log.critical("exiting: %s", cause)
        self._wrong_setting = cause
        self._stopping.set()

    async def _serve(self, build: Callable[["Service"], Awaitable[None] | None]) -> None:
        self.spawn(self._start(build))
        await self._stopping.wait()
        if hasattr(self, "app") and self.app.started:
            await self._stop()

    async def _start(self, build: Callable[["Service"], Awaitable[None] | None]) -> None:
        await self._prepare_topics()
        self._assemble()
        await self.watch.add(self._topics)
        if building := build(self):
            await building
        self.spawn(self._report_health())
        self.spawn(self._poll_broker())
        self.spawn(self._watch_for_errors())
        self.spawn(self.watch.watch_identities())
        self.spawn(self.watch.watch_retention())
        gc.freeze()  # A full collection of all that was imported would hold up the records in hand.
        await self.app.start()

    async def _stop(self) -> None:
        log.info("stopping: finishing the records in hand")
        try:
            await asyncio.wait_for(self.app.reader.retire(), self.drain_seconds)
        except TimeoutError:
            raise StreamsError("stopped before the broker confirmed all; the rest will be repeated") from None
        self._is_retired = True  # All is committed. Leaving the group only spares the others a wait.
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(self.app.stop()), _LEAVE_SECONDS)
        log.info("stopped")

    async def _prepare_topics(self) -> None:
        reports = await wait_for_broker(self._kafka, lambda: ensure_topics(self._kafka, self._topics))
        for report in reports:
            if report.created:
                log.info("created the topic %s", report.name)
            for mismatch in report.mismatches:
                log.info("%s: %s", report.name, mismatch)

    def _assemble(self) -> None:
        kafka, stream = self._kafka, self._stream
        app = self.app = App(self.group, **{**clients.app_options(kafka, stream), **self._faust_options})
        app.ledger = Ledger(stream.buffer_bytes)
        app.consumer_options = clients.consumer_options(kafka, stream)
        app.producer_options = clients.producer_options(kafka, self._limits)
        self.sender = RetryingSender(app.writer.enqueue, self.metrics.send_retries.inc)
        dead_letter_topic = topic_names(kafka).dead_letter
        self.delivery = Delivery(
            self.sender, app.ledger, dead_letter_topic, self.metrics.count_dead_letter, stream
        )
        self._records = RecordLoop(self.delivery, app.ledger, lambda: app.reader.commit())
        app.drain = self._records.drain
        app.on_assigned, app.on_committed = self._on_assigned, self._on_committed
        app.on_recovering = self.health.progressed
        self.watch = TopicWatch(app, kafka, self.registry)
        app.on_skipped = self.watch.note_skipped
        self.spawn(self.delivery.run())

    def _on_assigned(self, partitions: list[Partition]) -> None:
        self.metrics.rebalances.inc()
        self.health.broker_answered()
        log.info("assigned: %s", ", ".join(f"{topic}[{number}]" for topic, number in partitions) or "nothing")

    def _on_committed(self, records: int) -> None:
        self.metrics.count_commit(records)
        self.health.progressed()

    async def _report_health(self) -> None:
        while True:
            stopping = self._stopping.is_set()
            lag = {partition: cursor.lag for partition, cursor in self.app.ledger.cursors.items()}
            self.health.report(consuming=self.app.reader.consuming, lag=lag, stopping=stopping)
            await asyncio.sleep(_REPORT_SECONDS)

    async def _watch_for_errors(self) -> None:
        while not self._stopping.is_set():
            if self.app.crashed:
                raise self.app.crash_reason or StreamsError("Faust stopped")
            await self.app.reader.raise_fatal_errors()
            self.app.writer.raise_fatal_errors()
            await asyncio.sleep(_BROKER_POLL_SECONDS)

    async def _poll_broker(self) -> None:
        while not self._stopping.is_set():
            if self.app.reader.consuming:
                # The consumer logs the cause and reconnects; /readyz tells of the silence.
                with suppress(KafkaError, TimeoutError):
                    await self.app.reader.refresh_ends()
                    self.health.broker_answered()
            await asyncio.sleep(_BROKER_POLL_SECONDS)

    async def _or_exit(self, work: Awaitable[object]) -> None:
        try:
            await work
        except Exception as error:
            if self._is_retired:  # a watcher has outlived the clients
                return
            cause = self._explain(error)
            expected = cause or isinstance(error, StreamsError | KafkaError | OSError)
            log.critical("exiting: %s", cause or describe(error), exc_info=not expected)
            _exit(1)


def _exit(status: int) -> NoReturn:
    """Without the interpreter's clean-up, which would wait for Faust's thread."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
