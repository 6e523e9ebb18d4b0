"""The most recent answers that need a reader's look, bounded in count and in bytes."""

from collections.abc import Mapping
from typing import Final, NamedTuple

import msgspec
from msgspec import Struct

MAX_ANSWERS: Final = 50
MAX_BYTES: Final = 4 * 1024 * 1024
# One huge answer must not push all the others out.
MAX_ANSWER_BYTES: Final = MAX_BYTES // 8
# How far back from the end of each partition of the citations topic to look.
HORIZON: Final = 1000


class _Verification(Struct):
    valid: bool


class _Summary(Struct):
    partial: int
    unsupported: int


class _Outcome(Struct):
    """The little of a citation event that tells whether it is flagged."""

    answer_id: str
    verification: _Verification
    summary: _Summary

    def is_flagged(self) -> bool:
        return not self.verification.valid or self.summary.partial + self.summary.unsupported > 0


_decode_outcome: Final = msgspec.json.Decoder(_Outcome).decode


class FlaggedRecord(NamedTuple):
    """A record of the citations topic. Records sort by age."""

    timestamp_ms: int
    partition: int
    offset: int
    value: bytes


class FlaggedAnswers:
    """Keeps the newest citation events with a failed marker, or a claim that is not supported."""

    def __init__(self) -> None:
        self._records: dict[str, FlaggedRecord] = {}

    def clear(self) -> None:
        self._records = {}

    def offer(self, record: FlaggedRecord) -> None:
        if len(record.value) > MAX_ANSWER_BYTES:
            return
        try:
            outcome = _decode_outcome(record.value)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return
        if outcome.is_flagged():
            self._records[outcome.answer_id] = max(record, self._records.get(outcome.answer_id, record))
            self._trim()

    def newest_first(self, end_offsets: Mapping[int, int]) -> list[FlaggedRecord]:
        """Those within the horizon, so that the list does not depend on how long this process has run."""
        self._records = {
            answer_id: record
            for answer_id, record in self._records.items()
            if record.offset >= end_offsets.get(record.partition, 0) - HORIZON
        }
        return sorted(self._records.values(), reverse=True)

    def _trim(self) -> None:
        records = self._records
        while len(records) > MAX_ANSWERS or sum(len(record.value) for record in records.values()) > MAX_BYTES:
            del records[min(records, key=records.__getitem__)]
