"""Statements at the driver's level: all that differs between SQLite and PostgreSQL."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, ClassVar

from prowess.ladder.schema import TABLES, columns_of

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
        "PRAGMA journal_size_limit = 67108864",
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
        return iter(self.connection.execute(statement, values))

    def insert(self, table: str, rows: Iterable[Values]) -> None:
        # OR ROLLBACK spares SQLite a journal for undoing just this statement.
        self._over(rows, f"INSERT OR ROLLBACK INTO {table} ({columns_of(table)}) VALUES {{}}")

    def update(self, table: str, columns: tuple[str, ...], rows: Sequence[Values]) -> None:
        changes = ", ".join(f"{name} = w.column{index}" for index, name in enumerate(columns, 2))
        self._over(
            rows, f"UPDATE OR ROLLBACK {table} SET {changes} FROM (VALUES {{}}) w WHERE id = w.column1"
        )

    def lookup(self, columns: str, table: str, where: str, keys: Sequence[Values]) -> list[Any]:
        return self._over(keys, f"SELECT {columns} FROM (VALUES {{}}) w CROSS JOIN {table} WHERE {where}")

    def evaluate(self, expressions: str, keys: Sequence[Values]) -> list[Any]:
        return self._over(keys, f"SELECT {expressions} FROM (VALUES {{}}) w")

    def delete(self, table: str, where: str, keys: Sequence[Values]) -> None:
        found = f"SELECT {table}.rowid FROM (VALUES {{}}) w CROSS JOIN {table} WHERE {where}"
        self._over(keys, f"DELETE FROM {table} WHERE rowid IN ({found})")

    def purge(self) -> None:
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def _over(self, rows: Iterable[Values], template: str) -> list[Any]:
        """Runs a statement with many rows in its VALUES, which is faster than `executemany`."""
        found, rest = [], iter(rows)
        while chunk := list(islice(rest, 256)):
            while chunk:
                # Few sizes mean few statements to prepare.
                size = 1 << len(chunk).bit_length() - 1
                statement = _with_values(template, len(chunk[0]), size)
                found += self.connection.execute(statement, [*chain.from_iterable(chunk[:size])]).fetchall()
                del chunk[:size]
        return found


class Postgres(Sql):
    on_connect = (
        f"SET lock_timeout = '{WAIT_SECONDS}s'",
        "SET jit = off",
        # Every query has an index made for it; stale statistics must not argue otherwise.
        "SET enable_seqscan = off",
        "SET enable_bitmapscan = off",
        "SET enable_hashjoin = off",
        "SET enable_mergejoin = off",
        "SET plan_cache_mode = force_generic_plan",
    )
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    begin_writing = begin_unless_busy = "BEGIN ISOLATION LEVEL READ COMMITTED"
    lock_database = "SELECT pg_advisory_xact_lock(hashtext('prowess'))"
    lock_row = " FOR UPDATE"
    lock_row_unless_busy = " FOR UPDATE NOWAIT"
    list_tables = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"

    def run(self, statement: str, *values: Any) -> list[Any]:
        cursor = self.connection.execute(_for_psycopg(statement), values, binary=True)
        return cursor.fetchall() if cursor.rownumber is not None else []

    def stream(self, statement: str, *values: Any) -> Iterator[Any]:
        self.run(f"DECLARE stream NO SCROLL CURSOR FOR {statement}", *values)
        while rows := self.connection.execute("FETCH 5000 stream", binary=True, prepare=False).fetchall():
            yield from rows
        self.run("CLOSE stream")

    def insert(self, table: str, rows: Iterable[Values]) -> None:
        rest = iter(rows)
        first = list(islice(rest, 9))
        target = f"{table} ({columns_of(table)})"
        if len(first) == 9:
            with self.connection.cursor().copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types(list(TABLES[table].values()))
                for row in chain(first, rest):
                    copy.write_row(row)
        elif first:
            statement = _with_values(f"INSERT INTO {target} VALUES {{}}", len(first[0]), len(first))
            self.run(statement, *chain.from_iterable(first))

    def update(self, table: str, columns: tuple[str, ...], rows: Sequence[Values]) -> None:
        changes = ", ".join(f"{name} = w.column{index}" for index, name in enumerate(columns, 2))
        types = tuple([TABLES[table][name] for name in ("id", *columns)])
        self._over(rows, f"UPDATE {table} SET {changes} FROM {{}} WHERE id = w.column1", types)

    def lookup(self, columns: str, table: str, where: str, keys: Sequence[Values]) -> list[Any]:
        # OFFSET keeps the planner from turning the look-ups into another kind of join.
        each = f"SELECT {columns} FROM {table} WHERE {where} OFFSET 0"
        return self._over(keys, f"SELECT found.* FROM {{}}, LATERAL ({each}) found")

    def evaluate(self, expressions: str, keys: Sequence[Values]) -> list[Any]:
        return self._over(keys, f"SELECT {expressions} FROM {{}}")

    def delete(self, table: str, where: str, keys: Sequence[Values]) -> None:
        found = (
            f"SELECT found.ctid FROM {{}}, LATERAL (SELECT ctid FROM {table} WHERE {where} OFFSET 0) found"
        )
        self._over(keys, f"DELETE FROM {table} WHERE ctid = ANY(ARRAY({found}))")

    def purge(self) -> None:
        self.run("VACUUM players, events, fences")

    def _over(self, rows: Sequence[Values], template: str, types: tuple[str, ...] = ()) -> list[Any]:
        """Runs a statement on rows that are sent as one array for each column."""
        if not rows:
            return []
        types = types or tuple([_TYPES[type(value)] for value in rows[0]])
        statement, found = _with_arrays(template, types), []
        for start in range(0, len(rows), 20_000):
            found += self.run(statement, *map(list, zip(*rows[start : start + 20_000], strict=True)))
        return found


_TYPES = {int: "int8", str: "text", bytes: "bytea"}


@lru_cache(maxsize=512)
def _with_values(template: str, width: int, height: int) -> str:
    return template.format(", ".join([f"({', '.join('?' * width)})"] * height))


@lru_cache(maxsize=512)
def _with_arrays(template: str, types: tuple[str, ...]) -> str:
    arrays = ", ".join(f"?::{kind}[]" for kind in types)
    names = ", ".join(f"column{index + 1}" for index in range(len(types)))
    return template.format(f"unnest({arrays}) w ({names})")


@lru_cache(maxsize=512)
def _for_psycopg(statement: str) -> str:
    return statement.replace("?", "%b")
