"""SQLite: its statements, and the care of its write-ahead log."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from time import monotonic, sleep
from typing import Any

from prowess.ladder.store.schema import columns_of
from prowess.ladder.store.sql import WAIT_SECONDS, Sql, Values, with_values
from prowess.model.errors import StorageError

OLDEST_VERSION = (3, 35, 0)
"""The first with both `UPDATE ... FROM` and `RETURNING`."""

LOG_BYTES = 8 * 2**20
"""Once the write-ahead log is longer than this, it is copied back into the database."""

_PRAGMAS = (
    "synchronous = FULL",  # An acknowledged match survives a power cut,
    "fullfsync = ON",  # also on macOS, whose plain fsync leaves it in the drive's cache.
    "secure_delete = ON",  # An erased name does not linger in free space.
    "cache_size = -65536",
    "wal_autocheckpoint = 0",  # See `Sqlite.checkpoint`.
    f"journal_size_limit = {LOG_BYTES}",
)
_ROWS_IN_A_STATEMENT = 256
_PAGES_AT_ONCE = 500
_RETRY_SECONDS = 0.001


class Sqlite(Sql):
    begin_reading = "BEGIN"
    begin_writing = "BEGIN IMMEDIATE"
    lock_database = "SELECT 1"
    lock_row = lock_row_unless_busy = ""
    # To SQLite this is the same as `begin_writing`. It is spelt differently so that `_execute` does not retry it.
    begin_unless_busy = "BEGIN IMMEDIATE TRANSACTION"
    list_tables = "SELECT name FROM sqlite_master WHERE type = 'table'"

    def prepare(self) -> None:
        if sqlite3.sqlite_version_info < OLDEST_VERSION:
            raise StorageError(
                f"ladders need SQLite {'.'.join(map(str, OLDEST_VERSION))} or newer, and this Python has "
                f"{sqlite3.sqlite_version}: install a newer Python, or use PostgreSQL"
            )
        for pragma in _PRAGMAS:
            self.run(f"PRAGMA {pragma}")

    def run(self, statement: str, *values: Any) -> list[Any]:
        return self._execute(statement, values)

    def shrink(self) -> bool:
        # A file that format 1 made cannot shrink in steps, and keeps its free pages for later matches.
        if not self.run("PRAGMA auto_vacuum")[0][0]:
            return False
        for _ in range(min(_PAGES_AT_ONCE, self.run("PRAGMA freelist_count")[0][0])):
            self.run("PRAGMA incremental_vacuum(1)")
        return bool(self.run("PRAGMA freelist_count")[0][0])

    @contextmanager
    def without_wiping(self) -> Iterator[None]:
        self.run("PRAGMA secure_delete = FAST")
        try:
            yield
        finally:
            self.run("PRAGMA secure_delete = ON")

    def stream(self, statement: str, *values: Any) -> Iterator[Any]:
        yield from self.connection.execute(statement, values)

    def insert(self, table: str, rows: Iterable[Values]) -> None:
        # OR ROLLBACK spares SQLite a journal for undoing just this statement.
        self._over(rows, f"INSERT OR ROLLBACK INTO {table} ({columns_of(table)}) VALUES {{}}")

    def update(self, table: str, columns: tuple[str, ...], rows: Sequence[Values]) -> None:
        changes = ", ".join(f"{name} = w.column{index}" for index, name in enumerate(columns, 2))
        self._over(rows, f"UPDATE OR ROLLBACK {table} SET {changes} FROM (VALUES {{}}) w WHERE id = w.column1")

    def lookup(self, columns: str, table: str, where: str, keys: Sequence[Values]) -> list[Any]:
        return self._over(keys, f"SELECT {columns} FROM (VALUES {{}}) w CROSS JOIN {table} WHERE {where}")

    def lookup_first(self, columns: str, table: str, selection: str, keys: Sequence[Values]) -> list[Any]:
        return self.lookup(columns, table, f"{table}.rowid IN (SELECT rowid FROM {table} WHERE {selection})", keys)

    def evaluate(self, expressions: str, keys: Sequence[Values]) -> list[Any]:
        return self._over(keys, f"SELECT {expressions} FROM (VALUES {{}}) w")

    def delete(self, table: str, where: str, keys: Sequence[Values]) -> None:
        found = f"SELECT {table}.rowid FROM (VALUES {{}}) w CROSS JOIN {table} WHERE {where}"
        self._over(keys, f"DELETE FROM {table} WHERE rowid IN ({found})")

    def checkpoint(self, other: "Sqlite") -> bool:
        """Copies the write-ahead log back into the database, and says whether readers let all of it be copied.

        Up to SQLite 3.51.2, a checkpoint that races a write can corrupt the database: see "The WAL-Reset Bug"
        on sqlite.org/wal.html. So this connection holds the write lock while another runs the checkpoint.
        SQLite's own automatic checkpoints hold no such lock, and its other modes go on without it when it is busy.
        """
        self.run(self.begin_writing)
        try:
            ((busy, written, copied),) = other.run("PRAGMA wal_checkpoint(PASSIVE)")
        finally:
            self.connection.rollback()
        return not busy and written == copied

    def empty_log(self, other: "Sqlite", path: str) -> bool:
        """Tries once to leave no old page in the write-ahead log, and says whether that worked."""
        if not self.checkpoint(other):
            return False
        # The first write after a full checkpoint starts the log again, and cuts the file to the limit.
        self.run("PRAGMA journal_size_limit = 0")
        try:
            self.run(f"PRAGMA user_version = {self.run('PRAGMA user_version')[0][0]}")
        finally:
            self.run(f"PRAGMA journal_size_limit = {LOG_BYTES}")
        return bool(log_size(path) < 2 * self.run("PRAGMA page_size")[0][0])

    def _execute(self, statement: str, values: Values) -> list[Any]:
        """Waits for a lock by trying often. SQLite's own waiting sleeps so long that it misses short gaps."""
        deadline = monotonic() + WAIT_SECONDS
        while True:
            try:
                rows: list[Any] = self.connection.execute(statement, values).fetchall()
                return rows
            except sqlite3.OperationalError as error:
                passing = error.sqlite_errorcode in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)
                if not passing or statement == self.begin_unless_busy or monotonic() > deadline:
                    raise
            sleep(_RETRY_SECONDS)

    def _over(self, rows: Iterable[Values], template: str) -> list[Any]:
        """Runs a statement with many rows in its VALUES, which is faster than `executemany`."""
        found, rest = [], iter(rows)
        while chunk := list(islice(rest, _ROWS_IN_A_STATEMENT)):
            while chunk:
                # Powers of two keep the number of different statements small.
                size = 1 << len(chunk).bit_length() - 1
                statement = with_values(template, len(chunk[0]), size)
                found += self._execute(statement, [*chain.from_iterable(chunk[:size])])
                del chunk[:size]
        return found


def log_size(path: str) -> int:
    """The bytes in the write-ahead log of a database that is open."""
    return os.path.getsize(f"{path}-wal")


@contextmanager
def lock_file(path: str) -> Iterator[bool]:
    """Tries to lock an empty file until the block or the process ends. SQLite knows how on every system."""
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
        try:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN IMMEDIATE")
            locked = True
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            locked = False
        yield locked
