"""Resends dead letters to the topics that they came from, each once."""

import base64
import hashlib
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack
from enum import Enum
from typing import NamedTuple, Self

from pincite_schemas import AnswerEvent, DeadLetter, InvalidEventError, Limits, decode, encode
from pincite_schemas.codec import decode_stored
from pincite_streams.kafka.dead_letters import DIGEST_HEADER, digest_header
from pincite_streams.kafka.reader import Follower, StoredRecord
from pincite_streams.kafka.sender import Output, Sender
from pincite_streams.kafka.topics import topic_names
from pincite_streams.settings import KafkaSettings

# Marks a resent record. A dead letter keeps its record's headers, so a second failure carries the mark.
REPLAYED_HEADER = "pincite-replayed"


class Fate(Enum):
    """What became of a dead letter, in the words that `pincite replay` prints."""

    RESENT = "resent"
    RESENT_BEFORE = "resent before"
    FAILED_AGAIN = "failed again (resend with --again)"
    EMPTY = "empty"
    NOT_RESENDABLE = "not resendable"


class Result(NamedTuple):
    """One dead letter's fate. `detail` is the place of its record, or why it cannot be resent."""

    reason: str
    fate: Fate
    detail: str


def ledger_topic(kafka: KafkaSettings) -> str:
    return f"{kafka.topic_prefix}.replayed"


class Replayer:
    """Keeps a ledger of resent letters in a topic, so that no run repeats an earlier run's work."""

    def __init__(
        self,
        kafka: KafkaSettings,
        limits: Limits,
        *,
        dry_run: bool = False,
        again: bool = False,
        drop_unreadable: bool = False,
    ) -> None:
        self._kafka = kafka
        topics = self._topics = topic_names(kafka)
        self._inputs = (topics.answers, topics.feedback, topics.metrics, topics.reviews)
        self._ledger_topic = ledger_topic(kafka)
        self._dry_run = dry_run
        self._again, self._drop_unreadable, self._limits = again, drop_unreadable, limits
        self._sender = Sender(kafka, limits)
        self._resent: set[bytes | None] = set()
        self._origins: dict[str, Follower] = {}
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with Follower(self._kafka, self._ledger_topic) as ledger:
            self._resent = {record.key async for record in ledger.read_to_end()}
        self._stack.push_async_callback(self._sender.close)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def replay(self, reasons: Collection[str] = ()) -> AsyncIterator[Result]:
        """Go through the letters that are there now, or those with one of `reasons`."""
        letters = await self._stack.enter_async_context(Follower(self._kafka, self._topics.dead_letter))
        letters.require_topic()
        async for record in letters.read_to_end():
            reason = "unreadable"
            try:
                letter = decode(record.value, DeadLetter)
                reason = letter.reason
                if not reasons or reason in reasons:
                    yield Result(reason, await self._resend(letter, record), record.place)
            except InvalidEventError as error:
                if not reasons or reason in reasons:
                    yield Result(reason, Fate.NOT_RESENDABLE, f"{record.place}: {error}")

    async def _resend(self, letter: DeadLetter, record: StoredRecord) -> Fate:
        # By content, because a worker that restarts may write the same letter twice.
        content = (record.value or b"") + (record.headers.get(DIGEST_HEADER) or b"")
        fingerprint = hashlib.sha256(content).hexdigest().encode()
        if fingerprint in self._resent:
            return Fate.RESENT_BEFORE
        if REPLAYED_HEADER in record.headers and not self._again:
            return Fate.FAILED_AGAIN
        topic = letter.origin.topic
        if topic not in self._inputs:
            raise InvalidEventError("origin", f"{topic} is none of the input topics")
        original = await self._original(letter, record)
        if not original.value:
            return Fate.EMPTY
        if self._drop_unreadable and topic == self._topics.answers:
            readable = decode_stored(original.value, AnswerEvent, self._limits)
            original = original._replace(value=encode(readable))
        if not self._dry_run:
            headers = list({**original.headers, REPLAYED_HEADER: b"1"}.items())
            await self._sender.send(Output(topic, original.key, original.value, headers=headers))
            # In this order, a crash repeats a record rather than losing it.
            await self._sender.send(Output(self._ledger_topic, fingerprint, record.place.encode()))
        self._resent.add(fingerprint)
        return Fate.RESENT

    async def _original(self, letter: DeadLetter, record: StoredRecord) -> StoredRecord:
        if letter.payload is not None:
            return record._replace(value=_payload_bytes(letter.payload, letter.payload_encoding))
        topic = letter.origin.topic
        if topic not in self._origins:
            self._origins[topic] = await self._stack.enter_async_context(Follower(self._kafka, topic))
        original = await self._origins[topic].read_at(letter.origin)
        digest = record.headers.get(DIGEST_HEADER)
        if original is None or digest not in (None, digest_header(original.value)[1]):
            raise InvalidEventError("origin", f"it holds no payload, and its record has left {topic}")
        return original


def _payload_bytes(payload: str, encoding: str) -> bytes:
    try:
        return base64.b64decode(payload, validate=True) if encoding == "base64" else payload.encode()
    except ValueError:
        raise InvalidEventError("payload", "not valid base64", "payload") from None
