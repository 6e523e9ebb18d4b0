"""Opens the archive's database, and holds all that differs between SQLite and PostgreSQL."""

import secrets
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Final

import sqlalchemy as sql
from sqlalchemy import URL, ColumnElement, Connection, Select, TableClause

from pincite.plugins.extras import import_extra
from pincite_streams.archive.tables import FORMAT, IDENTITY, WORDS
from pincite_streams.errors import SettingsError, StreamsError

FILE_NAME: Final = "archive.sqlite"

_VERSIONS: Final = sql.table("pincite_format", sql.column("version_num"))
_WAIT_SECONDS: Final = 10
_VALUES_A_QUERY: Final = 1000
_PRAGMAS: Final = """
    PRAGMA journal_mode = WAL;
    PRAGMA journal_size_limit = 67108864;
    PRAGMA wal_autocheckpoint = 10000;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    PRAGMA cache_size = -16384;
"""
# One writer at a time. PostgreSQL ends the session of one that stalls with the lock.
_LOCKS: Final = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": f"""SELECT set_config('idle_in_transaction_session_timeout', '60s', true),
        set_config('lock_timeout', '{_WAIT_SECONDS}s', true), pg_advisory_xact_lock(hashtext('pincite'))""",
}
_LIBPQ_DEFAULTS: Final = {"connect_timeout": "5", "keepalives_idle": "15", "tcp_user_timeout": "30000"}


class ArchiveUnavailableError(StreamsError):
    """The archive cannot be used just now. Trying again later may work."""


def parse_url(text: str) -> URL:
    with suppress(sql.exc.ArgumentError, ValueError):
        url = sql.make_url(text)
        if url.get_backend_name() in ("postgres", "postgresql"):
            import_extra("psycopg", "postgres")
            return url.set(drivername="postgresql+psycopg", query={**_LIBPQ_DEFAULTS, **url.query})
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return file_url(Path(str(url.database)))
    # Not the value, which may hold a password.
    raise SettingsError("database: expected postgresql://USER@HOST/NAME or sqlite:///PATH")


def file_url(path: Path | None) -> URL:
    """Without a path, a database in memory, for one thread."""
    return URL.create("sqlite", database=str(path) if path else None)


class Database:
    """Connects when it is first used, and again after a failure. Any thread may use it."""

    def __init__(self, url: URL, *, create: bool = True) -> None:
        self.is_file = url.get_backend_name() == "sqlite"
        self.place = (
            url.database if self.is_file else f"{url.host or ''}:{url.port or 5432}/{url.database or ''}"
        )
        self._create, self._is_current = create, False
        self._turn = threading.Lock()
        options: dict[str, Any] = {"pool_pre_ping": True, "pool_timeout": _WAIT_SECONDS}
        if self.is_file:
            options = {"connect_args": {"timeout": _WAIT_SECONDS}}
        self._engine = sql.create_engine(url, hide_parameters=True, **options)
        if self.is_file:
            sql.event.listen(self._engine, "connect", lambda raw, _: raw.executescript(_PRAGMAS))
            if create and url.database:
                Path(url.database).touch(0o600)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db:
                if not self._is_current:
                    self._bring_up_to_date(db)
                yield db
        except (sql.exc.DBAPIError, sql.exc.TimeoutError) as error:
            self._is_current = False
            # Later lines may quote a row.
            cause = str(getattr(error, "orig", "no connection is free")).strip().partition("\n")[0]
            raise ArchiveUnavailableError(f"the archive's database {self.place} failed: {cause}") from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction, which is committed if the block ends well."""
        with self.reading() as db, self._turn:
            db.exec_driver_sql(_LOCKS[db.dialect.name])
            yield db
            db.commit()

    def identity(self) -> str:
        with self.reading() as db:
            return str(db.scalar(sql.select(IDENTITY)))

    def drop_deleted_pages(self) -> None:
        """SQLite's log keeps pages as they were before a deletion."""
        if self.is_file:
            with self.reading() as db, self._turn:
                db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _bring_up_to_date(self, db: Connection) -> None:
        found = db.scalar(sql.select(_VERSIONS)) if sql.inspect(db).has_table(_VERSIONS.name) else None
        if found is None and not self._create:
            raise SettingsError(f"{self.place} holds no archive; `pincite analytics` makes it")
        if found and int(found) > int(FORMAT):
            raise StreamsError(f"the archive {self.place} has format {found}, of a later pincite; upgrade")
        if found != FORMAT:
            db.exec_driver_sql(_LOCKS[db.dialect.name])
            _migrate(db)
        db.commit()
        self._is_current = True


def _migrate(db: Connection) -> None:
    from alembic import command, config

    settings = config.Config(attributes={"connection": db, "version_table": _VERSIONS.name})
    settings.set_main_option("script_location", f"{__package__}:migrations")
    command.upgrade(settings, FORMAT)
    if not db.scalar(sql.select(IDENTITY)):
        put(db, IDENTITY, [(f"{time.time_ns():016x}{secrets.token_hex(4)}", 0)])


def big_number(value: int) -> sql.BindParameter[int]:
    """PostgreSQL would take a plain one for 32 bits."""
    return sql.literal(value, sql.BigInteger)


def put(db: Connection, table: TableClause, rows: Sequence[Sequence[object]], on_conflict: str = "") -> None:
    """Insert rows that have every column. `on_conflict` is the SQL that follows ON CONFLICT."""
    ending = on_conflict and f"ON CONFLICT {on_conflict}"
    marks = ", ".join(["?" if db.dialect.name == "sqlite" else "%s"] * len(table.c))
    if rows:
        statement = f"INSERT INTO {table.name} ({', '.join(table.c.keys())}) VALUES ({marks}) {ending}"
        db.exec_driver_sql(statement, [tuple(row) for row in rows])


def where_in(
    db: Connection, query: Select[Any], column: ColumnElement[Any], values: Iterable[Any]
) -> list[Any]:
    """The rows in which `column` has one of the values, however many those are."""
    wanted, query = list(values), query.where(column.in_(sql.bindparam("wanted", expanding=True)))
    return [
        row
        for at in range(0, len(wanted), _VALUES_A_QUERY)
        for row in db.execute(query, {"wanted": wanted[at : at + _VALUES_A_QUERY]}).all()
    ]


def with_words(db: Connection, digests: str) -> Select[Any]:
    """The ids of the answers that have all these words, which are parted by spaces."""
    condition = "string_to_array(words, ' ') @> string_to_array(:words, ' ')"
    matches = sql.text(f"{WORDS.name} MATCH :words" if db.dialect.name == "sqlite" else condition)
    return sql.select(WORDS.c.rowid).where(matches.bindparams(words=digests))
