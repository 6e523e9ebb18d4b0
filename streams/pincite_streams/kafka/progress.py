"""How far a `Follower`'s group has got."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from aiokafka.errors import CommitFailedError, IllegalStateError, KafkaError
from aiokafka.structs import OffsetAndMetadata

from pincite_streams.kafka.aiokafka_overrides import WatchfulConsumer
from pincite_streams.kafka.identity import identity_in, identity_note, is_remade

_COMMIT_SECONDS = 1.0


class GroupProgress:
    """Commits what was handled, each second, and starts each assignment at the commits.

    A partition without one starts at its offset in `starts`, or else at its first record.
    """

    def __init__(self, consumer: WatchfulConsumer) -> None:
        self._consumer = consumer
        self._identity: str | None = None
        self._starts: Mapping[Any, int] = {}
        self._handled: dict[Any, int] = {}
        self._assignment: object = None
        self._turn = asyncio.Lock()
        self._due = 0.0
        self._committer = asyncio.create_task(self._keep_committing())

    def begin(self, identity: str | None, starts: Mapping[Any, int]) -> None:
        """Forget any earlier topic of this name."""
        self._identity, self._starts, self._handled, self._assignment = identity, starts, {}, None

    @property
    def is_placed(self) -> bool:
        """Whether the consumer's positions are those that `place` gave it."""
        return self._assignment is not None and self._assignment is self._consumer.current_assignment

    async def place(self) -> None:
        consumer = self._consumer
        if (assignment := consumer.current_assignment) is None:
            return
        await self.commit()
        commits = await consumer.read_commits(assignment.tps)
        if assignment is not consumer.current_assignment:
            return
        for at in assignment.tps:
            if at in commits and not is_remade(identity_in(commits[at][1]), self._identity):
                consumer.seek(at, commits[at][0])
            elif at in self._starts:
                consumer.seek(at, self._starts[at])
                self._handled[at] = self._starts[at]
            else:
                consumer.rewind(at)
        self._assignment = assignment

    async def handled(self, at: Any, offset: int) -> None:
        self._handled[at] = offset + 1
        # A caller that never awaits gives the committing task no turn.
        if asyncio.get_running_loop().time() >= self._due:
            await self.commit()

    async def commit(self) -> None:
        async with self._turn:
            self._due = asyncio.get_running_loop().time() + _COMMIT_SECONDS
            note, owned = identity_note(self._identity), self._consumer.assignment()
            due = {at: offset for at, offset in self._handled.items() if at in owned}
            # After a rebalance the new owner repeats these records, which at-least-once allows.
            with suppress(CommitFailedError, IllegalStateError):
                if due:
                    await self._consumer.commit({at: OffsetAndMetadata(due[at], note) for at in due})
                    self._handled = dict(self._handled.items() - due.items())

    async def close(self) -> None:
        self._committer.cancel()
        await self.commit()

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(_COMMIT_SECONDS)
            # The reader's own next commit raises whatever lasts.
            with suppress(KafkaError):
                await self.commit()
