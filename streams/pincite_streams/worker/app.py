"""The aligning Faust app."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, NoReturn

from pincite_schemas import InvalidEventError, Limits, encode
from pincite_streams.citing.apps import AppCiter
from pincite_streams.citing.metrics import AnswerCounts, WorkerMetrics, tally
from pincite_streams.citing.processing import Processor
from pincite_streams.kafka.topics import topic_names, topic_specs
from pincite_streams.runtime.delivery import Output, Record
from pincite_streams.runtime.service import Service
from pincite_streams.settings import KafkaSettings, public_values
from pincite_streams.settings.apps import AppConfigs
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.settings.worker import WorkerSettings

# A larger record takes long enough to be worth a thread, which leaves the loop free to send and commit.
_INLINE_BYTES = 64 * 1024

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
        has_models = any(config.embeddings or config.nli or config.spacy for config in configs.all())
        self._inline_bytes = 0 if has_models else _INLINE_BYTES
        self._thread = ThreadPoolExecutor(1, "cite")

    def run(self) -> NoReturn:
        for section in (self._setup.worker, self._setup.configs.default):
            log.info("%s: %s", type(section).__name__, public_values(section))
        for app, config in self._setup.configs.by_app.items():
            log.info("apps.%s: %s", app, public_values(config))
        self._service.run(
            lambda service: service.consume(self._handle, self._topics.answers, isolate_crashes=True)
        )

    async def _handle(self, record: Record) -> None:
        delivery = self._service.delivery
        try:
            if len(record.value or b"") <= self._inline_bytes:
                citation, metrics, counts = self._cite(record)
            else:
                loop = asyncio.get_running_loop()
                citation, metrics, counts = await loop.run_in_executor(self._thread, self._cite, record)
        except InvalidEventError as error:
            delivery.reject(record, error)
        else:
            # The metrics follow, so that an answer whose citations are refused is never counted.
            delivery.submit(record, [citation], then=[metrics], on_done=partial(self._metrics.count, counts))

    def _cite(self, record: Record) -> tuple[Output, Output, AnswerCounts]:
        outcome = self._processor.process(record.value, record.timestamp)
        key = outcome.event.answer_id.encode()
        return (
            Output(self._topics.citations, key, encode(outcome.citation)),
            Output(self._topics.metrics, key, encode(outcome.metrics)),
            tally(outcome),
        )


def run_worker(setup: Setup) -> NoReturn:
    Worker(setup, AppCiter(setup.configs, cache_bytes=setup.worker.cache_bytes)).run()
