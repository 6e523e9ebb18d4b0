"""Every document's figures in a scratch SQLite file, ranked for the three lists."""

import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Final, NamedTuple

import msgspec

from pincite_schemas import DocumentStats
from pincite_streams.analytics.figures import smoothed_quality, stats_of
from pincite_streams.analytics.formats import DocumentRow
from pincite_streams.archive.reading import read_cursor, write_cursor


def _rank_high_value(stats: DocumentStats) -> float | None:
    used = stats.clicked_count + stats.feedback_positive
    if not (stats.cited_count and used) or _rank_problematic(stats) is not None:
        return None
    quality = smoothed_quality(stats.feedback_positive, stats.feedback_negative)
    return -(stats.cited_count + stats.clicked_count) * quality


def _rank_problematic(stats: DocumentStats) -> float | None:
    if stats.feedback_negative < max(stats.feedback_positive, 1):
        return None
    return smoothed_quality(stats.feedback_positive, stats.feedback_negative)


def _rank_never_cited(stats: DocumentStats) -> float | None:
    return -stats.retrieved_count if stats.retrieved_count and not stats.cited_count else None


# A list holds the documents that have a rank in it, lowest rank first and then by id.
LISTS: Final[dict[str, Callable[[DocumentStats], float | None]]] = {
    "high-value": _rank_high_value,
    "problematic": _rank_problematic,
    "never-cited": _rank_never_cited,
}

_FIGURES: Final = "title, withdrawn, retrieved, cited, clicked, positive, negative"
_SEARCHED_WORDS: Final = 20
_RANKS: Final = ", ".join(f'"{name}"' for name in LISTS)
_SCHEMA: Final = f"""
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA cache_size = -16384;
    CREATE TABLE documents (id BLOB PRIMARY KEY, total, searched, {_FIGURES}, {_RANKS}, overwritten DEFAULT 0)
        WITHOUT ROWID;
    CREATE INDEX overwritten ON documents (id) WHERE overwritten;
""" + "".join(
    f'CREATE INDEX "by {name}" ON documents ("{name}", id) WHERE "{name}" IS NOT NULL;' for name in LISTS
)
# Counters only grow, so their total tells which of two records is the later one.
_KEEP_LATEST: Final = f"""
    INSERT INTO documents (id, total, searched, {_FIGURES}, {_RANKS})
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET (total, searched, {_FIGURES}, {_RANKS}, overwritten) = (
        ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, 0
    ) WHERE ?2 >= total
"""


class ListPage(NamedTuple):
    documents: list[DocumentStats]
    next_cursor: str | None


class Catalog:
    """Starts empty, whatever the file held. Use it from one thread."""

    def __init__(self, path: Path | None) -> None:
        if path:
            path.unlink(missing_ok=True)
        self._db = sqlite3.connect(path or "")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def clear(self) -> None:
        with self._db:
            self._db.execute("DELETE FROM documents")

    def update(self, published: Iterable[DocumentStats]) -> None:
        """Take in records of the stats topic in their order, keeping each document's highest figures."""
        with self._db:
            for stats in published:
                row = _row(stats)
                if row and not self._db.execute(_KEEP_LATEST, row).rowcount:
                    self._db.execute("UPDATE documents SET overwritten = 1 WHERE id = ?", row[:1])

    def take_overwritten(self, limit: int) -> list[str]:
        """Documents whose last record on the topic is older than one before it. Each is reported once."""
        with self._db:
            rows = self._db.execute("SELECT id FROM documents WHERE overwritten LIMIT ?", (limit,)).fetchall()
            self._db.executemany("UPDATE documents SET overwritten = 0 WHERE id = ?", rows)
        return [document_id.decode() for (document_id,) in rows]

    def document(self, document_id: str) -> DocumentStats | None:
        query = f"SELECT id, {_FIGURES} FROM documents WHERE id = ?"
        row = self._db.execute(query, (_as_bytes(document_id),)).fetchone()
        return None if row is None else _stats(*row)

    def search(self, text: str, limit: int, cursor: str | None = None) -> ListPage:
        """Documents whose id and title hold every word: that very id, that very title, then the most retrieved."""
        words = [_as_bytes(word) for word in text.casefold().split()[:_SEARCHED_WORDS]]
        rank = "-retrieved - 1e14 * (id = ?1) - 1e13 * (substr(searched, -length(?2)) = ?2)"
        values = (_as_bytes(text.strip()), _as_bytes("\n" + text.strip().casefold()), *words)
        return self._page(rank, "1" + " AND instr(searched, ?)" * len(words), values, limit, cursor)

    def page(self, name: str, limit: int, cursor: str | None = None) -> ListPage:
        """Up to `limit` documents of the list `name`, a key of `LISTS`, that follow the cursor."""
        return self._page(f'"{name}"', f'"{name}" IS NOT NULL', (), limit, cursor)

    def _page(
        self, rank: str, where: str, values: tuple[bytes, ...], limit: int, cursor: str | None
    ) -> ListPage:
        after = (float("-inf"), b"") if cursor is None else read_cursor(cursor, tuple[float, bytes])
        rows = self._db.execute(
            f"""SELECT {rank} AS rank, id, {_FIGURES} FROM documents
                WHERE {where} AND (rank, id) > (?, ?) ORDER BY rank, id LIMIT ?""",
            (*values, *after, limit + 1),
        ).fetchall()
        next_cursor = write_cursor(rows[limit - 1][:2]) if len(rows) > limit else None
        return ListPage([_stats(*row[1:]) for row in rows[:limit]], next_cursor)


def _row(stats: DocumentStats) -> tuple[object, ...] | None:
    """None for figures that no count could give, which some other program must have written."""
    counters = (
        stats.feedback_withdrawn,
        stats.retrieved_count,
        stats.cited_count,
        stats.clicked_count,
        stats.feedback_positive,
        stats.feedback_negative,
    )
    # A withdrawal takes one from the votes, so it counts twice.
    total = sum(counters) + stats.feedback_withdrawn
    if min(counters) < 0 or total >= 2**63:
        return None
    title = stats.title or ""
    searched = _as_bytes(f"{stats.document_id}\n{title}".casefold())
    ranks = [rank(stats) for rank in LISTS.values()]
    return (_as_bytes(stats.document_id), total, searched, _as_bytes(title), *counters, *ranks)


def _as_bytes(text: str) -> bytes:
    """SQLite leaves text with a NUL in it undefined."""
    return text.encode(errors="surrogatepass")


def _stats(document_id: bytes, title: bytes, withdrawn: int, *counters: int) -> DocumentStats:
    retrieved, cited, clicked, positive, negative = counters
    stats = stats_of(document_id.decode(), DocumentRow(-1, retrieved, cited, clicked, positive, negative))
    return msgspec.structs.replace(stats, title=title.decode() or None, feedback_withdrawn=withdrawn)
