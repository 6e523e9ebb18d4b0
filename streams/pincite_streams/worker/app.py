"""The aligning Faust app."""

import logging
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import Final, NamedTuple, NoReturn

from pincite_schemas import InvalidEventError, Limits, decode_answer, encode
from pincite_streams.citing.jobs import JobResult, JobRunner, Order, runner_in_child
from pincite_streams.citing.metrics import LlmMetrics, WorkerMetrics
from pincite_streams.kafka.dead_letters import CRASH_LOOP
from pincite_streams.kafka.topics import topic_names, topic_specs
from pincite_streams.runtime.agent import MAX_TRIES, one_by_one
from pincite_streams.runtime.backlog import Backlog
from pincite_streams.runtime.delivery import Output, Record
from pincite_streams.runtime.service import Service
from pincite_streams.settings import KafkaSettings, log_settings, public_values
from pincite_streams.settings.apps import AppConfigs
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.settings.worker import WorkerSettings
from pincite_streams.system.pool import Pool, ProcessLostError

# An answer of this size holds the event loop for some tens of milliseconds.
LARGE_BYTES: Final = 64 * 1024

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
        self._runner = JobRunner(configs, limits, worker.cache_bytes)
        self._pool = Pool(partial(runner_in_child, configs, limits, worker.cache_bytes, stream.log_level), 1)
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
        self._metrics = WorkerMetrics(worker.max_label_pairs)
        self._service.registry.register(self._metrics)

    def run(self) -> NoReturn:
        log_settings(self._setup.worker, self._setup.configs.default)
        for app, config in self._setup.configs.by_app.items():
            log.info("apps.%s: %s", app, public_values(config))
        self._service.run(self._build)

    def _build(self, service: Service) -> None:
        configs = self._setup.configs
        if any(config.has_second_opinion for config in configs.all()):
            service.registry.register(LlmMetrics(lambda: service.health.judge_outage))
        self._backlog = Backlog(service, configs.in_flight() if configs.uses_models() else None)
        service.consume(
            one_by_one(self._handle_with_models) if configs.uses_models() else self._handle,
            self._topics.answers,
            isolate_crashes=True,
            settle=self._backlog.settle,
            alone_is_slow=configs.uses_llm(),
        )

    async def _handle_with_models(self, record: Record) -> None:
        """In this process: models let go of the GIL, and a second one would have to load them too."""
        work = partial(self._runner.arun, _order(record))
        await self._backlog.add(record, self._output_key(record), work, self._deliver)

    async def _handle(self, records: list[Record]) -> None:
        for is_set_aside, group in groupby(records, self._is_set_aside):
            if is_set_aside:
                for record in group:
                    await self._backlog.add(
                        record, self._keys(record), partial(self._cite_in_child, record), self._deliver
                    )
            else:
                small = list(group)
                for record, result in zip(small, self._runner.run(list(map(_order, small))), strict=True):
                    self._deliver(record, result)

    def _is_set_aside(self, record: Record) -> bool:
        """A large record, or a small one that must not overtake it."""
        is_large = len(record.value or b"") > LARGE_BYTES
        return is_large or (bool(self._backlog) and self._backlog.holds(self._keys(record)))

    async def _cite_in_child(self, record: Record) -> JobResult:
        await self._pool.start()  # Not before: many deployments never see a large record.
        for _ in range(MAX_TRIES):
            with suppress(ProcessLostError):
                return await self._pool.run(_order(record))
            log.warning("%s[%d]@%d: its process ended", record.topic, record.partition, record.offset)
        return InvalidEventError(CRASH_LOOP, f"a process died on this record {MAX_TRIES} times")

    def _keys(self, record: Record) -> set[bytes]:
        return self._output_key(record) | ({record.key} if record.key else set())

    def _output_key(self, record: Record) -> set[bytes]:
        with suppress(InvalidEventError):
            return {decode_answer(record.value, self._setup.limits).answer_id.encode()}
        return set()

    def _deliver(self, record: Record, result: JobResult) -> None:
        delivery = self._service.delivery
        if isinstance(result, InvalidEventError):
            delivery.reject(record, result)
        else:
            citation, counts, _ = result
            key = counts.metrics.answer_id.encode()
            delivery.submit(
                record,
                [Output(self._topics.citations, key, citation)],
                # The metrics follow, so that an answer whose citations are refused is never counted.
                then=[Output(self._topics.metrics, key, encode(counts.metrics))],
                on_done=partial(self._metrics.count, counts),
            )


def _order(record: Record) -> Order:
    return Order("cite", record.value, record.timestamp)


def run_worker(setup: Setup) -> NoReturn:
    Worker(setup).run()
