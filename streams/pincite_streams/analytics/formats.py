"""What analytics stores in Kafka for itself. Later releases must read all of it.

The counts topic holds `CountBatch` values. The table, and so its changelog, holds three kinds of row:

    v1/layout            Layout
    v1/document/<id>     DocumentRow
    v1/seen/<offset>     SeenRow, deleted when it leaves the dedupe window

A `v1/stats-topic` row, which an earlier release may have left, is never read.

Kafka does not fence a former owner, and compaction would keep its late row. So in the changelog each owner
writes a document's row as `v3/document/<writer>/<id>`, and then deletes the row that it took over.
"""

from hashlib import blake2b
from typing import Final, Literal
from zlib import crc32

import msgspec
from msgspec import UNSET, Struct, UnsetType

from pincite_streams.errors import StreamsError

# Format 2 added the withdrawn counters, and 3 the writers' keys and the app in a fingerprint.
FORMAT_VERSION: Final = 3
FINGERPRINT_BYTES: Final = 12

KEY_PREFIX: Final = b"v1/"
LAYOUT_KEY: Final = KEY_PREFIX + b"layout"
DOCUMENT_PREFIX: Final = KEY_PREFIX + b"document/"
WRITER_PREFIX: Final = b"v3/document/"
SEEN_PREFIX: Final = KEY_PREFIX + b"seen/"

START_OVER: Final = 'follow "Starting over" in docs/analytics.md'

Counter = Literal[
    "retrieved", "cited", "clicked", "positive", "negative", "positive_withdrawn", "negative_withdrawn"
]


class StateError(StreamsError):
    """What is stored does not allow exact counts, so analytics stops. The message says what to do."""


class Count(Struct, array_like=True, frozen=True, omit_defaults=True, gc=False):
    """Add one to a document's counter, unless the fingerprint has been counted already.

    `earlier` is the fingerprint that formats 1 and 2 would have stored for it, which is only looked up.
    """

    document_id: str
    counter: Counter
    fingerprint: bytes
    title: str | None = None
    earlier: bytes = b""


class CountBatch(Struct, kw_only=True):
    """Work for one partition. The documents in `republish` have their figures published again.

    So has every document of the partition from the id `republish_from` on.
    """

    version: int = FORMAT_VERSION
    counts: list[Count] = []
    republish: list[str] = []
    republish_from: str | UnsetType = UNSET


class Layout(Struct):
    """Written once: what tells this table from a later one, and how its documents are spread."""

    table_id: str
    partitions: int
    # The rows hold offsets of this one topic.
    counts_identity: str | UnsetType = UNSET


class DocumentRow(Struct, gc=False):
    """A document's counters, which include every batch of its partition up to `offset`."""

    offset: int = -1
    retrieved: int = 0
    cited: int = 0
    clicked: int = 0
    positive: int = 0
    negative: int = 0
    positive_withdrawn: int = 0
    negative_withdrawn: int = 0
    title: str | None = None
    writer: str = ""

    def add(self, counter: Counter, number: int, title: str | None) -> None:
        setattr(self, counter, getattr(self, counter) + number)
        self.title = title or self.title


class SeenRow(Struct, gc=False):
    """The fingerprints that first appeared in one batch, joined, and the Unix time of counting them."""

    counted_at: float
    fingerprints: bytes

    def split(self) -> list[bytes]:
        joined = self.fingerprints
        return [joined[at : at + FINGERPRINT_BYTES] for at in range(0, len(joined), FINGERPRINT_BYTES)]


class _Versioned(Struct):
    version: int


encode: Final = msgspec.json.Encoder().encode
decode_document: Final = msgspec.json.Decoder(DocumentRow).decode
decode_seen: Final = msgspec.json.Decoder(SeenRow).decode
decode_layout: Final = msgspec.json.Decoder(Layout).decode


def decode_batch(data: bytes) -> CountBatch:
    """Raise `msgspec.DecodeError` for rubbish, but `StateError` for counts that must not be dropped."""
    version = msgspec.json.decode(data, type=_Versioned).version
    if version > FORMAT_VERSION:
        raise StateError(f"the counts topic holds format {version}, of a later pincite; upgrade this process")
    return msgspec.json.decode(data, type=CountBatch)


def fingerprint(kind: str, event_id: str, document_id: str) -> bytes:
    """The same for every repeat of what one event says about one document."""
    identity = f"{kind}:{len(event_id)}:{event_id}:{document_id}"
    return blake2b(identity.encode(), digest_size=FINGERPRINT_BYTES).digest()


def partition_of(document_id: str, partitions: int) -> int:
    return crc32(document_id.encode()) % partitions


def document_key(document_id: str) -> bytes:
    return DOCUMENT_PREFIX + document_id.encode()


def changelog_key(document_id: str, writer: str) -> bytes:
    return WRITER_PREFIX + f"{writer}/{document_id}".encode() if writer else document_key(document_id)


def table_key(key: bytes) -> bytes:
    """Where a record of the changelog belongs in the table."""
    if key.startswith(WRITER_PREFIX):
        return DOCUMENT_PREFIX + key.removeprefix(WRITER_PREFIX).partition(b"/")[2]
    if not key.startswith(KEY_PREFIX):
        raise StateError("the changelog holds rows of a later pincite; upgrade this process")
    return key


def seen_key(offset: int) -> bytes:
    # Padded, so that the store keeps these rows oldest first.
    return b"%s%020d" % (SEEN_PREFIX, offset)
