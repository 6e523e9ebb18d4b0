"""One partition of the table: exact counting on RocksDB, with no Kafka in it.

The rows after a batch depend only on the batches before it. So a batch may be applied again, or by two
processes at once, and of two versions of a row the one with the higher offset is right.
"""

from collections.abc import Iterable
from itertools import islice, takewhile
from typing import Final, NamedTuple

from rocksdict import Rdict, WriteBatch

from pincite_streams.analytics import formats
from pincite_streams.analytics.formats import CountBatch, DocumentRow, SeenRow

# Maps a fingerprint to the key of its seen row. It is derived from those rows, so it stays local.
_INDEX_PREFIX: Final = b"index/"

# A key and its new value, or None to delete it, as the changelog carries them.
Change = tuple[bytes, bytes | None]


class Applied(NamedTuple):
    """What one batch did."""

    changes: list[Change]
    # Earlier writers' keys, to delete from the changelog once it has the changes.
    superseded: list[bytes]
    documents: dict[str, DocumentRow]
    # Counts whose fingerprint was known, and so were left out.
    repeats: int


class Tally:
    """Reads and writes the rows of one partition."""

    def __init__(self, db: Rdict) -> None:
        self._db = db

    def document(self, document_id: str) -> DocumentRow | None:
        stored = self._db.get(formats.document_key(document_id))
        return None if stored is None else formats.decode_document(stored)

    def apply(self, batch: CountBatch, offset: int, now: float, writer: str) -> Applied:
        """Count the batch at `offset`.

        A replay adds nothing but returns the same rows, because the changelog may have missed them.
        """
        seen_key = formats.seen_key(offset)
        fresh: dict[bytes, formats.Count] = {}
        for count in batch.counts:
            is_new = self._db.get(_INDEX_PREFIX + count.fingerprint) in (None, seen_key)
            if is_new and self._db.get(_INDEX_PREFIX + count.earlier) is None:
                fresh.setdefault(count.fingerprint, count)

        documents = self._add(fresh.values(), offset, writer)
        changes: list[Change] = []
        superseded = []
        for document_id, row in documents.items():
            if row.writer != writer:
                superseded.append(formats.changelog_key(document_id, row.writer))
            row.writer = writer
            changes.append((formats.changelog_key(document_id, writer), formats.encode(row)))
        if fresh:
            changes.append((seen_key, formats.encode(SeenRow(now, b"".join(fresh)))))
        self._write((formats.table_key(key), value) for key, value in changes)
        for document_id in batch.republish:
            if stored := self.document(document_id):
                documents[document_id] = stored
        return Applied(changes, superseded, documents, len(batch.counts) - len(fresh))

    def document_ids(self, first: str, limit: int) -> list[str]:
        """Up to `limit` ids in their order, from `first` on."""
        prefix = formats.DOCUMENT_PREFIX
        keys = takewhile(
            lambda key: key.startswith(prefix), self._db.keys(from_key=formats.document_key(first))
        )
        return [key.removeprefix(prefix).decode() for key in islice(keys, limit)]

    def expired(self, before: float, limit: int) -> list[Change]:
        """Deletions, for `restore`, of up to `limit` of the oldest seen rows counted before that time."""
        prefix = formats.SEEN_PREFIX
        expired = takewhile(
            lambda row: row[0].startswith(prefix) and formats.decode_seen(row[1]).counted_at < before,
            self._db.items(from_key=prefix),
        )
        return [(key, None) for key, _ in islice(expired, limit)]

    def restore(self, changes: Iterable[Change]) -> None:
        """Take in records of the changelog, except a former owner's late and outdated rows."""
        for written, value in changes:
            key = formats.table_key(written)
            if not self._is_outdated(key, value):
                self._write([(key, value)])

    def _add(self, counts: Iterable[formats.Count], offset: int, writer: str) -> dict[str, DocumentRow]:
        rows: dict[str, DocumentRow] = {}
        for count in counts:
            row = rows.get(count.document_id)
            if row is None:
                row = rows[count.document_id] = self.document(count.document_id) or DocumentRow(writer=writer)
            if row.offset < offset:
                row.add(count.counter, 1, count.title)
        for row in rows.values():
            row.offset = max(row.offset, offset)
        return rows

    def _is_outdated(self, key: bytes, value: bytes | None) -> bool:
        if not key.startswith(formats.DOCUMENT_PREFIX):
            return False
        if value is None:  # The row has only moved to another writer's key.
            return True
        stored = self._db.get(key)
        return stored is not None and (
            formats.decode_document(value).offset < formats.decode_document(stored).offset
        )

    def _write(self, changes: Iterable[Change]) -> None:
        """Store the rows and their index entries, all or none."""
        write = WriteBatch(raw_mode=True)
        for key, value in changes:
            if key.startswith(formats.SEEN_PREFIX):
                self._reindex(write, key, value)
            if value is None:
                write.delete(key)
            else:
                write.put(key, value)
        self._db.write(write)

    def _reindex(self, write: WriteBatch, seen_key: bytes, value: bytes | None) -> None:
        if (previous := self._db.get(seen_key)) is not None:
            for fingerprint in formats.decode_seen(previous).split():
                if self._db.get(_INDEX_PREFIX + fingerprint) == seen_key:
                    write.delete(_INDEX_PREFIX + fingerprint)
        if value is not None:
            for fingerprint in formats.decode_seen(value).split():
                write.put(_INDEX_PREFIX + fingerprint, seen_key)
