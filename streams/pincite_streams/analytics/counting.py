"""The second stage: applies batches of counts to the table, and publishes the figures that changed."""

import asyncio
import secrets
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Final

import msgspec
from prometheus_client import CollectorRegistry, Counter

from pincite_schemas import InvalidEventError, encode
from pincite_streams.analytics import formats
from pincite_streams.analytics.figures import stats_of
from pincite_streams.analytics.formats import START_OVER, StateError
from pincite_streams.analytics.table import DocumentTable
from pincite_streams.analytics.tally import Applied, Change
from pincite_streams.runtime.delivery import Delivery, Output, Record
from pincite_streams.runtime.ledger import Cursor
from pincite_streams.runtime.outbox import Outbox
from pincite_streams.runtime.sending import Receipt

# After an outage, the repeats that it caused are still to be read, however long it lasted.
_EXPIRY_PAUSE_SECONDS: Final = 300.0
_CHECK_SECONDS: Final = 1.0
_EXPIRY_ROWS: Final = 200
_PAGE_DOCUMENTS: Final = 500


class Counting:
    def __init__(
        self, delivery: Delivery, table: DocumentTable, stats_topic: str, registry: CollectorRegistry
    ) -> None:
        self._delivery = delivery
        self._table = table
        self._changelog = table.changelog
        self._stats_topic = stats_topic
        self._outbox = delivery.outbox(self._pack, self._note_sent)
        self._deletions: Outbox[Output] = delivery.outbox(list, self._note_written)
        # Rows to delete when those that are waiting, or those being sent, are safe.
        self._after_waiting: list[Output] = []
        self._after_sending: list[Output] = []
        self._writers: dict[int, tuple[Cursor, str]] = {}
        counts = Counter(
            "pincite_document_counts",
            "Additions to a document's counters, by whether they were new or a repeat.",
            ["outcome"],
            registry=registry,
        )
        self._new, self._repeats = counts.labels("new"), counts.labels("repeat")

    def count(self, record: Record) -> None:
        try:
            batch = formats.decode_batch(record.value or b"")
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise InvalidEventError("invalid_json", "this is not a batch of counts") from None
        if record.partition not in self._table.owned:
            raise StateError(f"{record.topic} and {self._changelog} must have equally many partitions")
        rest = self._take_page(record, batch)
        applied = self._table.tally(record.partition).apply(
            batch, record.offset, time.time(), self._writer(record)
        )
        self._check_offsets(record, applied)
        self._new.inc(len(batch.counts) - applied.repeats)
        self._repeats.inc(applied.repeats)
        outputs = self._changelog_records(record.partition, applied.changes) + [
            Output(self._stats_topic, document_id.encode(), encode(stats_of(document_id, row)))
            for document_id, row in applied.documents.items()
        ]
        self._outbox.add(outputs)
        deletions: list[Change] = [(key, None) for key in applied.superseded]
        self._after_waiting += self._changelog_records(record.partition, deletions)
        self._delivery.submit(record, rest)

    def _writer(self, record: Record) -> str:
        """A new name for each assignment, since its successor may yet delete the rows of the last."""
        known = self._writers.get(record.partition)
        if known is None or known[0] is not record.cursor:
            known = self._writers[record.partition] = record.cursor, secrets.token_hex(6)
        return known[1]

    def _take_page(self, record: Record, batch: formats.CountBatch) -> list[Output]:
        """A whole partition is republished a page at a time, and each page asks for the next."""
        if batch.republish_from is msgspec.UNSET:
            return []
        ids = self._table.tally(record.partition).document_ids(batch.republish_from, _PAGE_DOCUMENTS + 1)
        batch.republish = batch.republish + ids[:_PAGE_DOCUMENTS]
        requests = [formats.CountBatch(republish_from=first) for first in ids[_PAGE_DOCUMENTS:]]
        return [Output(record.topic, None, formats.encode(request), record.partition) for request in requests]

    async def keep_expiring(self, window_seconds: float, why_unready: Callable[[], str | None]) -> None:
        """Delete the fingerprints that have left the dedupe window, whether or not records come in."""
        interrupted_at = time.monotonic()
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            if why_unready():
                interrupted_at = time.monotonic()
            elif time.monotonic() - interrupted_at >= min(window_seconds, _EXPIRY_PAUSE_SECONDS):
                for partition in self._table.owned:
                    await self._expire(partition, time.time() - window_seconds)

    async def _expire(self, partition: int, before: float) -> None:
        table = self._table
        while partition in table.owned and (rows := table.tally(partition).expired(before, _EXPIRY_ROWS)):
            # The changelog first: a row that is gone only here would stay there for ever.
            self._outbox.add(self._changelog_records(partition, rows))
            await self._outbox.flush()
            if partition in table.owned:
                table.tally(partition).restore(rows)

    def _check_offsets(self, record: Record, applied: Applied) -> None:
        last = max(record.offset, (record.cursor.end or 0) - 1)
        if any(row.offset > last for row in applied.documents.values()):
            raise StateError(
                f"the table has counted past the end of {record.topic}, so that topic was recreated; {START_OVER}"
            )

    def _changelog_records(self, partition: int, changes: list[Change]) -> list[Output]:
        return [Output(self._changelog, key, value, partition) for key, value in changes]

    def _pack(self, outputs: list[Output]) -> list[Output]:
        self._after_sending, self._after_waiting = self._after_waiting, []
        return list({(output.topic, output.partition, output.key): output for output in outputs}.values())

    def _note_sent(self, receipts: list[Receipt]) -> None:
        self._note_written(receipts)
        self._deletions.add(self._after_sending)

    def _note_written(self, receipts: list[Receipt]) -> None:
        offsets = defaultdict(list)
        for written in receipts:
            if written.topic == self._changelog:
                offsets[written.partition].append(written.offset)
        for partition in offsets:
            self._table.note_written(partition, offsets[partition])
