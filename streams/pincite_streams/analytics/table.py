"""The Faust table. Faust assigns its partitions and reads its changelog; `Tally` keeps its rows."""

from collections.abc import Callable, Iterable
from typing import Final, cast

import faust
from faust.stores import rocksdb
from faust.types import TP, Message

from pincite_streams.analytics.tally import Tally
from pincite_streams.runtime.faust_overrides import Table

# For each partition. Faust's defaults add up to more than 2 GiB.
_ROCKSDB_OPTIONS: Final = {
    "driver": "rocksdict",
    "block_cache_size": 8 * 1024 * 1024,
    "write_buffer_size": 4 * 1024 * 1024,
    "bloom_filter_size": 10,
    "max_open_files": 256,
}


class DocumentTable:
    """Its rows are written through `tally`, a batch at a time, and its changelog by the caller.

    Faust's own writes take a task for each row, and tell nobody when the changelog refuses one.
    """

    def __init__(self, app: faust.App, changelog: str, fail: Callable[[Exception], object]) -> None:
        self.changelog = changelog
        options = dict(_ROCKSDB_OPTIONS)
        self._table = Table(app, changelog, self._restore, fail, name="documents", options=options)
        app.tables.add(self._table)

    @property
    def data(self) -> rocksdb.Store:
        return cast(rocksdb.Store, self._table.data)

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
        changelog = TP(self.changelog, partition)
        known = self.data.persisted_offset(changelog)
        last = -1 if known is None else known
        for offset in offsets:
            if offset == last + 1:
                last = offset
        if last >= 0:
            self.data.set_persisted_offset(changelog, last)

    def _restore(self, messages: list[Message]) -> None:
        for message in messages:
            self.tally(message.partition).restore([(message.key or b"", message.value)])
        for changelog, offset in {message.tp: message.offset for message in messages}.items():
            self.data.set_persisted_offset(changelog, offset)
