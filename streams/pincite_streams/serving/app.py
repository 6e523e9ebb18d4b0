"""Starts the server's parts, and drains them on SIGTERM."""

import asyncio
import gc
import logging
import signal
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from typing import NamedTuple

from prometheus_client import CollectorRegistry, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from pincite_schemas import Limits
from pincite_streams.citing.metrics import LlmMetrics, WorkerMetrics
from pincite_streams.errors import SettingsError
from pincite_streams.serving.checking import AnswerChecker
from pincite_streams.serving.publishing import Publisher
from pincite_streams.serving.routes import Routes
from pincite_streams.settings import KafkaSettings, log_settings
from pincite_streams.settings.apps import AppConfigs
from pincite_streams.settings.serve import ServeSettings
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.settings.worker import WorkerSettings
from pincite_streams.system.logs import configure_logging
from pincite_streams.web.server import listen, serving
from pincite_streams.web.status import add_process_metrics, status_app

log = logging.getLogger(__name__)


class ServerSetup(NamedTuple):
    """Every section of the settings that the server reads."""

    serve: ServeSettings
    token: str | None
    kafka: KafkaSettings
    stream: StreamSettings
    worker: WorkerSettings
    configs: AppConfigs
    limits: Limits


class _ServerHealth(NamedTuple):
    """The probes, and a collector of what they see."""

    checker: AnswerChecker
    publisher: Publisher | None

    def alive(self) -> str | None:
        return None  # The loop that answers is all that a restart could mend.

    def ready(self) -> str | None:
        if self.checker.pool.size and not self.checker.pool.running:
            return "no citing process is running"
        return self.checker.judge_outage() or (self.publisher.problem if self.publisher else None)

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("pincite_ready", "1 while /readyz passes.", self.ready() is None)
        restarts = self.checker.pool.restarts
        yield CounterMetricFamily("pincite_process_restarts", "Restarts of a process.", restarts)


async def run_server(setup: ServerSetup) -> None:
    """Run until SIGTERM or SIGINT, then finish the requests in hand."""
    configure_logging(setup.stream.log_level)
    running = asyncio.create_task(_serve(setup))
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, running.cancel)
    with suppress(asyncio.CancelledError):
        await running


async def _serve(setup: ServerSetup) -> None:
    serve, token, kafka, stream, worker, configs, limits = setup
    async with AsyncExitStack() as parts:
        listener = parts.enter_context(listen(serve.host, serve.port))
        checker = AnswerChecker(serve, configs, limits, worker.cache_bytes, stream.log_level)
        parts.push_async_callback(checker.pool.stop)
        await checker.pool.start()
        publisher = None
        if serve.publish:
            publisher = await parts.enter_async_context(Publisher(kafka, limits, stream.forwarded()))

        registry, health = CollectorRegistry(), _ServerHealth(checker, publisher)
        metrics = WorkerMetrics(worker.max_label_pairs)
        add_process_metrics(registry, "serve")
        registry.register(metrics)
        registry.register(health)
        if configs.uses_llm():
            registry.register(LlmMetrics(checker.judge_outage))
        app = status_app(health, registry)
        Routes(serve, limits, token, checker, publisher, metrics, registry).add_to(app)

        gc.freeze()
        await parts.enter_async_context(serving(app, listener, stream.drain_timeout))
        log_settings(serve, configs.default)
        log.info("listening on %s:%d", serve.host, serve.port)
        raise SettingsError(str(await checker.wrong_setting))
