"""The first stage: sends what each event adds to the partitions that keep those documents."""

from typing import get_args

from prometheus_client import CollectorRegistry, Counter

from pincite_schemas import InvalidEventError, Limits, MetricsEvent, decode, decode_feedback
from pincite_schemas.analytics import FeedbackType
from pincite_streams.analytics import formats
from pincite_streams.analytics.counts import batches_by_partition, count_of_feedback, counts_of_answer
from pincite_streams.analytics.formats import Count
from pincite_streams.analytics.outbox import Outbox
from pincite_streams.runtime.delivery import Delivery
from pincite_streams.runtime.faust_overrides import Record
from pincite_streams.runtime.sending import Output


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
        self._outbox = Outbox(self._send)
        self._feedback = Counter(
            "pincite_feedback", "Feedback events read, repeats included.", ["type"], registry=registry
        )
        for kind in get_args(FeedbackType):
            self._feedback.labels(kind)

    def route_metrics(self, record: Record) -> None:
        try:
            counts = counts_of_answer(decode(record.value, MetricsEvent))
        except InvalidEventError as error:
            self._delivery.reject(record, error)
        else:
            self._delivery.submit(record, confirmations=[self._outbox.add(counts)])

    def route_feedback(self, record: Record) -> None:
        try:
            event = decode_feedback(record.value, self._limits)
        except InvalidEventError as error:
            self._delivery.reject(record, error)
        else:
            sent = self._outbox.add([count_of_feedback(event)])
            self._delivery.submit(record, confirmations=[sent], on_done=self._feedback.labels(event.type).inc)

    async def _send(self, counts: list[Count]) -> None:
        batches = batches_by_partition(counts, self._partitions)
        await self._delivery.publish(
            [
                Output(self._counts_topic, None, formats.encode(batch), partition)
                for partition, batch in batches
            ]
        )
