"""The Faust table. Faust assigns its partitions and reads its changelog; `Tally` keeps its rows."""

import logging
from collections.abc import Callable, Iterable
from typing import Any, Final

import faust
from faust.stores import rocksdb
from faust.types import TP, EventT

from pincite_streams.analytics.tally import Tally

# For each partition. Faust's defaults add up to more than 2 GiB.
_ROCKSDB_OPTIONS: Final = {
    "driver": "rocksdict",
    "block_cache_size": 8 * 1024 * 1024,
    "write_buffer_size": 4 * 1024 * 1024,
    "bloom_filter_size": 10,
    "max_open_files": 256,
}


class DocumentTable(faust.Table):  # type: ignore[type-arg]
    """Its rows are written through `tally`, a batch at a time, and its changelog by the caller.

    Faust's own writes take a task for each row, and tell nobody when the changelog refuses one.
    """

    data: rocksdb.Store
    # Faust's start and stop messages belong with its others.
    logger = logging.getLogger("faust.tables")

    def __init__(self, app: faust.App, changelog: str, fail: Callable[[Exception], object]) -> None:
        self._changelog = changelog
        self._fail = fail
        super().__init__(
            app,
            name="documents",
            key_type=bytes,
            value_type=bytes,
            options=dict(_ROCKSDB_OPTIONS),
            beacon=app.tables.beacon,
        )

    @property
    def owned(self) -> list[int]:
        return sorted(self.data._dbs)

    def tally(self, partition: int) -> Tally:
        """Do not keep it across an `await`: it holds open a database that a rebalance must close."""
        return Tally(self.data._db_for_partition(partition))

    def note_written(self, partition: int, offsets: Iterable[int]) -> None:
        """Spare the next recovery our own changelog records, up to the first that another process wrote.

        Faust skips to our latest, and so a process that stalled would never read its successor's rows.
        """
        if partition not in self.owned:
            return
        changelog = TP(self._changelog, partition)
        known = self.data.persisted_offset(changelog)
        last = -1 if known is None else known
        for offset in offsets:
            if offset == last + 1:
                last = offset
        if last >= 0:
            self.data.set_persisted_offset(changelog, last)

    def apply_changelog_batch(self, batch: Iterable[EventT[Any]]) -> None:
        last_offsets = {}
        try:
            for event in batch:
                message = event.message
                self.tally(message.partition).restore([(message.key or b"", message.value)])
                last_offsets[message.tp] = message.offset
            for changelog, offset in last_offsets.items():
                self.data.set_persisted_offset(changelog, offset)
        except Exception as error:
            # Faust would log it and stay in recovery for ever.
            self._fail(error)
            raise

    def _changelog_topic_name(self) -> str:
        return self._changelog
