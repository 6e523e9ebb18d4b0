"""The latest records of a topic by answer, bounded in bytes."""

from collections.abc import Mapping
from typing import Final, NamedTuple

from pincite_streams.kafka.reader import StoredRecord

# How far back from the end of each partition to look.
HORIZON: Final = 1000
MAX_BYTES: Final = 64 * 1024 * 1024
# One huge answer must not push all the others out.
MAX_RECORD_BYTES: Final = 512 * 1024
_BOOKKEEPING_BYTES: Final = 512
# Making room takes a sort, so it makes more than one record needs.
_KEPT_SHARE: Final = 0.9


class RecentRecord(NamedTuple):
    """Records sort by age. `changed_ms` is when this value replaced another, or 0."""

    timestamp_ms: int
    partition: int
    offset: int
    answer_id: str
    value: bytes
    flagged: bool
    changed_ms: int

    @property
    def size(self) -> int:
        return len(self.value) + len(self.answer_id) + _BOOKKEEPING_BYTES

    def is_after(self, other: "RecentRecord") -> bool:
        return self.offset > other.offset if self.partition == other.partition else self > other


class RecentRecords:
    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._max_bytes = max_bytes
        self._records: dict[str, RecentRecord] = {}
        self._size = 0

    def clear(self) -> None:
        self._records, self._size = {}, 0

    def get(self, answer_id: str) -> RecentRecord | None:
        """Also past the horizon, so that an answer which was listed can still be opened."""
        record = self._records.get(answer_id)
        return record if record and record.value else None

    def offer(self, answer_id: str, stored: StoredRecord, flagged: bool = False) -> None:
        """A record that is too large is not kept, but still outdates the one before it."""
        value = stored.value if stored.value and len(stored.value) <= MAX_RECORD_BYTES else b""
        origin = stored.origin
        record = RecentRecord(
            stored.timestamp_ms, origin.partition, origin.offset, answer_id, value, flagged, 0
        )
        if known := self._records.get(answer_id):
            if not record.is_after(known):
                return
            record = record._replace(
                changed_ms=known.changed_ms if known.value == value else stored.timestamp_ms
            )
            self._size -= known.size
        self._records[answer_id] = record
        self._size += record.size
        if self._size > self._max_bytes:
            self._drop_oldest()

    def newest_first(self, end_offsets: Mapping[int, int]) -> list[RecentRecord]:
        """Those within the horizon, so that the list does not depend on how long this process has run."""
        recent = (
            record
            for record in self._records.values()
            if record.value and record.offset >= end_offsets.get(record.partition, 0) - HORIZON
        )
        return sorted(recent, reverse=True)

    def _drop_oldest(self) -> None:
        for record in sorted(self._records.values()):
            if self._size <= self._max_bytes * _KEPT_SHARE:
                return
            self._size -= self._records.pop(record.answer_id).size
