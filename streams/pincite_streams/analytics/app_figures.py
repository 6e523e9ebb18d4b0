"""Each app's own figures of its documents, for users who may not see the totals. The archive keeps them."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Final, get_args

import sqlalchemy as sql
from sqlalchemy import Connection

from pincite_schemas import DocumentStats, FeedbackEvent, InvalidEventError, Limits, MetricsEvent, decode
from pincite_schemas.codec import decode_stored
from pincite_streams.analytics.counts import counts_of_answer, counts_of_feedback
from pincite_streams.analytics.figures import stats_of
from pincite_streams.analytics.formats import Count, Counter, DocumentRow, SeenRow
from pincite_streams.archive.database import big_number, put, where_in
from pincite_streams.archive.facts import app_number, digest
from pincite_streams.archive.rows import find
from pincite_streams.archive.tables import COUNTED, DOCUMENTS, IDENTITY
from pincite_streams.archive.topics import Take
from pincite_streams.kafka.reader import StoredRecord
from pincite_streams.kafka.topics import topic_names
from pincite_streams.settings import KafkaSettings

_COUNTERS: Final[tuple[Counter, ...]] = get_args(Counter)
_ADD: Final = (
    f"(app, name) DO UPDATE SET changed = excluded.changed, title = coalesce(excluded.title, {DOCUMENTS.name}.title)"
) + "".join(f", {name} = {DOCUMENTS.name}.{name} + excluded.{name}" for name in _COUNTERS)
_REPLACE_COUNTED: Final = "(event) DO UPDATE SET at_ms = excluded.at_ms, fingerprints = excluded.fingerprints"

# An event's app, what tells it from that app's others, and its counts.
_Event = tuple[int, str, list[Count]]


def takers(kafka: KafkaSettings, limits: Limits) -> dict[str, Take]:
    def of_answer(db: Connection, value: bytes | None) -> _Event:
        event = decode(value, MetricsEvent)
        counts = counts_of_answer(event) if event.app else []
        return app_number(event.app), f"answer {event.answer_id}", counts

    def of_feedback(db: Connection, value: bytes | None) -> _Event:
        event = decode_stored(value, FeedbackEvent, limits)
        named = find(db, [digest(event.answer_id)]) if event.answer_id and not event.app else []
        app = named[0].key.app if len(named) == 1 else app_number(event.app)
        return app, f"feedback {event.event_id}", counts_of_feedback(event)

    topics = topic_names(kafka)
    return {topics.metrics: partial(_take, of_answer), topics.feedback: partial(_take, of_feedback)}


def forget_events(db: Connection, before_ms: int) -> None:
    db.execute(COUNTED.delete().where(COUNTED.c.at_ms < big_number(before_ms)))


def changed_figures(db: Connection, apps: Collection[int], after: int) -> tuple[list[DocumentStats], int]:
    """The sums over these apps for the documents that changed since `after`, and what to pass next time."""
    own = DOCUMENTS.c.app.in_([big_number(app) for app in apps])
    changed = sql.select(DOCUMENTS.c.name).where(own, DOCUMENTS.c.changed > big_number(after))
    query = sql.select(DOCUMENTS).where(own, DOCUMENTS.c.name.in_(changed)).order_by(DOCUMENTS.c.changed)
    sums = defaultdict[bytes, DocumentRow](DocumentRow)
    for _, _, document_id, title, turn, *counters in db.execute(query):
        after = turn
        for name, number in zip(_COUNTERS, counters, strict=True):
            sums[document_id].add(name, number, title and title.decode())
    return [stats_of(document_id.decode(), row) for document_id, row in sums.items()], after


def apps_that_retrieved(db: Connection, apps: Collection[int], document_id: str) -> set[int]:
    query = sql.select(DOCUMENTS.c.app).where(
        DOCUMENTS.c.name == digest(document_id), DOCUMENTS.c.retrieved > 0
    )
    return {app for (app,) in where_in(db, query, DOCUMENTS.c.app, apps)}


def _take(
    read: Callable[[Connection, bytes | None], _Event], db: Connection, records: list[StoredRecord]
) -> None:
    events = []
    for record in records:
        # The counters make its dead letter.
        with suppress(InvalidEventError):
            app, name, counts = read(db, record.value)
            events += [(app, digest(f"{app} {name}"), counts)] if app else []
    query = sql.select(*COUNTED.c["event", "fingerprints"])
    found = where_in(db, query, COUNTED.c.event, {name for _, name, _ in events})
    seen = defaultdict(set, {name: set(SeenRow(0, joined).split()) for name, joined in found})
    sums = defaultdict[tuple[int, str], DocumentRow](DocumentRow)
    for app, event, counts in events:
        for count in counts:
            if count.fingerprint not in seen[event]:
                seen[event].add(count.fingerprint)
                sums[app, count.document_id].add(count.counter, 1, count.title)
    now_ms, turn = time.time_ns() // 1_000_000, _next_turn(db)
    rows = [(name, now_ms, b"".join(fingerprints)) for name, fingerprints in seen.items()]
    put(db, COUNTED, rows, _REPLACE_COUNTED)
    documents = []
    for (app, document_id), row in sums.items():
        texts = document_id.encode(), row.title.encode() if row.title else None
        counters = (getattr(row, name) for name in _COUNTERS)
        documents.append((app, digest(document_id), *texts, turn, *counters))
    put(db, DOCUMENTS, sorted(documents), _ADD)


def _next_turn(db: Connection) -> int:
    advance = IDENTITY.update().values(turn=IDENTITY.c.turn + 1).returning(IDENTITY.c.turn)
    return int(db.execute(advance).scalar_one())
