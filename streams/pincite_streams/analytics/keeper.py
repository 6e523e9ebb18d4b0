"""Keeps the archive current, and tells whether it may be used."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from typing import Final, TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge
from sqlalchemy import Connection

from pincite_schemas import InvalidEventError, Limits
from pincite_streams.analytics import app_figures
from pincite_streams.archive import topics, writing
from pincite_streams.archive.database import ArchiveUnavailableError, Database
from pincite_streams.archive.intake import Intake
from pincite_streams.errors import BrokerError
from pincite_streams.kafka.connection import admin_client
from pincite_streams.kafka.reader import StoredRecord
from pincite_streams.settings import KafkaSettings
from pincite_streams.settings.analytics import AnalyticsSettings

_ROUND_SECONDS: Final = 0.5
_CATCH_UP_SECONDS: Final = 1.0
_RETRY_SECONDS: Final = 2.0
_EXPIRY_SECONDS: Final = 5.0
_CLIENT_PREFIX: Final = "pincite-archive-"
_OTHER_ARCHIVE: Final = (
    "another analytics process of these topics has a different and older archive, so this one would give "
    "other answers; start all with the same --database, or on one machine with the same --data-dir"
)

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Keeper:
    """`open` may run on any loop, and the rest runs on the API's. `problem` is why the database fails."""

    def __init__(
        self,
        database: Database,
        settings: AnalyticsSettings,
        kafka: KafkaSettings,
        limits: Limits,
        registry: CollectorRegistry,
    ) -> None:
        self.database = database
        self.problem: str | None = None
        self._settings, self._kafka = settings, kafka
        self._takers = topics.takers(kafka, limits, self._skip) | app_figures.takers(kafka, limits)
        self._client_id = ""
        self._is_outranked = False
        self._compared, self._wanted = asyncio.Event(), asyncio.Event()
        self._next_round = asyncio.Event()
        self._expiry_due = 0.0
        # Its own, so that a database that hangs takes no other work's threads.
        self._threads = ThreadPoolExecutor(4, "archive")
        self._lag = Gauge(
            "pincite_archive_lag", "Records that are not yet in the archive.", registry=registry
        )
        available = Gauge("pincite_archive_available", "1 if the archive can be used.", registry=registry)
        available.set_function(lambda: not (self.problem or self._is_outranked))
        self._unreadable = Counter(
            "pincite_archive_unreadable", "Records that are no events.", ["topic"], registry=registry
        )
        for topic in topics.kinds_by_topic(kafka):
            self._unreadable.labels(topic)

    async def open(self) -> str:
        """Wait for the database. Gives the client id by which the group's members can tell it."""
        while not self._client_id:
            try:
                self._client_id = _CLIENT_PREFIX + await asyncio.to_thread(self.database.identity)
            except ArchiveUnavailableError as error:
                await self._wait_out(error)
        days = self._settings.keep_days
        log.info(
            "the archive is %s, and answers are deleted from it after %g days", self.database.place, days
        )
        return self._client_id

    async def read(self, work: Callable[[Connection], Result], *, any_archive: bool = False) -> Result:
        await self._compared.wait()
        if self._is_outranked and not any_archive:
            raise ArchiveUnavailableError(_OTHER_ARCHIVE)
        return await self._in_thread(self.database.reading, work)

    async def find(self, look: Callable[[Connection], Result]) -> Result:
        """Like `read`, but what is not there may be on its way, so it is looked for again."""
        if found := await self.read(look):
            return found
        await self.catch_up()
        return await self.read(look)

    async def write(self, work: Callable[[Connection], Result]) -> Result:
        return await self._in_thread(self.database.writing, work)

    async def catch_up(self, seconds: float = _CATCH_UP_SECONDS) -> None:
        """Wait until the archive has what the topics hold now, but no longer than this."""
        self._wanted.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._next_round.wait(), seconds)

    async def keep_taking_in(self) -> None:
        intake = Intake(self._kafka, self.database, self._takers, self._note)
        self._lag.set_function(lambda: intake.lag)
        await intake.start()
        while True:
            this_round, self._next_round = self._next_round, asyncio.Event()
            self._wanted.clear()
            started = time.monotonic()
            try:
                await intake.catch_up()
                # Only now, because an answer's review may still have been on its way.
                await self._expire(time.monotonic() - started)
                self._note(None)
                this_round.set()
            except ArchiveUnavailableError as error:
                this_round.set()
                await self._wait_out(error)
            except (BrokerError, TimeoutError) as error:
                log.warning("the archive cannot read Kafka just now: %s", str(error) or "it does not answer")
                await asyncio.sleep(_RETRY_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), _ROUND_SECONDS)

    async def keep_comparing(self, group: str) -> None:
        """Of several archives in one group, only the oldest is used."""
        while True:
            with suppress(BrokerError, TimeoutError):
                async with admin_client(self._kafka) as admin:
                    while True:
                        [reply] = await asyncio.wait_for(admin.describe_consumer_groups([group]), 5)
                        [found] = reply.to_object()["groups"]
                        clients = {member["client_id"] for member in found["members"]}
                        is_lasting = self._compare(clients) and found["state"] == "Stable"
                        # A file that was once beside another must not stand in for it while that one restarts.
                        if is_lasting and self._client_id in clients and self.database.is_file:
                            return
                        await asyncio.sleep(_RETRY_SECONDS)
            self._compared.set()
            await asyncio.sleep(_RETRY_SECONDS)

    def _compare(self, clients: set[str]) -> bool:
        is_outranked = any(_CLIENT_PREFIX < client < self._client_id for client in clients)
        if is_outranked and not self._is_outranked:
            log.error("%s", _OTHER_ARCHIVE)
        self._is_outranked = is_outranked
        self._compared.set()
        return is_outranked

    async def _expire(self, round_seconds: float) -> None:
        settings, now = self._settings, time.time()

        def expire(db: Connection) -> int:
            app_figures.forget_events(db, int(max(0, now - settings.dedupe_window) * 1000))
            before_ms = int((now - settings.keep_days * 86_400) * 1000)
            return writing.expire(db, before_ms, reviewed_too=settings.expire_reviewed)

        if time.monotonic() >= self._expiry_due or self.problem:
            # With the topics read between turns, as a shorter keep_days may leave very many to delete.
            until = time.monotonic() + max(_EXPIRY_SECONDS, round_seconds)
            while (expired := await self.write(expire)) and time.monotonic() < until:
                pass
            self._expiry_due = 0 if expired else time.monotonic() + _EXPIRY_SECONDS

    async def _in_thread(
        self, connect: Callable[[], AbstractContextManager[Connection]], work: Callable[[Connection], Result]
    ) -> Result:
        def run() -> Result:
            with connect() as db:
                return work(db)

        return await asyncio.get_running_loop().run_in_executor(self._threads, run)

    async def _wait_out(self, error: ArchiveUnavailableError) -> None:
        self._note(str(error))
        await asyncio.sleep(_RETRY_SECONDS)

    def _note(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            log.error("%s; waiting for it, and nothing is lost while the topics keep their records", problem)
        elif self.problem and not problem:
            log.info("the archive's database works again")
        self.problem = problem

    def _skip(self, record: StoredRecord, error: InvalidEventError) -> None:
        log.warning("the archive passes over %s: %s", record.place, error.reason)
        self._unreadable.labels(record.origin.topic).inc()
