"""Notices what is done to a service's topics while it runs: deletion, re-creation and retention."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from aiokafka.errors import KafkaError
from prometheus_client import CollectorRegistry, Counter
from prometheus_client.core import GaugeMetricFamily

from pincite_streams.errors import BrokerError
from pincite_streams.kafka.connection import broker_errors, wait_for_broker
from pincite_streams.kafka.identity import TopicState, is_remade
from pincite_streams.kafka.topics import TopicSpec, create_missing_topics, read_retention, read_states
from pincite_streams.runtime.faust_overrides import App
from pincite_streams.runtime.ledger import Partition
from pincite_streams.settings import KafkaSettings

_WATCH_SECONDS = 1.0
_RETENTION_SECONDS = 30.0
# Whoever deleted a topic may be about to make it again, with settings of their own.
_GRACE_SECONDS = 15.0

log = logging.getLogger(__name__)


class TopicWatch:
    """`on_remade` is called with the name of each topic that has a new identity."""

    def __init__(self, app: App, kafka: KafkaSettings, registry: CollectorRegistry) -> None:
        self.on_remade: Callable[[str], None] = lambda topic: None
        self._app, self._kafka = app, kafka
        self._specs: dict[str, TopicSpec] = {}
        self._inputs: list[str] = []
        self._identities: dict[str, str | None] = {}
        self._missing_since: dict[str, float] = {}
        self._retention: dict[str, float] = {}
        self._skipped = Counter(
            "pincite_records_skipped",
            "Records that retention removed before they were read.",
            ["topic"],
            registry=registry,
        )
        self._remade = Counter(
            "pincite_topics_remade",
            "Times that a topic was deleted and made again.",
            ["topic"],
            registry=registry,
        )
        registry.register(self)

    async def add(self, specs: Sequence[TopicSpec]) -> None:
        """Watch these topics from now on, which may be long before the consumer has connected."""
        names = [spec.name for spec in specs]
        self._note_identities(await wait_for_broker(self._kafka, lambda: read_states(self._kafka, names)))
        for spec in specs:
            self._specs[spec.name] = spec
            self._remade.labels(spec.name)

    def add_inputs(self, topics: Sequence[str]) -> None:
        self._inputs += topics
        for topic in topics:
            self._skipped.labels(topic)

    def identity(self, topic: str) -> str | None:
        return self._identities.get(topic)

    def note_skipped(self, partition: Partition, first: int, after: int) -> None:
        self._skipped.labels(partition.topic).inc(after - first)
        log.error(
            "%s[%d]: retention removed %d records (offsets %d to %d) before they were read",
            *partition,
            after - first,
            first,
            after - 1,
        )

    async def watch_identities(self) -> None:
        while True:
            with suppress(KafkaError):
                if self._app.reader.connected:
                    states = await self._app.reader.check_topics({*self._specs, *self._inputs})
                    self._note_identities(states)
                    await self._make_missing(states)
            await asyncio.sleep(_WATCH_SECONDS)

    async def watch_retention(self) -> None:
        while True:
            with suppress(BrokerError, KafkaError, TimeoutError):
                self._retention = await read_retention(self._kafka, self._inputs)
            await asyncio.sleep(_RETENTION_SECONDS)

    def _note_identities(self, states: dict[str, TopicState]) -> None:
        for topic, state in states.items():
            before, self._identities[topic] = self._identities.get(topic), state.identity
            if is_remade(before, state.identity):
                self._remade.labels(topic).inc()
                log.warning("%s was deleted and made again; what it held and nobody had read is gone", topic)
                self.on_remade(topic)

    async def _make_missing(self, states: dict[str, TopicState]) -> None:
        now = time.monotonic()
        missing = self._specs.keys() & self._identities.keys() - states.keys()
        self._missing_since = {topic: self._missing_since.get(topic, now) for topic in missing}
        for topic in [topic for topic, since in self._missing_since.items() if now - since > _GRACE_SECONDS]:
            log.warning("%s is gone; creating it", topic)
            self._missing_since[topic] = now
            try:
                with broker_errors(self._kafka):
                    await create_missing_topics(self._kafka, [self._specs[topic]])
            except (BrokerError, TimeoutError) as error:
                log.warning("%s", error)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        cursors = sorted(self._app.ledger.cursors.items())
        retention = GaugeMetricFamily(
            "pincite_retention_seconds", "An input's retention.ms.", labels=["topic"]
        )
        for topic, seconds in self._retention.items():
            retention.add_metric([topic], seconds)
        oldest = GaugeMetricFamily(
            "pincite_oldest_unread_timestamp_seconds",
            "When the oldest record past the committed offset was written.",
            labels=["topic"],
        )
        for topic in self._inputs:
            if times := [
                since for at, cursor in cursors if at.topic == topic and (since := cursor.unread_since)
            ]:
                oldest.add_metric([topic], min(times))
        headroom = GaugeMetricFamily(
            "pincite_retention_headroom_records",
            "Records between the start of a log that retention has cut and the committed offset.",
            labels=["topic", "partition"],
        )
        for (topic, number), cursor in cursors:
            if cursor.start:
                headroom.add_metric([topic, str(number)], max(0, cursor.committed.offset - cursor.start))
        yield from (retention, oldest, headroom)
