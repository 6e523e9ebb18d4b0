"""The topics that analytics keeps for itself."""

import logging
import uuid
from contextlib import aclosing
from typing import NamedTuple

from msgspec import UNSET

from pincite_schemas import Limits
from pincite_streams.analytics import formats
from pincite_streams.analytics.formats import START_OVER, Layout, StateError
from pincite_streams.archive.erasures import erasures_topic
from pincite_streams.kafka.identity import is_remade
from pincite_streams.kafka.reader import Follower
from pincite_streams.kafka.sender import Output, Sender
from pincite_streams.kafka.topics import TopicSpec, ensure_topics, topic_names, topic_spec
from pincite_streams.settings import KafkaSettings

log = logging.getLogger(__name__)


class OwnTopics(NamedTuple):
    counts: str
    changelog: str


def own_topics(kafka: KafkaSettings) -> OwnTopics:
    return OwnTopics(*(f"{kafka.topic_prefix}.analytics-{name}" for name in OwnTopics._fields))


def own_specs(kafka: KafkaSettings, limits: Limits) -> list[TopicSpec]:
    counts, changelog = (topic_spec(name, kafka, limits) for name in own_topics(kafka))
    erasures = topic_spec(erasures_topic(kafka), kafka, limits)._replace(compacted=True, optional=True)
    return [counts, changelog._replace(compacted=True), erasures]


async def ensure_own_topics(kafka: KafkaSettings, limits: Limits) -> Layout:
    """Create what is missing. The layout is fixed then, so partitions added later move no document."""
    names = own_topics(kafka)
    counts_spec, changelog_spec, erasures_spec = own_specs(kafka, limits)
    counts, _ = await ensure_topics(kafka, [counts_spec, erasures_spec])
    [changelog] = await ensure_topics(kafka, [changelog_spec._replace(partitions=counts.partitions)])
    if counts.partitions != changelog.partitions:
        fewer, more = sorted((counts, changelog), key=lambda topic: topic.partitions)
        raise StateError(
            f"{names.counts} has {counts.partitions} partitions and {names.changelog} has "
            f"{changelog.partitions}; add partitions to the one with fewer: kafka-topics.sh "
            f"--bootstrap-server {kafka.broker} --alter --topic {fewer.name} --partitions {more.partitions}"
        )
    if changelog.cleanup_policy != "compact":
        raise StateError(_not_compacted(kafka, names.changelog))
    counts_identity, has_counts = await _look_at(kafka, names.counts)
    layout = await _read_layout(kafka, names.changelog)
    if layout is None:
        if has_counts:
            raise StateError(f"{names.changelog} was recreated, and has lost the figures; {START_OVER}")
        layout = Layout(uuid.uuid4().hex, counts.partitions, counts_identity or UNSET)
        row = Output(names.changelog, formats.LAYOUT_KEY, formats.encode(layout), partition=0)
        async with Sender(kafka, limits) as sender:
            await sender.send(row)
        # Of processes that start together, all take the first layout.
        layout = await _read_layout(kafka, names.changelog) or layout
    if is_remade(layout.counts_identity or None, counts_identity):
        raise StateError(
            f"{names.counts} was recreated, so the table's offsets are not its own; {START_OVER}"
        )
    return layout


async def check_stats_topic(kafka: KafkaSettings, limits: Limits, layout: Layout) -> None:
    """A stats topic without compaction is refused, unless it is in use.

    All figures are published again: while no process was following the topic, it may have been made again,
    or a stalled process may have left old figures in it.
    """
    name = topic_names(kafka).document_stats
    [report] = await ensure_topics(kafka, [topic_spec(name, kafka, limits)])
    _, in_use = await _look_at(kafka, name)
    if report.cleanup_policy != "compact":
        if not in_use:
            raise StateError(_not_compacted(kafka, name))
        log.warning("%s", _not_compacted(kafka, name))
    _, has_counts = await _look_at(kafka, own_topics(kafka).counts)
    if has_counts:
        await republish_all(kafka, limits, layout)


async def republish_all(kafka: KafkaSettings, limits: Limits, layout: Layout) -> None:
    """Ask the owner of each partition to publish the figures of all its documents."""
    request = formats.encode(formats.CountBatch(republish_from=""))
    async with Sender(kafka, limits) as sender:
        for partition in range(layout.partitions):
            await sender.send(Output(own_topics(kafka).counts, None, request, partition))


async def _look_at(kafka: KafkaSettings, topic: str) -> tuple[str | None, bool]:
    """The topic's identity, and whether anything was ever written to it."""
    async with Follower(kafka, topic, on_demand=True) as reader:
        return reader.identity, any((await reader.end_offsets()).values())


def _not_compacted(kafka: KafkaSettings, topic: str) -> str:
    return (
        f"{topic} would lose its rows; set its cleanup.policy to compact: kafka-configs.sh --bootstrap-server "
        f"{kafka.broker} --alter --entity-type topics --entity-name {topic} --add-config cleanup.policy=compact"
    )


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
