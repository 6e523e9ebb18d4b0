"""Lets many records share their outputs."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Generic, TypeVar

from pincite_streams.kafka.sender import Output
from pincite_streams.runtime.sending import Receipt

Item = TypeVar("Item")


class Outbox(Generic[Item]):
    """Collects items, which `pack` turns into outputs. The busier the stream, the more share a send.

    `Delivery.outbox` makes one, and flushes it before it confirms any record.
    """

    def __init__(
        self,
        pack: Callable[[list[Item]], Sequence[Output]],
        send: Callable[[Sequence[Output]], Awaitable[list[Receipt]]],
        on_sent: Callable[[list[Receipt]], None] | None = None,
    ) -> None:
        self._pack, self._send, self._on_sent = pack, send, on_sent
        self._items: list[Item] = []
        self._turn = asyncio.Lock()

    def add(self, items: Iterable[Item]) -> None:
        self._items.extend(items)

    async def flush(self) -> None:
        """Return once the broker has every item that was added before. Sends never overlap."""
        async with self._turn:
            items, self._items = self._items, []
            if items:
                receipts = await self._send(self._pack(items))
                if self._on_sent:
                    self._on_sent(receipts)
