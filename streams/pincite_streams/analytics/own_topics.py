"""The two topics that analytics keeps for itself."""

import uuid
from contextlib import aclosing
from typing import NamedTuple

from pincite_schemas import Limits
from pincite_streams.analytics import formats
from pincite_streams.analytics.formats import Layout, StateError
from pincite_streams.kafka.reader import Follower
from pincite_streams.kafka.sender import Output, Sender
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
    if layout := await _read_layout(kafka, names.changelog):
        return layout
    layout = Layout(uuid.uuid4().hex, counts.partitions)
    async with Sender(kafka, limits) as sender:
        await sender.send(Output(names.changelog, formats.LAYOUT_KEY, formats.encode(layout), partition=0))
    # Of processes that start together, all take the first layout.
    return await _read_layout(kafka, names.changelog) or layout


async def _read_layout(kafka: KafkaSettings, changelog: str) -> Layout | None:
    """None if the changelog is empty."""
    empty = True
    async with Follower(kafka, changelog, on_demand=True) as reader, aclosing(reader.read_to_end()) as rows:
        async for row in rows:
            if row.key == formats.LAYOUT_KEY:
                return formats.decode_layout(row.value or b"")
            empty = False
    if not empty:
        raise StateError(f"{changelog} has no layout row: a later pincite or another program wrote it")
    return None
