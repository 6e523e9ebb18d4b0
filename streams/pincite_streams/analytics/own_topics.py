"""The two topics that analytics keeps for itself."""

import uuid
from typing import NamedTuple

from aiokafka import AIOKafkaProducer, ConsumerRecord

from pincite_schemas import Limits
from pincite_streams.analytics import formats
from pincite_streams.analytics.formats import Layout, StateError
from pincite_streams.analytics.tracker import Tracker
from pincite_streams.kafka.connection import broker_errors, connection_options
from pincite_streams.kafka.topics import TopicSpec, ensure_topics, max_record_bytes
from pincite_streams.settings import KafkaSettings


class OwnTopics(NamedTuple):
    counts: str
    changelog: str


def own_topics(kafka: KafkaSettings) -> OwnTopics:
    return OwnTopics(*(f"{kafka.topic_prefix}.analytics-{name}" for name in OwnTopics._fields))


async def ensure_own_topics(kafka: KafkaSettings, limits: Limits) -> Layout:
    """Create what is missing. The layout is fixed then, so partitions added later move no document."""
    names = own_topics(kafka)
    spec = TopicSpec(names.counts, kafka.partitions, kafka.replication_factor, max_record_bytes(limits))
    [counts] = await ensure_topics(kafka, [spec])
    [changelog] = await ensure_topics(
        kafka, [spec._replace(name=names.changelog, partitions=counts.partitions, compacted=True)]
    )
    if counts.partitions != changelog.partitions:
        raise StateError(
            f"{names.counts} has {counts.partitions} partitions and {names.changelog} has "
            f"{changelog.partitions}; add partitions to the one with fewer"
        )
    if any(mismatch.startswith("cleanup.policy") for mismatch in changelog.mismatches):
        raise StateError(f"{names.changelog} would lose its rows; set its cleanup.policy to compact")
    with broker_errors(kafka):
        return await _read_or_write_layout(kafka, names.changelog, counts.partitions)


async def _read_or_write_layout(kafka: KafkaSettings, changelog: str, partitions: int) -> Layout:
    layouts: list[Layout] = []

    def collect(records: list[ConsumerRecord]) -> None:
        layouts.extend(formats.decode_layout(r.value) for r in records if r.key == formats.LAYOUT_KEY)

    async with Tracker(changelog, connection_options(kafka), collect) as tracker:
        ends = await tracker.catch_up(enough=lambda: layouts)
        if not any(ends.values()):
            layout = formats.encode(Layout(uuid.uuid4().hex, partitions))
            async with AIOKafkaProducer(**connection_options(kafka), acks="all") as producer:
                await producer.send_and_wait(changelog, layout, formats.LAYOUT_KEY, partition=0)
            # Of processes that start together, all take the first layout.
            await tracker.catch_up(enough=lambda: layouts)
    if not layouts:
        raise StateError(f"{changelog} has no layout row: a later pincite or another program wrote it")
    return layouts[0]
