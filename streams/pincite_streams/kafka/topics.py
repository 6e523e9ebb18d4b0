"""The topics: their names, how they should be configured, and whether they are."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from aiokafka.admin import NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import (
    KafkaError,
    NoError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    for_code,
)
from aiokafka.protocol.offset import OffsetRequest, OffsetResetStrategy

from pincite_schemas import Limits
from pincite_streams.errors import BrokerError, BrokerRefusedError
from pincite_streams.kafka.connection import admin_client
from pincite_streams.settings import KafkaSettings

# Room for the key, headers and framing, and for an event a little past the limit to be dead-lettered.
_RECORD_OVERHEAD = 1024 * 1024
_VISIBLE_SECONDS = 30
_LEADER_SECONDS = 10
_SAFE_REPLICAS = 3


class TopicNames(NamedTuple):
    """The full name of each topic."""

    answers: str
    feedback: str
    citations: str
    metrics: str
    document_stats: str
    dead_letter: str


class TopicSpec(NamedTuple):
    """How a topic should be. Without a replication factor it gets one replica a broker, up to three."""

    name: str
    partitions: int
    replication_factor: int | None
    max_record_bytes: int
    compacted: bool = False


class TopicReport(NamedTuple):
    """How a topic is, and each way in which that differs from its spec."""

    name: str
    created: bool
    partitions: int
    replication_factor: int
    mismatches: list[str]


def topic_names(kafka: KafkaSettings) -> TopicNames:
    return TopicNames(*(f"{kafka.topic_prefix}.{field.replace('_', '-')}" for field in TopicNames._fields))


def max_record_bytes(limits: Limits) -> int:
    """The size of the largest record that topics and clients must carry."""
    return limits.max_event_bytes + _RECORD_OVERHEAD


def topic_spec(name: str, kafka: KafkaSettings, limits: Limits) -> TopicSpec:
    compacted = name == topic_names(kafka).document_stats
    return TopicSpec(name, kafka.partitions, kafka.replication_factor, max_record_bytes(limits), compacted)


def topic_specs(kafka: KafkaSettings, limits: Limits) -> list[TopicSpec]:
    return [topic_spec(name, kafka, limits) for name in topic_names(kafka)]


async def create_missing_topics(kafka: KafkaSettings, specs: Sequence[TopicSpec]) -> None:
    async with admin_client(kafka) as admin:
        await _create_missing(admin, specs)


async def ensure_topics(kafka: KafkaSettings, specs: Sequence[TopicSpec]) -> list[TopicReport]:
    """Create the topics that are missing, and report on all. An existing topic is never changed."""
    async with admin_client(kafka) as admin:
        created = await _create_missing(admin, specs)
        names = [spec.name for spec in specs]
        layouts = await _layouts(admin, names)
        configs = await _configs(admin, names)
    return [_report(spec, spec.name in created, layouts[spec.name], configs[spec.name]) for spec in specs]


async def delete_topics(kafka: KafkaSettings) -> None:
    """Delete every topic with the prefix."""
    async with admin_client(kafka) as admin:
        names = await admin.list_topics()
        await admin.delete_topics([name for name in names if name.startswith(f"{kafka.topic_prefix}.")])


async def _create_missing(admin: Any, specs: Sequence[TopicSpec]) -> set[str]:
    existing = set(await admin.list_topics())
    missing = [spec for spec in specs if spec.name not in existing]
    if not missing:
        return set()
    replicas = min(_SAFE_REPLICAS, len((await admin.describe_cluster())["brokers"]))
    response = await admin.create_topics([_new_topic(s, s.replication_factor or replicas) for s in missing])
    created = set()
    for name, code, message in response.topic_errors:
        if code == NoError.errno:
            created.add(name)
        elif code == TopicAuthorizationFailedError.errno:
            raise BrokerRefusedError(
                f"the topic {name} is missing or hidden, and this user is not authorized to create it; "
                "check the cluster's ACLs"
            )
        elif code != TopicAlreadyExistsError.errno:
            raise BrokerError(f"cannot create the topic {name}: {message or for_code(code).message}")
    names = [spec.name for spec in missing]
    layouts = await _layouts(admin, names)
    # Only a courtesy, since senders retry: a leader that is down or slow is no reason to fail here.
    with suppress(TimeoutError, KafkaError):
        async with asyncio.timeout(_LEADER_SECONDS):
            for name in names:
                await _await_leaders(admin, name, layouts[name])
    return created


async def _await_leaders(admin: Any, topic: str, partitions: list[dict[str, Any]]) -> None:
    """A broker lists a new partition before it has opened its log, and refuses records until then."""
    for partition in partitions:
        request = OffsetRequest(-1, 0, [(topic, [(partition["partition"], OffsetResetStrategy.LATEST)])])
        while True:
            [(_, [(_, code, *_)])] = (await admin._send_request(request, partition["leader"])).topics
            if not for_code(code).retriable:
                break
            await asyncio.sleep(0.05)


def _new_topic(spec: TopicSpec, replicas: int) -> Any:
    configs = {
        "cleanup.policy": "compact" if spec.compacted else "delete",
        "max.message.bytes": str(spec.max_record_bytes),
    }
    if spec.compacted:
        # Only closed segments are compacted, and readers of these topics start from the beginning.
        configs |= {"segment.bytes": str(2 * spec.max_record_bytes), "segment.ms": str(60 * 60 * 1000)}
    if replicas >= _SAFE_REPLICAS:
        # A write confirmed by one replica alone would be lost with that replica.
        configs["min.insync.replicas"] = "2"
    return NewTopic(spec.name, spec.partitions, replicas, topic_configs=configs)


async def _layouts(admin: Any, names: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Each topic's partitions. A new topic takes a moment to appear in the brokers' metadata."""
    deadline = asyncio.get_running_loop().time() + _VISIBLE_SECONDS
    while True:
        # Asking for a topic by name could make the broker create it with its own defaults.
        layouts = {topic["topic"]: topic["partitions"] for topic in await admin.describe_topics()}
        missing = [name for name in names if not layouts.get(name)]
        if not missing:
            return layouts
        if asyncio.get_running_loop().time() > deadline:
            raise BrokerError(f"the topic {missing[0]} is not visible; check that this user may describe it")
        await asyncio.sleep(0.1)


async def _configs(admin: Any, names: list[str]) -> dict[str, dict[str, str]]:
    """Each topic's configuration, which is empty where this user may not read it."""
    [response] = await admin.describe_configs(
        [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
    )
    return {
        resource["resource_name"]: {e["config_names"]: e["config_value"] for e in resource["config_entries"]}
        for resource in response.to_object()["resources"]
    }


def _report(
    spec: TopicSpec, created: bool, partitions: list[dict[str, Any]], config: dict[str, str]
) -> TopicReport:
    replicas = min(len(partition["replicas"]) for partition in partitions)
    size = int(config.get("max.message.bytes", spec.max_record_bytes))
    wanted_policy = "compact" if spec.compacted else "delete"
    policy = config.get("cleanup.policy", wanted_policy)
    mismatches = []
    if len(partitions) != spec.partitions:
        mismatches.append(f"partitions is {len(partitions)}, expected {spec.partitions}")
    if spec.replication_factor not in (None, replicas):
        mismatches.append(f"replication factor is {replicas}, expected {spec.replication_factor}")
    if size < spec.max_record_bytes:
        mismatches.append(f"max.message.bytes is {size}, expected at least {spec.max_record_bytes}")
    if policy != wanted_policy:
        mismatches.append(f"cleanup.policy is {policy}, expected {wanted_policy}")
    return TopicReport(spec.name, created, len(partitions), replicas, mismatches)
