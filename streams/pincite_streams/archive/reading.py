"""Finds answers in the archive."""

import base64
from collections.abc import Collection, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Final, NamedTuple

import msgspec
import sqlalchemy as sql
from sqlalchemy import Connection, Select

from pincite_schemas import AnswerEvent, CitationEvent, InvalidEventError
from pincite_streams.archive.database import (
    FILE_NAME,
    Database,
    big_number,
    file_url,
    parse_url,
    where_in,
    with_words,
)
from pincite_streams.archive.facts import Fact, Key, app_number, digest, text_digests, with_texts
from pincite_streams.archive.rows import StoredAnswer, find, load_facts
from pincite_streams.archive.summaries import AnswerLine, word_digests
from pincite_streams.archive.tables import ANSWERS, APPS, TEXTS
from pincite_streams.archive.versions import Version, current, milliseconds, versions_of
from pincite_streams.errors import SettingsError

_LOADED_AT_ONCE: Final = 100
_BigInteger = Annotated[int, msgspec.Meta(le=2**63 - 1)]
_decode_line: Final = msgspec.json.Decoder(AnswerLine).decode


class AnswerQuery(NamedTuple):
    """`apps` is None for all. An answer must have every trait of `having`, and none of `lacking`."""

    apps: Collection[int] | None = None
    having: int = 0
    lacking: int = 0
    search: str = ""
    since_ms: int | None = None
    until_ms: int | None = None
    # In the order of the ids' digests, which owes nothing to the verdicts. Otherwise newest first.
    shuffled: bool = False


class AnswerPage(NamedTuple):
    answers: list[AnswerLine]
    next_cursor: str | None


def page_of(db: Connection, query: AnswerQuery, limit: int, cursor: str | None = None) -> AnswerPage:
    places = db.execute(select_places(db, query, cursor).limit(limit + 1)).all()
    ids = [place[-1] for place in places[:limit]]
    lines = dict(where_in(db, sql.select(ANSWERS.c.id, ANSWERS.c.line), ANSWERS.c.id, ids))
    next_cursor = write_cursor(tuple(places[limit - 1][:2])) if len(places) > limit else None
    return AnswerPage([_decode_line(lines[each]) for each in ids if lines.get(each)], next_cursor)


def count_of(db: Connection, query: AnswerQuery, most: int) -> int:
    found = select_places(db, query).order_by(None).limit(most).subquery()
    return db.scalar(sql.select(sql.func.count()).select_from(found)) or 0


def select_places(db: Connection, query: AnswerQuery, cursor: str | None = None) -> Select[Any]:
    """Each answer's place in the order, and its id. Any mix of filters is answered from one narrow index."""
    # A sum has no index. Without it, a planner may walk all answers in their order to find a rare word.
    time, app, row_id = (each + 0 if query.search else each for each in ANSWERS.c["time_ms", "app", "id"])
    if query.shuffled and db.dialect.name == "sqlite":  # It takes any app for small, and would sort it whole.
        app += 0
    order = (ANSWERS.c.name, ANSWERS.c.app) if query.shuffled else (time, row_id)
    conditions: list[sql.ColumnElement[bool]] = [time.is_not(None)]
    if tested := int(query.having | query.lacking):
        conditions.append(ANSWERS.c.traits.bitwise_and(tested) == int(query.having))
    if query.having & query.lacking:
        conditions.append(sql.false())
    if query.apps is not None:
        conditions.append(app.in_([big_number(each) for each in query.apps]))
    if query.since_ms is not None:
        conditions.append(time >= big_number(query.since_ms))
    if query.until_ms is not None:
        conditions.append(time < big_number(query.until_ms))
    if query.search:
        words = word_digests(query.search)
        conditions.append(ANSWERS.c.id.in_(with_words(db, words)) if words else sql.false())
    if cursor:
        shape = tuple[bytes, _BigInteger] if query.shuffled else tuple[_BigInteger, _BigInteger]
        first, second = read_cursor(cursor, shape)
        last = sql.literal(first) if query.shuffled else big_number(first), big_number(second)
        conditions.append(sql.tuple_(*order) < sql.tuple_(*last))
    columns = (each.label(f"place_{at}") for at, each in enumerate(order))
    return sql.select(*columns, ANSWERS.c.id).where(*conditions).order_by(*(each.desc() for each in order))


def lines_named(db: Connection, answer_id: str, apps: Collection[int] | None) -> list[AnswerLine]:
    """The answers of these apps that have this id."""
    found = find(db, [digest(answer_id)])
    return [_decode_line(each.line) for each in found if each.line and (apps is None or each.key.app in apps)]


def versions_at(db: Connection, key: Key, *, whole: bool = True) -> list[Version]:
    found = [each for each in find(db, [key.name]) if each.key == key]
    load_facts(db, found, whole=whole)
    return versions_of(fact for each in found for fact in each.facts)


def answer_of(db: Connection, version: Version) -> AnswerEvent | None:
    """The answer event with its sources, unless it was never read or has just been deleted."""
    if version.answer is None:
        return None
    names = set(text_digests(version.answer))
    texts = dict(where_in(db, sql.select(TEXTS.c.digest, TEXTS.c.body), TEXTS.c.digest, names))
    return with_texts(version.answer, texts) if len(texts) == len(names) else None


def app_names(db: Connection, most: int) -> list[str]:
    return sorted(name.decode() for name in db.scalars(sql.select(APPS.c.spelling).limit(most)) if name)


def each_answer(db: Connection, *conditions: sql.ColumnElement[bool]) -> Iterator[list[Fact]]:
    """The facts of every answer that meets the conditions, a few in memory at a time."""
    query, after = sql.select(ANSWERS.c.id).where(*conditions).order_by(ANSWERS.c.id), 0
    while ids := list(db.scalars(query.where(ANSWERS.c.id > big_number(after)).limit(_LOADED_AT_ONCE))):
        answers, after = [StoredAnswer(each, Key(b"", 0)) for each in ids], ids[-1]
        load_facts(db, answers, whole=True)
        yield from (answer.facts for answer in answers)


def read_time(text: str, name: str) -> int:
    """An ISO date or time, which is in UTC unless it says otherwise."""
    # In an address, the plus of an offset that was not escaped arrives as a space.
    for spelling in (text.strip(), "+".join(text.strip().rsplit(" ", 1))):
        try:
            time = datetime.fromisoformat(spelling.upper())
        except ValueError:
            continue
        return milliseconds(time if time.tzinfo else time.replace(tzinfo=UTC))
    raise InvalidEventError("invalid_field", "expected a date or time such as 2026-03-01T09:00:00Z", name)


def open_archive(location: str) -> Database:
    """An archive that exists, by its URL, its file, or the data directory that holds it."""
    url = parse_url(location) if "://" in location else file_url(Path(location))
    if url.get_backend_name() == "sqlite":
        path = Path(url.database or "")
        files = [path] if path.is_file() else [*path.glob(FILE_NAME), *path.glob(f"*/{FILE_NAME}")]
        if len(files) != 1:
            raise SettingsError(f"{path} holds " + ("several archives; name one" if files else "no archive"))
        url = file_url(files[0])
    return Database(url, create=False)


def archived_citations(
    location: str, app: str | None = None, since: str | None = None, until: str | None = None
) -> Iterator[CitationEvent]:
    """The verdict on the current version of each answer, with one spelling for each app."""
    time = ANSWERS.c.time_ms + 0
    conditions = [ANSWERS.c.app + 0 == big_number(app_number(app))] if app else []
    try:
        conditions += [time >= big_number(read_time(since, "--since"))] if since else []
        conditions += [time < big_number(read_time(until, "--until"))] if until else []
    except InvalidEventError as error:
        raise SettingsError(str(error)) from None
    with closing(open_archive(location)) as database, database.reading() as db:
        spellings: dict[int, str | None] = {}
        for shown in filter(None, map(current, map(versions_of, each_answer(db, *conditions)))):
            cited, sent = shown.verdicts[-1], shown.answer or shown.verdicts[-1]
            spelt = spellings.setdefault(app_number(sent.app), sent.app)
            yield msgspec.structs.replace(cited, app=spelt, model=sent.model, variant=sent.variant)


def write_cursor(place: tuple[object, ...]) -> str:
    """A list's `next_cursor`, from the last item's place in the order."""
    return base64.urlsafe_b64encode(msgspec.msgpack.encode(place)).decode()


def read_cursor(cursor: str, shape: Any) -> Any:
    try:
        return msgspec.msgpack.decode(base64.urlsafe_b64decode(cursor), type=shape)
    except ValueError:
        message = "expected the `next_cursor` of an earlier page"
        raise InvalidEventError("invalid_field", message, "cursor") from None
