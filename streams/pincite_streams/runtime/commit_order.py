"""The order in which an offset moves. The delivery guarantee is these five steps."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Protocol, TypeVar

from pincite_streams.runtime.ledger import Commit, Ledger, Partition


class Handled(Protocol):
    """A record that its handler has done with. `then` must not exist without its other outputs."""

    @property
    def then(self) -> Sequence[object]: ...


Entry = TypeVar("Entry", bound=Handled)


class Courier(Protocol[Entry]):
    """A send returns once the broker has confirmed all of it."""

    async def send(self, outputs_of: list[Entry], sequels_of: list[Entry]) -> None: ...

    def confirm(self, entries: list[Entry]) -> None: ...


def enter(ledger: Ledger, partition: Partition, offsets: Sequence[int], position: int) -> None:
    """1. Fetched records hold back the commit, from before the agent sees the first of them."""
    ledger.cursors[partition].fetched(offsets, position)


async def deliver(courier: Courier[Entry], earlier: list[Entry], fresh: list[Entry]) -> list[Entry]:
    """2. Their outputs are sent, and 3. with the next group's outputs, their sequels. 4. They are confirmed.

    Gives the entries that still have sequels to send, which are the next call's `earlier`.
    """
    await courier.send(outputs_of=fresh, sequels_of=earlier)
    courier.confirm(earlier)
    if any(entry.then for entry in fresh):
        return fresh
    courier.confirm(fresh)
    return []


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
