"""The client for RAG applications: answers and feedback in, citations out."""

import logging
from collections.abc import AsyncGenerator, Mapping
from typing import Any, Self

from pincite_schemas import (
    AnswerEvent,
    CitationEvent,
    FeedbackEvent,
    InvalidEventError,
    Limits,
    Origin,
    decode,
    decode_answer,
    decode_feedback,
    encode,
)
from pincite_schemas.limits import past_limit
from pincite_schemas.parsing import serialise
from pincite_streams.kafka.connection import check_connection
from pincite_streams.kafka.reader import Follower
from pincite_streams.kafka.sender import DELIVERY_SECONDS, Output, Sender
from pincite_streams.kafka.topics import topic_names
from pincite_streams.settings import KafkaSettings, Settings

log = logging.getLogger(__name__)


class Client:
    """Use it with `async with`, or between `start` and `stop`. One client serves many tasks.

    `kafka` is the settings, or only a broker's HOST:PORT. What is not given comes from the `PINCITE_*`
    variables and the file that `PINCITE_CONFIG` names. `timeout` bounds each send, in seconds.
    """

    def __init__(
        self,
        kafka: KafkaSettings | str | None = None,
        *,
        limits: Limits | None = None,
        timeout: float = DELIVERY_SECONDS,
    ) -> None:
        if not isinstance(kafka, KafkaSettings):
            kafka = Settings(assignments=[f"broker={kafka}"] if kafka else []).section(KafkaSettings)
        self._kafka = kafka
        self._limits = limits or Settings().section(Limits)
        self._topics = topic_names(kafka)
        self._sender = Sender(kafka, self._limits, timeout)
        self._followers: set[Follower] = set()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    async def start(self) -> None:
        """Raise a `BrokerError` that names the cause unless the cluster lets us in."""
        await check_connection(self._kafka)

    async def stop(self) -> None:
        """Commit the groups' progress, and close every connection."""
        while self._followers:
            await self._followers.pop().close()
        await self._sender.close()

    async def send_answer(self, answer: AnswerEvent | Mapping[str, Any]) -> Origin:
        """Return once the broker has confirmed the answer. A bad one raises `InvalidEventError`."""
        # What the worker would refuse is better refused here, where the caller can still act.
        event = decode_answer(serialise(answer, self._limits), self._limits)
        return await self._send(self._topics.answers, event.answer_id, event)

    async def send_feedback(self, feedback: FeedbackEvent | Mapping[str, Any]) -> Origin:
        """Return once the broker has confirmed the click or vote. A bad one raises `InvalidEventError`."""
        event = decode_feedback(serialise(feedback, self._limits), self._limits)
        return await self._send(self._topics.feedback, event.document_id, event)

    async def citations(
        self, *, group: str | None = None, from_beginning: bool = True
    ) -> AsyncGenerator[CitationEvent, None]:
        """Citation events, until the client stops.

        With a `group`, an event is committed only after the loop's body has finished with it, and the next
        reader resumes there. `from_beginning` applies where there is no such commit.
        """
        follower = Follower(self._kafka, self._topics.citations, from_beginning=from_beginning, group=group)
        async with follower:
            self._followers.add(follower)
            try:
                async for record in follower.follow():
                    try:
                        event = decode(record.value, CitationEvent)
                    except InvalidEventError as error:
                        log.warning("skipped %s, which is no citation event: %s", record.place, error)
                    else:
                        yield event
            finally:
                self._followers.discard(follower)

    async def _send(self, topic: str, key: str, event: AnswerEvent | FeedbackEvent) -> Origin:
        value = encode(event)
        # Written out in full, an event can pass the size limit that its shorter form kept.
        if len(value) > self._limits.max_event_bytes:
            raise past_limit(self._limits, "max_event_bytes", len(value))
        return await self._sender.send(Output(topic, key.encode(), value))
