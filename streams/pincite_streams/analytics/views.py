"""What the API shows. It comes from the output topics, so every process gives the same answers."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any

from aiokafka import ConsumerRecord

from pincite_schemas import DocumentStats, InvalidEventError, decode
from pincite_streams.analytics import flagged
from pincite_streams.analytics.catalog import Catalog
from pincite_streams.analytics.follower import Follower
from pincite_streams.topics import TopicNames


class Views:
    """Each method first reads what its topic held when it was called."""

    def __init__(self, topics: TopicNames, connection: Mapping[str, Any], catalog: Catalog) -> None:
        self._catalog = catalog
        self._flagged = flagged.FlaggedAnswers()
        self._stats = Follower(topics.document_stats, connection, self._take_stats)
        self._citations = Follower(topics.citations, connection, self._take_citations, flagged.HORIZON)

    @classmethod
    @asynccontextmanager
    async def open(
        cls, topics: TopicNames, connection: Mapping[str, Any], catalog_path: Path
    ) -> AsyncIterator["Views"]:
        with closing(Catalog(catalog_path)) as catalog:
            views = cls(topics, connection, catalog)
            async with views._stats, views._citations:
                yield views

    async def catalog(self) -> Catalog:
        await self._stats.catch_up()
        return self._catalog

    async def flagged_answers(self) -> list[flagged.Record]:
        return self._flagged.newest_first(await self._citations.catch_up())

    def _take_stats(self, records: list[ConsumerRecord]) -> None:
        self._catalog.update(_readable_stats(records))

    def _take_citations(self, records: list[ConsumerRecord]) -> None:
        for record in records:
            self._flagged.offer(
                flagged.Record(record.timestamp, record.partition, record.offset, record.value or b"")
            )


def _readable_stats(records: list[ConsumerRecord]) -> Iterator[DocumentStats]:
    for record in records:
        with suppress(InvalidEventError):
            yield decode(record.value, DocumentStats)
