"""Statements at the driver's level, on PostgreSQL."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from struct import Struct
from typing import Any

from psycopg import adapters, postgres
from psycopg.adapt import Dumper
from psycopg.pq import Format

from prowess.ladder.schema import TABLES, columns_of
from prowess.ladder.sql import WAIT_SECONDS, Sql, Values, with_values

_TYPES = {int: "int8", str: "text", bytes: "bytea"}
# The number of dimensions, whether there are nulls, the elements' type, the length and the first index.
_HEADER = Struct(">iiIii")
_LENGTH, _INT4, _INT8 = Struct(">i").pack, Struct(">ii").pack, Struct(">iq").pack
_NULL = _LENGTH(-1)


class Postgres(Sql):
    on_connect = (
        f"SET lock_timeout = '{WAIT_SECONDS}s'",
        "SET client_encoding = 'UTF8'",
        # A host that vanishes during a write loses its lock within a minute.
        "SET tcp_keepalives_idle = 15",
        "SET tcp_keepalives_interval = 5",
        "SET tcp_keepalives_count = 6",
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

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._waiting: dict[str, tuple[str, Values]] = {}

    def change(self, table: str, statement: str, *values: Any) -> None:
        if table in self._waiting:
            self._send_changes()
        self._waiting[table] = statement, values

    def commit(self) -> None:
        self._send_changes()
        super().commit()

    def _send_changes(self) -> None:
        """Changes to different tables go as one statement, in one trip to the server."""
        if waiting := self._waiting:
            self._waiting = {}
            parts = ", ".join(f"change_{table} AS ({statement})" for table, (statement, _) in waiting.items())
            self.run(f"WITH {parts} SELECT", *[value for _, values in waiting.values() for value in values])

    def run(self, statement: str, *values: Any) -> list[Any]:
        self._send_changes()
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
            self._send_changes()
            with self.connection.cursor().copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types(list(TABLES[table].values()))
                for row in chain(first, rest):
                    copy.write_row(row)
        elif first:
            statement = with_values(f"INSERT INTO {target} VALUES {{}}", len(first[0]), len(first))
            self.change(table, statement, *chain.from_iterable(first))

    def update(self, table: str, columns: tuple[str, ...], rows: Sequence[Values]) -> None:
        changes = ", ".join(f"{name} = w.column{index}" for index, name in enumerate(columns, 2))
        types = tuple([TABLES[table][name] for name in ("id", *columns)])
        statement = _with_arrays(f"UPDATE {table} SET {changes} FROM {{}} WHERE id = w.column1", types)
        for arrays in _as_arrays(rows, types):
            self.change(table, statement, *arrays)

    def lookup(self, columns: str, table: str, where: str, keys: Sequence[Values]) -> list[Any]:
        # OFFSET keeps the planner from turning the look-ups into another kind of join.
        each = f"SELECT {columns} FROM {table} WHERE {where} OFFSET 0"
        return self._over(keys, f"SELECT found.* FROM {{}}, LATERAL ({each}) found")

    def evaluate(self, expressions: str, keys: Sequence[Values]) -> list[Any]:
        return self._over(keys, f"SELECT {expressions} FROM {{}}")

    def delete(self, table: str, where: str, keys: Sequence[Values]) -> None:
        found = f"SELECT found.ctid FROM {{}}, LATERAL (SELECT ctid FROM {table} WHERE {where} OFFSET 0) found"
        self._over(keys, f"DELETE FROM {table} WHERE ctid = ANY(ARRAY({found}))")

    def purge(self) -> None:
        self.run("VACUUM players, events, fences")

    def _over(self, rows: Sequence[Values], template: str) -> list[Any]:
        """Runs a statement on rows that are sent as one array for each column."""
        if not rows:
            return []
        types = tuple([_TYPES[type(value)] for value in rows[0]])
        statement = _with_arrays(template, types)
        return [row for arrays in _as_arrays(rows, types) for row in self.run(statement, *arrays)]


def _as_arrays(rows: Sequence[Values], types: tuple[str, ...]) -> Iterator[list[Any]]:
    for start in range(0, len(rows), 20_000):
        columns = zip(*rows[start : start + 20_000], strict=True)
        yield [_ARRAYS[kind](each) for kind, each in zip(types, columns, strict=True)]


@lru_cache(maxsize=512)
def _with_arrays(template: str, types: tuple[str, ...]) -> str:
    arrays = ", ".join(f"?::{kind}[]" for kind in types)
    names = ", ".join(f"column{index + 1}" for index in range(len(types)))
    return template.format(f"unnest({arrays}) w ({names})")


@lru_cache(maxsize=512)
def _for_psycopg(statement: str) -> str:
    return statement.replace("?", "%b")


def _array_type(kind: str, element: Callable[[Any], bytes]) -> type[tuple[Any, ...]]:
    """A kind of tuple that is sent as an array, packed several times faster than psycopg packs a list."""
    info = postgres.types[kind]

    class ArrayDumper(Dumper):
        format, oid = Format.BINARY, info.array_oid

        def dump(self, obj: Sequence[Any]) -> bytes:
            elements = [_NULL if value is None else element(value) for value in obj]
            return _HEADER.pack(1, None in obj, info.oid, len(obj), 1) + b"".join(elements)

    array = type(f"Array_{kind}", (tuple,), {})
    adapters.register_dumper(array, ArrayDumper)
    return array


def _sized(value: bytes) -> bytes:
    return _LENGTH(len(value)) + value


_ARRAYS = {
    "int4": _array_type("int4", lambda value: _INT4(4, value)),
    "int8": _array_type("int8", lambda value: _INT8(8, value)),
    "bytea": _array_type("bytea", _sized),
    "text": _array_type("text", lambda value: _sized(value.encode())),
}
