"""Lets many records share one send."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Outbox(Generic[Item]):
    """Collects items until one of them is waited for, then sends them all. Sends never overlap.

    So a lone record goes out at once, and the busier the stream is, the larger the groups become.
    """

    def __init__(self, send: Callable[[list[Item]], Awaitable[None]]) -> None:
        self._send = send
        self._collecting: list[Item] = []
        self._turn = asyncio.Lock()

    def add(self, items: Iterable[Item]) -> Awaitable[None]:
        """Awaiting the result returns once these items have been sent."""
        self._collecting.extend(items)
        return self._send_unless_sent(self._collecting)

    async def _send_unless_sent(self, group: list[Item]) -> None:
        if not group:
            return
        async with self._turn:
            if group:
                if group is self._collecting:
                    self._collecting = []
                await self._send(group)
                group.clear()
