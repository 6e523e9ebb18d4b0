"""The aligning Faust app."""

import logging
from functools import partial
from itertools import groupby
from typing import NamedTuple, NoReturn

from pincite import JudgeUnavailableError
from pincite_schemas import InvalidEventError, Limits, encode
from pincite_streams.citing.child import Checked, ChildSetup, JobResult, Order
from pincite_streams.citing.metrics import LlmMetrics, WorkerMetrics
from pincite_streams.citing.pool import Pool
from pincite_streams.kafka.topics import topic_names, topic_specs
from pincite_streams.runtime.agent import one_by_one
from pincite_streams.runtime.backlog import Backlog
from pincite_streams.runtime.delivery import Output, Record
from pincite_streams.runtime.service import Service
from pincite_streams.settings import KafkaSettings, public_values
from pincite_streams.settings.apps import AppConfigs
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.settings.worker import WorkerSettings
from pincite_streams.worker.side_lane import SideLane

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

    def __init__(self, setup: Setup) -> None:
        kafka, stream, worker, configs, limits = self._setup = setup
        child = ChildSetup(configs, limits, worker.cache_bytes, stream.log_level)
        self._pool = Pool(child, size=1, job_seconds=None, cites_here=True)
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
        self._metrics = WorkerMetrics(self._pool, worker.max_label_pairs)
        self._service.registry.register(self._metrics)

    def run(self) -> NoReturn:
        for section in (self._setup.worker, self._setup.configs.default):
            log.info("%s: %s", type(section).__name__, public_values(section))
        for app, config in self._setup.configs.by_app.items():
            log.info("apps.%s: %s", app, public_values(config))
        self._service.run(self._build)

    def _build(self, service: Service) -> None:
        configs = self._setup.configs
        if any(config.has_second_opinion for config in configs.all()):
            service.registry.register(LlmMetrics())
        if configs.uses_models():
            self._cite_in_a_thread(service)
        else:
            self._cite_on_the_loop(service)

    def _cite_on_the_loop(self, service: Service) -> None:
        lane = SideLane(self._pool, service.app.ledger, service.health, self._setup.limits, self._deliver)

        async def handle(records: list[Record]) -> None:
            for is_claimed, group in groupby(records, lane.claims):
                if is_claimed:
                    for record in group:
                        await lane.add(record)
                else:
                    small = list(group)
                    for record, result in zip(small, self._cite(small), strict=True):
                        self._deliver(record, result)

        service.spawn(lane.run())
        service.consume(handle, self._topics.answers, isolate_crashes=True, settle=lane.settle)

    def _cite_in_a_thread(self, service: Service) -> None:
        """Models let go of the GIL, and a second process would have to load them too."""
        backlog: Backlog[Record, JobResult] = Backlog(self._cite, self._deliver, service.health, 1)

        async def handle(record: Record) -> None:
            """One at a time, so that a crash is blamed on the right record."""
            await backlog.add(record, record)
            await backlog.settle()

        service.spawn(backlog.run())
        service.consume(one_by_one(handle), self._topics.answers, isolate_crashes=True)

    def _cite(self, records: list[Record]) -> list[JobResult]:
        results = self._pool.run_here([Order("cite", record.value, record.timestamp) for record in records])
        for result in results:
            if isinstance(result, JudgeUnavailableError):
                raise result
        return results

    def _deliver(self, record: Record, result: JobResult | None) -> None:
        delivery = self._service.delivery
        if isinstance(result, InvalidEventError):
            delivery.reject(record, result)
        elif isinstance(result, Checked):
            citation, counts = result
            key = counts.metrics.answer_id.encode()
            delivery.submit(
                record,
                [Output(self._topics.citations, key, citation)],
                # The metrics follow, so that an answer whose citations are refused is never counted.
                then=[Output(self._topics.metrics, key, encode(counts.metrics))],
                on_done=partial(self._metrics.count, counts),
            )


def run_worker(setup: Setup) -> NoReturn:
    Worker(setup).run()
