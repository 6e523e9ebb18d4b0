"""Sends outputs until the broker has confirmed them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from aiokafka.errors import KafkaError, KafkaTimeoutError, MessageSizeTooLargeError, RecordListTooLargeError

from pincite_streams.errors import BrokerError
from pincite_streams.kafka.sender import Output, size_hint

_RETRY_SECONDS = 0.5

log = logging.getLogger(__name__)


# aiokafka's RecordMetadata.
Receipt = Any
Enqueue = Callable[[Output], Awaitable["asyncio.Future[Receipt]"]]


class RetryingSender:
    """Tries again for as long as a failure may pass, and raises `BrokerError` when it cannot."""

    def __init__(self, enqueue: Enqueue, on_retry: Callable[[], None]) -> None:
        self._enqueue = enqueue
        self._on_retry = on_retry

    async def send(self, outputs: Sequence[Output]) -> list[Receipt | None]:
        """A receipt for each output, or None where it is too large for its topic."""
        receipts = await self._send_together(outputs)
        if None in receipts:
            # The first goes alone, and waits out whatever may pass. The rest go in halves, because the
            # broker refuses a whole batch that is too large, be it for one record or for their number.
            first, *rest = _to_resend(outputs, receipts)
            receipts[first] = await self._send_alone(outputs[first])
            middle = len(rest) // 2
            for half in (rest[:middle], rest[middle:]):
                for position, receipt in zip(
                    half, await self.send([outputs[at] for at in half]), strict=True
                ):
                    receipts[position] = receipt
        return receipts

    async def send_all(self, outputs: Sequence[Output]) -> list[Receipt]:
        """For outputs that no dead letter can stand in for."""
        receipts = await self.send(outputs)
        if None in receipts:
            raise BrokerError(too_large(outputs[receipts.index(None)]))
        return receipts

    async def _send_together(self, outputs: Sequence[Output]) -> list[Receipt | None]:
        """One try, with None for each failure."""
        futures = []
        with suppress(KafkaError):
            for output in outputs:
                futures.append(await self._enqueue(output))
        receipts: list[Receipt | None] = [None] * len(outputs)
        for position, future in enumerate(futures):
            try:
                receipts[position] = await future
            except KafkaError:
                continue
        return receipts

    async def _send_alone(self, output: Output) -> Receipt | None:
        while True:
            try:
                return await (await self._enqueue(output))
            except (MessageSizeTooLargeError, RecordListTooLargeError):
                return None
            except KafkaError as error:
                if not (error.retriable or isinstance(error, KafkaTimeoutError)):
                    raise BrokerError(f"the broker refused a send to {output.topic}: {error}") from error
                log.warning(
                    "a send to %s failed and will be tried again: %s%s",
                    output.topic,
                    error,
                    size_hint(output),
                )
                self._on_retry()
                await asyncio.sleep(_RETRY_SECONDS)


def _to_resend(outputs: Sequence[Output], receipts: list[Receipt | None]) -> Iterator[int]:
    """The positions of the failures, and of later values of their keys, so that the last stays last."""
    failed_keys = set()
    for position, output in enumerate(outputs):
        if receipts[position] is None or (output.key and (output.topic, output.key) in failed_keys):
            failed_keys.add((output.topic, output.key))
            yield position


def too_large(output: Output) -> str:
    return f"an output of {len(output.value or b'')} bytes is larger than {output.topic} allows"
