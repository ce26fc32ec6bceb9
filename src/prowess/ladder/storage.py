"""Connections, transactions and the version of the stored format."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from math import inf
from pathlib import Path
from threading import Lock, Thread
from time import monotonic, time
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from prowess.files.whole import PathName, whole_file
from prowess.ladder.schema import REVISION, TABLES, VERSION_TABLE, columns_of
from prowess.ladder.sql import WAIT_SECONDS, Sql, Sqlite
from prowess.model.errors import FileError, InvalidInputError, NotFoundError, ProwessError, StorageError

_ALEMBIC = Lock()  # it keeps its context in module globals
_CHECKPOINT_COMMITS, _CHECKPOINT_SECONDS = 8, 0.1
"""The least between two checkpoints in the background."""


class Storage:
    """A pool of connections to a SQLite file or a PostgreSQL database in this release's format."""

    def __init__(self, location: PathName, create: bool = True, clock: Callable[[], float] = time) -> None:
        self.clock = clock
        url = _url_of(os.fspath(location))
        self.path = url.database if url.drivername == "sqlite" else None
        self.label = self.path or url.set(drivername="postgresql", query={}).render_as_string()
        if self.path and not create and not os.path.exists(self.path):
            raise NotFoundError(f"there is no database at {self.path}: `prowess ladder create` makes one")
        self._checkpointer: Thread | None = None
        self._commits, self._checkpoint_due = 0, monotonic() + _CHECKPOINT_SECONDS
        self._dialect = Sqlite if self.path else _postgres()
        self._engine, self._spare = _engine_for(url), _engine_for(url)
        self._errors = (self._engine.dialect.loaded_dbapi.Error, SQLAlchemyError)
        for engine in (self._engine, self._spare):
            sa.event.listen(engine, "connect", self._prepare)
        try:
            self._migrate(create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Closes the connections."""
        if self._checkpointer:
            self._checkpointer.join()
        self._spare.dispose()
        self._engine.dispose()

    def query(self, statement: str, *values: Any) -> list[Any]:
        """The rows of one statement that only reads."""
        connection, _, rows = self._start(statement, values)
        connection.close()
        return rows

    def ping(self) -> None:
        """Raises StorageError unless the database answers."""
        self.query(f"SELECT 1 FROM {VERSION_TABLE}")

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

    def backup(self, path: PathName) -> None:
        """Copies every ladder and key, as of one moment, to a SQLite file. Writers need not stop."""
        if os.path.exists(f"{os.path.realpath(path)}-wal"):
            raise FileError(f"{path} is a database that is in use: back up to another file")
        if os.path.isfile(path) and os.path.getsize(path) and not self._is_ahead_of(path):
            raise FileError(f"{path} is not an earlier backup of this database, and would be lost: name another file")
        with whole_file(path) as draft, closing(Storage(draft)) as copy:
            with self.reading() as source, copy.writing() as target:
                for table in TABLES:
                    target.insert(table, source.stream(f"SELECT {columns_of(table)} FROM {table}"))
            # Closing would do the same, but would not say if the disk is full.
            with copy.connected() as target:
                target.purge()

    def _is_ahead_of(self, path: PathName) -> bool:
        """Whether a file is a database with only this one's ladders, none of them newer."""
        versions = "SELECT name, version FROM ladders"
        try:
            with closing(Storage(path, create=False)) as other:
                theirs = other.query(versions)
        except ProwessError:
            return False
        ours = dict(self.query(versions))
        return all(version <= ours.get(name, -1) for name, version in theirs)

    def _committed(self) -> None:
        """Now and then copies SQLite's write-ahead log back in another thread, so that no commit stalls for it."""
        self._commits += 1
        if self.path and self._commits >= _CHECKPOINT_COMMITS and monotonic() > self._checkpoint_due:
            self._commits, self._checkpoint_due = 0, inf
            checkpointer = Thread(target=self._checkpoint, daemon=True)
            checkpointer.start()
            self._checkpointer = checkpointer

    def _checkpoint(self) -> None:
        # Taking the pool's connection would send the writer to another, whose cache of pages is stale.
        # After a failure the log keeps the pages, and a later checkpoint will try again.
        with suppress(*self._errors), closing(self._spare.raw_connection()) as connection:
            connection.cursor().execute("PRAGMA wal_checkpoint(PASSIVE)")
        self._checkpoint_due = monotonic() + _CHECKPOINT_SECONDS

    def _start(self, statement: str, values: Any, again: bool = True) -> tuple[Any, Sql, list[Any]]:
        """Takes a connection from the pool and runs a statement that is safe to repeat."""
        connection = None
        try:
            connection = self._engine.raw_connection()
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
                self._engine.dispose()
                return self._start(statement, values, again=False)
            raise self._failure(error) from error

    def _failure(self, error: BaseException) -> StorageError:
        cause = error.orig if isinstance(error, DBAPIError) else error
        summary = str(cause).strip().partition("\n")[0]
        return StorageError(f"cannot use the database {self.label}: {summary}")

    def _prepare(self, connection: Any, _: Any) -> None:
        for statement in self._dialect.on_connect:
            connection.execute(statement)

    def _migrate(self, create: bool) -> None:
        with self.reading() as sql:
            tables = {name for (name,) in sql.run(sql.list_tables)}
            stored = sql.run(f"SELECT version_num FROM {VERSION_TABLE}") if VERSION_TABLE in tables else []
        if stored == [(REVISION,)]:
            return
        if stored and not (stored[0][0].isdecimal() and int(stored[0][0]) < int(REVISION)):
            raise StorageError(
                f"{self.label} was written by a newer Prowess (format {stored[0][0]}; this one knows "
                f"{REVISION}). It was left untouched: upgrade Prowess to open it"
            )
        if not stored and not create:
            raise NotFoundError(f"there are no ladders in {self.label}: `prowess ladder create` makes one")
        if not stored and (taken := tables.intersection(TABLES)):
            raise StorageError(
                f"{self.label} has another program's table {min(taken)!r}: give Prowess a database of its own"
            )
        try:
            self._upgrade()
        except self._errors as error:
            raise self._failure(error) from error

    def _upgrade(self) -> None:
        from alembic.command import upgrade
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
        with _ALEMBIC, self._engine.connect() as connection:
            if self.path:
                self._use_write_ahead_log(connection)
            connection.exec_driver_sql(self._dialect.begin_writing)
            connection.exec_driver_sql(self._dialect.lock_database)
            config.attributes["connection"] = connection
            upgrade(config, REVISION)
            connection.exec_driver_sql("COMMIT")

    def _use_write_ahead_log(self, connection: sa.Connection) -> None:
        """The mode in which readers and a writer do not wait for each other."""
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        except sa.exc.OperationalError:
            # SQLite does not wait for another process that is making the same change; a write does.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            connection.exec_driver_sql("COMMIT")
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")


class Transaction:
    """A block of statements on one connection, whose driver errors come out as StorageError."""

    def __init__(self, storage: Storage, begin: str) -> None:
        self._storage, self._begin = storage, begin
        self.keep = True
        """Set to false to roll back at the end."""

    def __enter__(self) -> Sql:
        self._connection, self._sql, _ = self._storage._start(self._begin, ())
        return self._sql

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        errors = self._storage._errors
        try:
            if error is None and self.keep:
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


def _url_of(location: str) -> sa.URL:
    try:
        url = sa.make_url(location) if "://" in location else sa.URL.create("sqlite", database=location)
    except (ArgumentError, ValueError):
        raise InvalidInputError("a database URL looks like postgresql://user:password@host/name") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InvalidInputError("a database is the path of a file, or a URL that starts with postgresql://")
    return sa.URL.create("sqlite", database=os.path.abspath(os.path.expanduser(url.database or "")))


def _engine_for(url: sa.URL) -> sa.Engine:
    # Transactions are begun by hand, so that each says at once whether it reads or writes.
    options: dict[str, Any] = {"isolation_level": None, "cached_statements": 512}
    if url.drivername != "sqlite":
        patience = {"connect_timeout": 10, "keepalives_idle": 15, "tcp_user_timeout": 60_000}
        options = {key: value for key, value in patience.items() if key not in url.query}
        options |= {"autocommit": True, "prepare_threshold": 1}
    return sa.create_engine(
        url,
        connect_args=options,
        pool_size=16,
        max_overflow=16,
        pool_timeout=WAIT_SECONDS,
        pool_use_lifo=True,
        pool_reset_on_return=None,
    )


def _postgres() -> type[Sql]:
    try:
        from prowess.ladder.postgres import Postgres
    except ImportError:
        raise StorageError("PostgreSQL needs its driver: pip install 'prowess[postgres]'") from None
    return Postgres
