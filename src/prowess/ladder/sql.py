"""Statements at the driver's level: what a database must offer, and how SQLite does."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from time import monotonic, sleep
from typing import Any, ClassVar

from prowess.ladder.schema import columns_of

Values = Sequence[Any]

WAIT_SECONDS = 120
"""How long a write waits for another, which may be a large import or correction."""


class Sql(ABC):
    """One connection. Statements mark their values with `?`."""

    on_connect: ClassVar[tuple[str, ...]]
    begin_reading: ClassVar[str]
    begin_writing: ClassVar[str]
    lock_database: ClassVar[str]
    """A statement after which no other transaction gets past the same statement."""
    lock_row: ClassVar[str]
    """The ending of a SELECT that keeps other writers off its row."""
    begin_unless_busy: ClassVar[str]
    lock_row_unless_busy: ClassVar[str]
    """These two start a write that fails at once where it would wait for another."""
    list_tables: ClassVar[str]

    def __init__(self, connection: Any) -> None:
        self.connection = connection

    @abstractmethod
    def run(self, statement: str, *values: Any) -> list[Any]:
        """Runs a statement and gives its rows."""

    def change(self, table: str, statement: str, *values: Any) -> None:
        """Runs a statement that changes one table and reads no other, now or before the next that could tell."""
        self.run(statement, *values)

    def commit(self) -> None:
        self.connection.commit()

    @abstractmethod
    def stream(self, statement: str, *values: Any) -> Iterator[Any]:
        """The rows of a query, with only a few in memory at a time."""

    @abstractmethod
    def insert(self, table: str, rows: Iterable[Values]) -> None:
        """Adds rows that hold every column of the table."""

    @abstractmethod
    def update(self, table: str, columns: tuple[str, ...], rows: Sequence[Values]) -> None:
        """Sets columns by id. Each row is an id and then the values."""

    @abstractmethod
    def lookup(self, columns: str, table: str, where: str, keys: Sequence[Values]) -> list[Any]:
        """Selects once for each key, whose parts `where` calls w.column1, w.column2 and so on."""

    @abstractmethod
    def evaluate(self, expressions: str, keys: Sequence[Values]) -> list[Any]:
        """A row for each key, whose parts the expressions name as in `lookup`."""

    @abstractmethod
    def delete(self, table: str, where: str, keys: Sequence[Values]) -> None:
        """Deletes the rows that `lookup` would find."""

    @abstractmethod
    def purge(self) -> None:
        """Outside a transaction, clears old copies of players' names out of the database's files."""


class Sqlite(Sql):
    on_connect = (
        f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}",
        "PRAGMA synchronous = FULL",  # an acknowledged match survives a power cut
        "PRAGMA secure_delete = ON",  # an erased name does not linger in free space
        "PRAGMA cache_size = -65536",
        "PRAGMA wal_autocheckpoint = 60000",
        f"PRAGMA journal_size_limit = {256 * 2**20}",
    )
    begin_reading = "BEGIN"
    begin_writing = "BEGIN IMMEDIATE"
    lock_database = "SELECT 1"
    lock_row = lock_row_unless_busy = ""
    begin_unless_busy = "BEGIN"
    list_tables = "SELECT name FROM sqlite_master WHERE type = 'table'"

    def run(self, statement: str, *values: Any) -> list[Any]:
        rows: list[Any] = self.connection.execute(statement, values).fetchall()
        return rows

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

    def evaluate(self, expressions: str, keys: Sequence[Values]) -> list[Any]:
        return self._over(keys, f"SELECT {expressions} FROM (VALUES {{}}) w")

    def delete(self, table: str, where: str, keys: Sequence[Values]) -> None:
        found = f"SELECT {table}.rowid FROM (VALUES {{}}) w CROSS JOIN {table} WHERE {where}"
        self._over(keys, f"DELETE FROM {table} WHERE rowid IN ({found})")

    def purge(self) -> None:
        # It waits for readers and writers, but gives up at once if another checkpoint is under way.
        deadline = monotonic() + WAIT_SECONDS
        while self.run("PRAGMA wal_checkpoint(TRUNCATE)")[0][0] and monotonic() < deadline:
            sleep(0.01)

    def _over(self, rows: Iterable[Values], template: str) -> list[Any]:
        """Runs a statement with many rows in its VALUES, which is faster than `executemany`."""
        found, rest = [], iter(rows)
        while chunk := list(islice(rest, 256)):
            while chunk:
                # Few sizes mean few statements to prepare.
                size = 1 << len(chunk).bit_length() - 1
                statement = with_values(template, len(chunk[0]), size)
                found += self.connection.execute(statement, [*chain.from_iterable(chunk[:size])]).fetchall()
                del chunk[:size]
        return found


@lru_cache(maxsize=512)
def with_values(template: str, width: int, height: int) -> str:
    return template.format(", ".join([f"({', '.join('?' * width)})"] * height))
