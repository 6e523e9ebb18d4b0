"""Tells a topic from an earlier one of the same name, by the id that Kafka gives it."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from aiokafka.errors import KafkaError, NodeNotReadyError, NoError
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.metadata import MetadataRequest_v4
from aiokafka.protocol.types import (
    Boolean,
    CompactArray,
    CompactString,
    Int16,
    Int32,
    Int64,
    Schema,
    TaggedFields,
)

_TEXT = CompactString("utf-8")
_NUMBERS = CompactArray(Int32)
_ID = (("id_high", Int64), ("id_low", Int64))
_TAGS = ("tags", TaggedFields)
_IN_NOTE = re.compile(r"(?:^| )topic=(\S+)")


class TopicState(NamedTuple):
    """`identity` is None where topics have no ids, as before Kafka 2.8."""

    identity: str | None
    partitions: int


async def read_topic_states(client: Any, names: Iterable[str]) -> dict[str, TopicState]:
    """The topics that exist and that this user may see. Asking creates none."""
    reply = await _ask_any_broker(client, _StateRequest(list(names)))
    states = {}
    for topic in reply["topics"]:
        if topic["error_code"] == NoError.errno and topic["partitions"]:
            topic_id = b"".join(topic.get(half, 0).to_bytes(8, signed=True) for half, _ in _ID)
            identity = f"{reply['cluster_id']}/{topic_id.hex()}" if any(topic_id) else None
            states[topic["topic"]] = TopicState(identity, len(topic["partitions"]))
    return states


async def _ask_any_broker(client: Any, request: Any) -> Any:
    """The same one while it answers, since brokers hear of a change at different times."""
    failure = NodeNotReadyError("no broker is known")
    for node in sorted(broker.nodeId for broker in client.cluster.brokers()):
        try:
            # On a connection of its own, where no fetch is waiting for records.
            return (await client.send(node, request, group="topics")).to_object()
        except KafkaError as error:
            failure = error
    raise failure


def is_remade(before: str | None, now: str | None) -> bool:
    """A topic on another cluster is a mirror, whose offsets somebody has carried over on purpose."""
    if not (before and now) or before == now:
        return False
    return before.rpartition("/")[0] == now.rpartition("/")[0]


def identity_note(identity: str | None) -> str:
    """For a commit. A reader that has not yet noticed a new topic commits the old one's offsets to it."""
    return f"topic={identity}" if identity else ""


def identity_in(note: str) -> str | None:
    found = _IN_NOTE.search(note)
    return found[1] if found else None


class _MetadataReply10(Response):  # type: ignore[misc]
    API_KEY = 3
    API_VERSION = 10
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        ("brokers", CompactArray(("id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT), _TAGS)),
        ("cluster_id", _TEXT),
        ("controller_id", Int32),
        (
            "topics",
            CompactArray(
                ("error_code", Int16),
                ("topic", _TEXT),
                *_ID,
                ("is_internal", Boolean),
                (
                    "partitions",
                    CompactArray(
                        ("error_code", Int16),
                        *((name, Int32) for name in ("partition", "leader", "leader_epoch")),
                        *((name, _NUMBERS) for name in ("replicas", "in_sync", "offline")),
                        _TAGS,
                    ),
                ),
                ("operations", Int32),
                _TAGS,
            ),
        ),
        ("operations", Int32),
        _TAGS,
    )


class _MetadataRequest10(RequestStruct):  # type: ignore[misc]
    """The first version that gives topic ids. aiokafka stops at version 5."""

    API_KEY = 3
    API_VERSION = 10
    FLEXIBLE_VERSION = True
    RESPONSE_TYPE = _MetadataReply10
    SCHEMA = Schema(
        ("topics", CompactArray(*_ID, ("topic", _TEXT), _TAGS)),
        *((name, Boolean) for name in ("create", "with_cluster_operations", "with_topic_operations")),
        _TAGS,
    )


class _StateRequest(Request[MetadataRequest_v4 | _MetadataRequest10]):  # type: ignore[misc]
    API_KEY = 3

    def __init__(self, names: list[str]) -> None:
        self._names = names

    def build(self, version: Any) -> Any:
        if version is MetadataRequest_v4:
            return version(self._names, False)
        return version([(0, 0, name, {}) for name in self._names], False, False, False, {})
