"""The auditing Faust app."""

import asyncio
from functools import partial
from hashlib import blake2b
from typing import NamedTuple, NoReturn

from msgspec.structs import replace

from pincite import CitationConfig
from pincite_schemas import AnswerEvent, InvalidEventError, Limits, decode_answer, encode
from pincite_streams.audit.metrics import AuditMetrics, TwoVerdicts, compare
from pincite_streams.citing.apps import AppCiter
from pincite_streams.citing.metrics import LlmMetrics
from pincite_streams.kafka.dead_letters import own_faults
from pincite_streams.kafka.topics import topic_names, topic_spec
from pincite_streams.runtime.agent import one_by_one
from pincite_streams.runtime.backlog import Backlog
from pincite_streams.runtime.delivery import Output, Record
from pincite_streams.runtime.metrics import RoleRegistry
from pincite_streams.runtime.service import Service
from pincite_streams.settings import KafkaSettings, log_settings
from pincite_streams.settings.apps import AppConfigs, core_only
from pincite_streams.settings.audit import AuditSettings
from pincite_streams.settings.stream import StreamSettings


def is_sampled(answer_id: str, share: float) -> bool:
    """The same in every process and release, and a larger share holds all of a smaller one."""
    return int.from_bytes(blake2b(answer_id.encode(), digest_size=8).digest()) < share * 2**64


class _Audited(NamedTuple):
    output: Output
    comparison: TwoVerdicts


class Audit:
    """Turns each answer of the sample into a citation event with a second opinion."""

    def __init__(
        self,
        audit: AuditSettings,
        kafka: KafkaSettings,
        stream: StreamSettings,
        configs: AppConfigs,
        limits: Limits,
    ) -> None:
        if not configs.default.has_second_opinion:
            configs = configs.changed(_with_an_opinion)
        self._settings, self._configs, self._limits = audit, configs, limits
        self._core, self._judge = AppCiter(configs.changed(core_only)), AppCiter(configs)
        topics = self._topics = topic_names(kafka)
        used = (topics.answers, topics.audited, topics.dead_letter)
        service = self._service = Service(
            "audit",
            kafka,
            stream,
            limits,
            topics=[topic_spec(name, kafka, limits) for name in used],
            host=audit.metrics_host,
            port=audit.metrics_port,
            registry=RoleRegistry("audit"),
        )
        self._metrics = AuditMetrics(service.registry)
        service.registry.register(LlmMetrics(lambda: service.health.judge_outage))

    def run(self) -> NoReturn:
        log_settings(self._settings, self._configs.default)
        self._service.run(self._build)

    def _build(self, service: Service) -> None:
        self._backlog = Backlog(service, self._configs.in_flight())
        service.consume(
            one_by_one(self._handle),
            self._topics.answers,
            isolate_crashes=True,
            settle=self._backlog.settle,
            alone_is_slow=self._configs.uses_llm(),
        )

    async def _handle(self, record: Record) -> None:
        """What the core cannot read or cite is passed over, since the worker makes its dead letter."""
        try:
            event = decode_answer(record.value, self._limits)
        except InvalidEventError:
            return self._deliver(record, None)
        if not is_sampled(event.answer_id, self._settings.sample):
            return self._deliver(record, None)
        keys = [event.answer_id.encode()]
        await self._backlog.add(record, keys, partial(self._audit, event), self._deliver)

    async def _audit(self, event: AnswerEvent) -> _Audited | InvalidEventError | None:
        by_core = None
        try:
            with own_faults():
                by_core = await asyncio.to_thread(self._core.cite, event)
                cited = await self._judge.of(event.app).acite(event)
                output = Output(self._topics.audited, cited.answer_id.encode(), encode(cited))
                return _Audited(output, compare(by_core, cited))
        except InvalidEventError as error:
            return None if by_core is None else error

    def _deliver(self, record: Record, result: _Audited | InvalidEventError | None) -> None:
        delivery = self._service.delivery
        if result is None:
            delivery.submit(record)
        elif isinstance(result, InvalidEventError):
            delivery.reject(record, result)
        else:
            delivery.submit(record, [result.output], on_done=partial(self._metrics.count, result.comparison))


def _with_an_opinion(config: CitationConfig) -> CitationConfig:
    return config if config.has_second_opinion else replace(config, nli=True)
