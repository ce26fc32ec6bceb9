"""Connections, transactions and the version of the stored format."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Lock
from time import monotonic, sleep, time
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from prowess.files import PathName
from prowess.ladder.store.location import engine_for, locate
from prowess.ladder.store.postgres import Postgres
from prowess.ladder.store.schema import REVISION, TABLES, VERSION_TABLE
from prowess.ladder.store.sql import Sql
from prowess.ladder.store.sqlite import LOG_BYTES, Sqlite, lock_file, log_size
from prowess.model.errors import NotFoundError, StorageError

_ALEMBIC = Lock()  # It keeps its context in module globals.
_READ_ONLY = "25006"
"""PostgreSQL's code for a write on a server that only reads, such as the old primary after a failover."""
_LOCKED = "55P03"
_LOCK_RETRY_SECONDS = 0.02


class BusyError(StorageError):
    """Someone else holds a lock."""


class ClashError(StorageError):
    """Someone else has just stored a row with the same key."""


class Storage:
    """A pool of connections to a SQLite file or a PostgreSQL database in this release's format."""

    def __init__(
        self, location: PathName, create: bool = True, clock: Callable[[], float] = time, migrate: bool = True
    ) -> None:
        self.clock = clock
        place = locate(os.fspath(location))
        self.path, self.label = place.path, place.label
        if self.path and not create and not os.path.exists(self.path):
            raise NotFoundError(f"there is no database at {self.path}: `prowess ladder create` makes one")
        self._dialect = Sqlite if self.path else Postgres
        # The spare pool serves checkpoints and long-held locks, which must not wait for the first.
        self._engine, self._spare = engine_for(place), engine_for(place)
        self._errors = (self._engine.dialect.loaded_dbapi.Error, SQLAlchemyError)
        for engine in (self._engine, self._spare):
            sa.event.listen(engine, "connect", lambda connection, _: self._dialect(connection).prepare())
        try:
            if migrate:
                self._migrate(create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Closes the connections."""
        self._spare.dispose()
        self._engine.dispose()

    def query(self, statement: str, *values: Any) -> list[Any]:
        """The rows of one statement that only reads."""
        connection, _, rows = self._start(statement, values)
        connection.close()
        return rows

    def ping(self, write: bool = False) -> None:
        """Raises StorageError unless the database answers and, with `write`, can commit a change."""
        self.query(f"SELECT 1 FROM {VERSION_TABLE}")
        if write:
            with suppress(BusyError), self.writing(wait=False) as sql:
                # SQLite would skip an update that changes nothing.
                sql.run(sql.lock_database)
                sql.run(f"DELETE FROM {VERSION_TABLE} WHERE version_num = ?", REVISION)
                sql.run(f"INSERT INTO {VERSION_TABLE} VALUES (?) ON CONFLICT DO NOTHING", REVISION)

    def reading(self) -> "Transaction":
        """A transaction that sees one moment of the database, and waits for no writer."""
        return Transaction(self, self._dialect.begin_reading)

    def writing(self, wait: bool = True) -> "Transaction":
        """A transaction that is committed, durably, if its block ends without an error."""
        return Transaction(self, self._dialect.begin_writing if wait else self._dialect.begin_unless_busy)

    @contextmanager
    def connected(self) -> Iterator[Sql]:
        """A connection outside any transaction."""
        connection, sql, _ = self._start("SELECT 1", ())
        try:
            yield sql
        except self._errors as error:
            connection.invalidate()
            raise self._failure(error) from error
        finally:
            connection.close()

    @contextmanager
    def exclusively(self, number: int, wait: bool) -> Iterator[None]:
        """Holds a numbered lock, across transactions. The system frees it if the process dies."""
        try:
            while True:
                with lock_file(f"{self.path}-lock{number}") if self.path else self._advisory_lock(number) as locked:
                    if locked:
                        yield
                        return
                if not wait:
                    raise BusyError("another correction is under way")
                sleep(_LOCK_RETRY_SECONDS)
        except self._errors as error:
            raise self._failure(error) from error

    @contextmanager
    def _advisory_lock(self, number: int) -> Iterator[bool]:
        key = f"hashtext(current_schema()), {number}"
        connection, sql, ((locked,),) = self._start(f"SELECT pg_try_advisory_lock({key})", (), self._spare)
        try:
            yield locked
        finally:
            try:
                sql.run("SELECT pg_advisory_unlock_all()")
            except self._errors:
                connection.invalidate()
            connection.close()

    def purge(self, tables: Sequence[str], patience: float = 0) -> bool:
        """Clears old copies of these tables' rows out of the files. False means that a reader still needs them."""
        if not self.path:
            with self.connected() as sql:
                # ANALYZE also replaces the sample values that the planner shows in pg_stats.
                sql.run(f"VACUUM (ANALYZE) {', '.join(tables)}")
            return True
        deadline = monotonic() + patience
        with self._two_connections() as (sql, other):
            while not (emptied := sql.empty_log(other, self.path)) and monotonic() < deadline:
                sleep(0.05)
        return emptied

    def _committed(self) -> None:
        """Keeps SQLite's write-ahead log short. After a failure the log keeps its pages for a later try."""
        with suppress(StorageError, OSError):
            if self.path and log_size(self.path) > LOG_BYTES:
                with self._two_connections() as (sql, other):
                    sql.checkpoint(other)

    @contextmanager
    def _two_connections(self) -> Iterator[tuple[Sqlite, Sqlite]]:
        with self.connected() as sql, closing(self._spare.raw_connection()) as other:
            yield Sqlite(sql.connection), Sqlite(other.dbapi_connection)

    def _start(
        self, statement: str, values: Any, pool: sa.Engine | None = None, again: bool = True
    ) -> tuple[Any, Sql, list[Any]]:
        """Takes a connection from the pool and runs a statement that is safe to repeat."""
        connection, pool = None, pool or self._engine
        try:
            connection = pool.raw_connection()
            sql = self._dialect(connection.dbapi_connection)
            return connection, sql, sql.run(statement, *values)
        except BaseException as error:
            lost = connection is not None and getattr(connection.dbapi_connection, "broken", False)
            if connection is not None:
                connection.invalidate()
            if not isinstance(error, self._errors):
                raise
            if lost and again:
                # The server has restarted, so the pool's other connections are dead too.
                pool.dispose()
                return self._start(statement, values, pool, again=False)
            raise self._failure(error) from error

    def _failure(self, error: BaseException) -> StorageError:
        cause = error.orig if isinstance(error, DBAPIError) else error
        if getattr(cause, "sqlstate", None) == _READ_ONLY:
            self._engine.dispose()  # New connections will find the server that now takes writes.
            self._spare.dispose()
        summary = str(cause).strip().partition("\n")[0]
        busy = getattr(cause, "sqlstate", None) == _LOCKED or getattr(cause, "sqlite_errorname", "") == "SQLITE_BUSY"
        clash = isinstance(cause, self._engine.dialect.loaded_dbapi.IntegrityError)
        return (BusyError if busy else ClashError if clash else StorageError)(
            f"cannot use the database {self.label}: {summary}"
        )

    def _migrate(self, create: bool) -> None:
        with self.reading() as sql:
            tables = {name for (name,) in sql.run(sql.list_tables)}
            stored = sql.run(f"SELECT version_num FROM {VERSION_TABLE}") if VERSION_TABLE in tables else []
        if stored and not (stored[0][0].isdecimal() and int(stored[0][0]) <= int(REVISION)):
            raise StorageError(
                f"{self.label} was written by a newer Prowess (format {stored[0][0]}; this one knows "
                f"{REVISION}). It was left untouched: upgrade Prowess to open it"
            )
        if not stored and not create:
            raise NotFoundError(f"there are no ladders in {self.label}: `prowess ladder create` makes one")
        if not stored and (taken := tables.intersection([*TABLES, "fences"])):
            raise StorageError(
                f"{self.label} has another program's table {min(taken)!r}: give Prowess a database of its own"
            )
        if self.path:
            if not tables:
                self.query("PRAGMA page_size = 8192")  # Runs of history leave less of a larger page unused.
                self.query("PRAGMA auto_vacuum = INCREMENTAL")
            # In this mode readers and a writer do not wait for each other. Some ways of copying a file lose it.
            self.query("PRAGMA journal_mode = WAL")
        try:
            if stored != [(REVISION,)]:
                self._upgrade()
        except self._errors as error:
            raise self._failure(error) from error

    def _upgrade(self) -> None:
        from alembic.command import upgrade
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
        with _ALEMBIC, self._engine.begin() as connection:
            sql = self._dialect(connection.connection.dbapi_connection)
            sql.run(sql.begin_writing)
            sql.run(sql.lock_database)
            config.attributes.update(connection=connection, version_table=VERSION_TABLE)
            upgrade(config, REVISION)


class Transaction:
    """A block of statements on one connection, whose driver errors come out as StorageError."""

    def __init__(self, storage: Storage, begin: str) -> None:
        self._storage, self._begin = storage, begin

    def __enter__(self) -> Sql:
        self._connection, self._sql, _ = self._storage._start(self._begin, ())
        return self._sql

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        errors = self._storage._errors
        try:
            if error is None:
                self._sql.commit()
            else:
                self._sql.connection.rollback()
        except BaseException as failure:
            self._connection.invalidate()
            if not isinstance(failure, errors):
                raise
            error = error or failure
        finally:
            self._connection.close()
        if isinstance(error, errors):
            raise self._storage._failure(error) from error
        if error is None and self._begin != self._sql.begin_reading:
            self._storage._committed()
