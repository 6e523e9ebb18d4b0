"""The Faust app that joins spans into answers."""

import asyncio
import logging
import time
from functools import partial
from typing import NoReturn

from pincite_schemas import AnswerEvent, InvalidEventError, Limits, Origin, encode
from pincite_streams.kafka.dead_letters import OUTPUT_TOO_LARGE, dead_letter, internal_error
from pincite_streams.kafka.sender import Output
from pincite_streams.kafka.topics import record_limit, topic_names, topic_spec
from pincite_streams.runtime.agent import one_by_one
from pincite_streams.runtime.ledger import Cursor
from pincite_streams.runtime.metrics import RoleRegistry
from pincite_streams.runtime.record import Record
from pincite_streams.runtime.sending import too_large
from pincite_streams.runtime.service import Service
from pincite_streams.settings import KafkaSettings, log_settings
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.settings.traces import TracesSettings
from pincite_streams.traces.answers import answers_of
from pincite_streams.traces.joining import Joiner, Trace, closed_traces
from pincite_streams.traces.metrics import TraceMetrics
from pincite_streams.traces.otlp import spans_of_json, spans_of_protobuf
from pincite_streams.traces.receiver import Receiver
from pincite_streams.traces.records import pack, spans_topic, unpack

_TICK_SECONDS = 0.1
# Traces that share a send. Between sends the loop fetches and commits.
_GROUP = 200

log = logging.getLogger(__name__)

_Held = tuple[Cursor, Trace]


class Traces:
    """Spans come by HTTP or from a Collector's topic, meet on the spans topic, and leave as answer events."""

    def __init__(
        self,
        settings: TracesSettings,
        token: str | None,
        kafka: KafkaSettings,
        stream: StreamSettings,
        limits: Limits,
    ) -> None:
        self._settings = settings
        self._topics, self._spans = topic_names(kafka), spans_topic(kafka)
        self._record_bytes = record_limit(kafka, limits)
        used = (self._spans, self._topics.answers, self._topics.dead_letter)
        service = self._service = Service(
            "traces",
            kafka,
            stream,
            limits,
            topics=[topic_spec(name, kafka, limits) for name in used],
            host=settings.host,
            port=settings.port,
            registry=RoleRegistry("traces"),
        )
        self._metrics = TraceMetrics(service.registry)
        receiver = Receiver(kafka, limits, token, settings.max_body_bytes, self._metrics)
        service.web.router.add_post("/v1/traces", receiver.handle)
        self._joiners: dict[Cursor, Joiner] = {}
        self._closed = closed_traces(settings.join_bytes // 4)
        self._closing = asyncio.Lock()

    def run(self) -> NoReturn:
        log_settings(self._settings)
        self._service.run(self._build)

    def _build(self, service: Service) -> None:
        inputs = filter(None, (self._spans, self._settings.collector_topic))
        service.spawn(self._keep_time())
        service.consume(one_by_one(self._handle), *inputs, settle=self._settle)

    async def _handle(self, record: Record) -> None:
        try:
            if record.topic == self._spans:
                self._join(record)
            else:
                self._pass_on(record)
        except InvalidEventError as error:
            self._service.delivery.reject(record, error)
        if self._weight > self._settings.join_bytes:
            await self._close()

    def _pass_on(self, record: Record) -> None:
        """A Collector scatters the spans of a trace over its partitions."""
        value = record.value or b""
        read = spans_of_json if value.startswith(b"{") else spans_of_protobuf
        packed = pack(read(value), self._spans, self._record_bytes)
        count = partial(self._metrics.count_spans, packed)
        self._service.delivery.submit(record, packed.outputs, on_done=count)

    def _join(self, record: Record) -> None:
        cursor, fragment = record.cursor, unpack(record.value)
        if cursor not in self._joiners:
            self._joiners[cursor] = Joiner(
                self._settings.span_wait, self._closed, cursor.committed.offset, cursor.memo
            )
            cursor.hold_back = self._joiners[cursor].hold_back
        joiner = self._joiners[cursor]
        if not self._collector_is_behind:
            joiner.advance(min(record.timestamp, time.time()))
        joiner.add(record.offset, fragment, len(record.value or b""))
        self._service.delivery.submit(record)

    @property
    def _weight(self) -> int:
        return sum(joiner.weight for joiner in self._joiners.values())

    @property
    def _collector_is_behind(self) -> bool:
        """Its backlog may hold the rest of any trace, so no time passes for them meanwhile."""
        return bool(self._settings.collector_topic) and any(
            not cursor.is_caught_up
            and (cursor.unread_since or time.time()) < time.time() - self._settings.span_wait
            for at, cursor in self._service.app.ledger.cursors.items()
            if at.topic != self._spans
        )

    async def _keep_time(self) -> None:
        health = self._service.health
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            if health.ready() is None and not self._collector_is_behind:
                for cursor, joiner in self._joiners.items():
                    if cursor.is_caught_up:
                        joiner.advance(time.time())
                # The commit is held back on purpose.
                if all(cursor.is_caught_up for cursor in self._service.app.ledger.cursors.values()):
                    health.progressed()
            await self._close()
            self._metrics.open.set(sum(len(joiner.open) for joiner in self._joiners.values()))
            self._metrics.open_bytes.set(self._weight)

    async def _settle(self) -> None:
        """Open traces are left to the next owner, who reads them again."""
        async with self._closing:
            pass

    async def _close(self) -> None:
        async with self._closing:
            self._joiners = {cursor: joiner for cursor, joiner in self._joiners.items() if cursor.open}
            await self._close_all(
                [(cursor, trace) for cursor, joiner in self._joiners.items() for trace in joiner.due()]
            )
            early = self._without_room()
            self._metrics.closed_early.inc(len(early))
            await self._close_all(early)

    def _without_room(self) -> list[_Held]:
        """The oldest tenth of each partition that must give some up."""
        is_full, oldest = self._weight > self._settings.join_bytes, []
        for cursor, joiner in self._joiners.items():
            if is_full or joiner.is_crowded:
                joiner.is_crowded = False
                traces = list(joiner.open.values())
                oldest += [(cursor, trace) for trace in traces[: len(traces) // 10 + 1]]
        return oldest

    async def _close_all(self, held: list[_Held]) -> None:
        for start in range(0, len(held), _GROUP):
            group = [(cursor, trace) for cursor, trace in held[start : start + _GROUP] if cursor.open]
            sends = []
            for cursor, trace in group:
                self._joiners[cursor].close(trace)
                origin = Origin(*cursor.partition, trace.offsets[0])
                sends += [(origin, output) for output in self._outputs(trace, origin)]
            receipts = await self._service.sender.send([output for _, output in sends])
            await self._service.sender.send_all(
                [
                    self._letter(InvalidEventError(OUTPUT_TOO_LARGE, too_large(output)), origin)
                    for (origin, output), receipt in zip(sends, receipts, strict=True)
                    if receipt is None
                ]
            )
            self._metrics.answers.inc(sum(each.topic == self._topics.answers for each in receipts if each))
            for cursor, trace in group:
                self._joiners[cursor].finish(trace)
            self._service.health.progressed()
            await asyncio.sleep(0)

    def _outputs(self, trace: Trace, origin: Origin) -> list[Output]:
        is_new, written = trace.answered is None, trace.answered or set()
        trace.answered = written
        try:
            events = answers_of(trace.id, trace.steps.values())
            if isinstance(events, str):
                if is_new:
                    self._metrics.count_unanswered(trace.id, events)
                return []
            outputs = [self._answer(event) for event in events if event.answer_id not in written]
        except Exception as error:
            refusal = error if isinstance(error, InvalidEventError) else internal_error(error)
            return [self._letter(refusal, origin)]
        written.update(event.answer_id for event in events)
        return outputs

    def _answer(self, event: AnswerEvent) -> Output:
        headers = [("traceparent", f"00-{event.answer_id}-01".encode())]
        return Output(self._topics.answers, event.answer_id.encode(), encode(event), headers=headers)

    def _letter(self, error: InvalidEventError, origin: Origin) -> Output:
        place = f"{origin.topic}[{origin.partition}]@{origin.offset}"
        log.warning("the trace that starts at %s is a dead letter: %s", place, error.reason)
        self._service.metrics.count_dead_letter(error.reason)
        return Output(self._topics.dead_letter, None, encode(dead_letter(error, origin, None)))
