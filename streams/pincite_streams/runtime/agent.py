"""The loop that takes records from a Faust stream, and finds the ones that kill the process."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, cast

from faust.types import StreamT

from pincite_schemas import InvalidEventError
from pincite_streams.kafka.dead_letters import CRASH_LOOP
from pincite_streams.runtime.delivery import Delivery
from pincite_streams.runtime.faust_overrides import Record
from pincite_streams.runtime.ledger import Ledger

# One death in a block makes its records suspects; two more on one of them convict it.
MAX_TRIES = 3
_UNREADABLE = "the name of a Kafka header is not UTF-8, in this record or an earlier one of its batch"

Handler = Callable[[Record], Awaitable[None]]
Settle = Callable[[], Awaitable[None]]


class RecordLoop:
    """Hands each record to a handler, which must submit or reject it before it returns.

    A handler that does so later, through a `Backlog`, comes with `settle`, which waits for all that it holds.
    """

    def __init__(self, delivery: Delivery, ledger: Ledger, commit: Callable[[], Awaitable[bool]]) -> None:
        self._delivery = delivery
        self._ledger = ledger
        self._commit = commit
        self._in_hand = asyncio.Lock()
        self.settle: Settle | None = None

    async def run(self, stream: StreamT[Any], handle: Handler, *, isolate_crashes: bool) -> None:
        queue = cast(Any, stream.channel).queue
        async for event in stream.events():
            record = cast(Record, event.message)
            cursor = record.cursor
            if queue.empty():
                self._ledger.want_more()
            if self.settle and (record.is_unreadable or cursor.is_suspect(record.offset)):
                await self.settle()
            if not cursor.open:
                continue
            async with self._in_hand:
                if record.is_unreadable:
                    self._delivery.reject(record, InvalidEventError("invalid_unicode", _UNREADABLE))
                elif isolate_crashes and cursor.is_suspect(record.offset):
                    await self._handle_suspect(record, handle)
                else:
                    if isolate_crashes and cursor.starts_block(record.offset):
                        await self._note_block(record)
                    await handle(record)
            if self._delivery.full:
                await self._delivery.drain()
            elif queue.empty():
                self._delivery.flush()

    async def drain(self) -> None:
        """Wait for the record in hand, and for the broker to confirm every output."""
        async with self._in_hand:
            if self.settle:
                await self.settle()
            await self._delivery.drain()

    async def _handle_suspect(self, record: Record, handle: Handler) -> None:
        """A try counts only while the handler runs, so a kill at any other time blames no record."""
        await self._delivery.drain()
        tries = record.cursor.tries(record.offset)
        if tries >= MAX_TRIES:
            message = f"a process died on this record {tries} times"
            self._delivery.reject(record, InvalidEventError(CRASH_LOOP, message))
            return
        await self._note_tries(record, tries + 1)
        with self._delivery.held():
            await handle(record)
            await self._note_tries(record, 1)

    async def _note_block(self, record: Record) -> None:
        record.cursor.note_block(record.offset)
        await self._delivery.drain()
        await self._commit()

    async def _note_tries(self, record: Record, tries: int) -> None:
        record.cursor.set_tries(record.offset, tries)
        await self._commit()
