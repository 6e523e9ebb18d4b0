"""The first stage: sends what each event adds to the partitions that keep those documents."""

from typing import get_args

from prometheus_client import CollectorRegistry, Counter

from pincite_schemas import FeedbackEvent, Limits, MetricsEvent, decode
from pincite_schemas.analytics import FeedbackType
from pincite_schemas.codec import decode_stored
from pincite_streams.analytics import formats
from pincite_streams.analytics.counts import batches_by_partition, counts_of_answer, counts_of_feedback
from pincite_streams.analytics.formats import Count
from pincite_streams.runtime.delivery import Delivery, Output, Record


class Router:
    def __init__(
        self,
        delivery: Delivery,
        counts_topic: str,
        partitions: int,
        limits: Limits,
        registry: CollectorRegistry,
    ) -> None:
        self._delivery = delivery
        self._counts_topic = counts_topic
        self._partitions = partitions
        self._limits = limits
        self._outbox = delivery.outbox(self._pack)
        self._feedback = Counter(
            "pincite_feedback", "Feedback events read, repeats included.", ["type"], registry=registry
        )
        for kind in get_args(FeedbackType):
            self._feedback.labels(kind)

    def route_metrics(self, record: Record) -> None:
        self._outbox.add(counts_of_answer(decode(record.value, MetricsEvent)))
        self._delivery.submit(record)

    def route_feedback(self, record: Record) -> None:
        event = decode_stored(record.value, FeedbackEvent, self._limits)
        self._outbox.add(counts_of_feedback(event))
        self._delivery.submit(record, on_done=self._feedback.labels(event.type).inc)

    def _pack(self, counts: list[Count]) -> list[Output]:
        batches = batches_by_partition(counts, self._partitions)
        return [Output(self._counts_topic, None, formats.encode(batch), at) for at, batch in batches]
