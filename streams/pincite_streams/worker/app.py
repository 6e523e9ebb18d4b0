"""The aligning Faust app."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, NoReturn

from pincite_schemas import InvalidEventError, Limits, encode
from pincite_streams.citing.apps import AppCiter
from pincite_streams.citing.metrics import AnswerCounts, LlmMetrics, WorkerMetrics, tally
from pincite_streams.citing.processing import Processor
from pincite_streams.kafka.topics import topic_names, topic_specs
from pincite_streams.runtime.backlog import Backlog
from pincite_streams.runtime.delivery import Output, Record
from pincite_streams.runtime.service import Service
from pincite_streams.settings import KafkaSettings, public_values
from pincite_streams.settings.apps import AppConfigs
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.settings.worker import WorkerSettings

# A larger record takes long enough to be worth a thread, which leaves the loop free to send and commit.
_INLINE_BYTES = 64 * 1024

_Cited = tuple[Output, Output, AnswerCounts]

log = logging.getLogger(__name__)


class Setup(NamedTuple):
    """Every section of the settings that a worker reads."""

    kafka: KafkaSettings
    stream: StreamSettings
    worker: WorkerSettings
    configs: AppConfigs
    limits: Limits


class Worker:
    """Turns each answer into a citation event and a metrics event, or into a dead letter."""

    def __init__(self, setup: Setup, citer: AppCiter) -> None:
        kafka, stream, worker, configs, limits = self._setup = setup
        topics = self._topics = topic_names(kafka)
        used = (topics.answers, topics.citations, topics.metrics, topics.dead_letter)
        self._service = Service(
            "worker",
            kafka,
            stream,
            limits,
            topics=[spec for spec in topic_specs(kafka, limits) if spec.name in used],
            host=worker.metrics_host,
            port=worker.metrics_port,
        )
        self._processor = Processor(citer, limits)
        self._metrics = WorkerMetrics(citer, worker.max_label_pairs)
        self._service.registry.register(self._metrics)
        has_models = any(config.embeddings or config.spacy for config in configs.all())
        self._inline_bytes = 0 if has_models else _INLINE_BYTES
        self._thread = ThreadPoolExecutor(1, "cite")
        self._backlog: Backlog[Record, _Cited | InvalidEventError] = Backlog(
            lambda records: list(map(self._cite, records)), self._deliver, self._service.health, 1
        )

    def run(self) -> NoReturn:
        for section in (self._setup.worker, self._setup.configs.default):
            log.info("%s: %s", type(section).__name__, public_values(section))
        for app, config in self._setup.configs.by_app.items():
            log.info("apps.%s: %s", app, public_values(config))
        self._service.run(self._build)

    def _build(self, service: Service) -> None:
        handle = self._handle
        if any(config.has_second_opinion for config in self._setup.configs.all()):
            service.registry.register(LlmMetrics())
            service.spawn(self._backlog.run())
            handle = self._handle_slowly
        service.consume(handle, self._topics.answers, isolate_crashes=True)

    async def _handle(self, record: Record) -> None:
        if len(record.value or b"") <= self._inline_bytes:
            self._deliver(record, self._cite(record))
        else:
            loop = asyncio.get_running_loop()
            self._deliver(record, await loop.run_in_executor(self._thread, self._cite, record))

    async def _handle_slowly(self, record: Record) -> None:
        """Still one at a time, so that a crash is blamed on the right record."""
        await self._backlog.add(record, record)
        await self._backlog.settle()

    def _cite(self, record: Record) -> _Cited | InvalidEventError:
        try:
            outcome = self._processor.process(record.value, record.timestamp)
        except InvalidEventError as error:
            return error
        key = outcome.event.answer_id.encode()
        return (
            Output(self._topics.citations, key, encode(outcome.citation)),
            Output(self._topics.metrics, key, encode(outcome.metrics)),
            tally(outcome),
        )

    def _deliver(self, record: Record, cited: _Cited | InvalidEventError | None) -> None:
        delivery = self._service.delivery
        if isinstance(cited, InvalidEventError):
            delivery.reject(record, cited)
        elif cited:
            citation, metrics, counts = cited
            # The metrics follow, so that an answer whose citations are refused is never counted.
            delivery.submit(record, [citation], then=[metrics], on_done=partial(self._metrics.count, counts))


def run_worker(setup: Setup) -> NoReturn:
    Worker(setup, AppCiter(setup.configs, cache_bytes=setup.worker.cache_bytes)).run()
