"""The order in which an offset moves. The delivery guarantee is these five steps."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Protocol

from pincite_streams.runtime.ledger import Commit, Ledger, Partition


class Group(Protocol):
    """Handled records, in the order of their offsets. A send returns once the broker has confirmed it."""

    async def send_outputs(self) -> None: ...

    async def send_sequels(self) -> None: ...

    def confirm(self) -> None: ...


def enter(ledger: Ledger, partition: Partition, offsets: Sequence[int], position: int) -> None:
    """1. Fetched records hold back the commit, from before the agent sees the first of them."""
    ledger.cursors[partition].fetched(offsets, position)


async def deliver(group: Group) -> None:
    """2. Their outputs are sent, and 3. what must not exist without those. 4. They are confirmed."""
    await group.send_outputs()
    await group.send_sequels()
    group.confirm()


async def commit(
    ledger: Ledger, write: Callable[[Mapping[Partition, Commit]], Awaitable[bool]]
) -> dict[Partition, Commit]:
    """5. Each partition's first unconfirmed offset is committed. Gives the commits that were written."""
    cursors = ledger.cursors
    due = {at: cursor.safe_commit for at, cursor in cursors.items() if cursor.safe_commit != cursor.committed}
    if not due or not await write(due):
        return {}
    for at, written in due.items():
        cursors[at].committed = written
    return due


async def hand_over(
    ledger: Ledger, drain: Callable[[], Awaitable[None]], commit_now: Callable[[], Awaitable[object]]
) -> None:
    """Before partitions are given up: start no record, finish those in hand, commit, and forget."""
    ledger.close()
    await drain()
    await commit_now()
    ledger.clear()
