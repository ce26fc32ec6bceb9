"""Statements at the driver's level, on PostgreSQL."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from prowess.ladder.store.schema import TABLES, columns_of
from prowess.ladder.store.sql import WAIT_SECONDS, Sql, Values, with_values
from prowess.model.errors import StorageError

_TYPES = {int: "int8", str: "text", bytes: "bytea"}
_SETTINGS = (
    f"lock_timeout = '{WAIT_SECONDS}s'",
    # A host that vanishes during a write loses its lock within a minute.
    "tcp_keepalives_idle = 15",
    "tcp_keepalives_interval = 5",
    "tcp_keepalives_count = 6",
    "jit = off",
    # Every query has an index made for it, which stale statistics must not talk the planner out of.
    "enable_seqscan = off",
    "enable_bitmapscan = off",
    "enable_hashjoin = off",
    "enable_mergejoin = off",
    "plan_cache_mode = force_generic_plan",
)


class Postgres(Sql):
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    begin_writing = begin_unless_busy = "BEGIN ISOLATION LEVEL READ COMMITTED"
    lock_database = "SELECT pg_advisory_xact_lock(hashtext('prowess'))"
    lock_row = " FOR UPDATE"
    lock_row_unless_busy = " FOR UPDATE NOWAIT"
    list_tables = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._waiting: dict[str, tuple[str, Values]] = {}

    def prepare(self) -> None:
        encoding = self.connection.info.parameter_status("server_encoding")
        if encoding != "UTF8":
            raise StorageError(
                f"the database {self.connection.info.dbname} has the encoding {encoding}, which cannot hold every "
                "name: make one with `createdb --encoding=UTF8 --template=template0 NAME`"
            )
        self.connection.execute("; ".join(f"SET {setting}" for setting in _SETTINGS), prepare=False)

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
        for arrays in _as_arrays(rows):
            self.change(table, statement, *arrays)

    def lookup(self, columns: str, table: str, where: str, keys: Sequence[Values]) -> list[Any]:
        # OFFSET keeps the planner from turning the look-ups into another kind of join.
        each = f"SELECT {columns} FROM {table} WHERE {where} OFFSET 0"
        return self._over(keys, f"SELECT found.* FROM {{}}, LATERAL ({each}) found")

    def lookup_first(self, columns: str, table: str, selection: str, keys: Sequence[Values]) -> list[Any]:
        return self.lookup(columns, table, selection, keys)

    def evaluate(self, expressions: str, keys: Sequence[Values]) -> list[Any]:
        return self._over(keys, f"SELECT {expressions} FROM {{}}")

    def delete(self, table: str, where: str, keys: Sequence[Values]) -> None:
        found = f"SELECT found.ctid FROM {{}}, LATERAL (SELECT ctid FROM {table} WHERE {where} OFFSET 0) found"
        self._over(keys, f"DELETE FROM {table} WHERE ctid = ANY(ARRAY({found}))")

    def _over(self, rows: Sequence[Values], template: str) -> list[Any]:
        """Runs a statement on rows that are sent as one array for each column."""
        if not rows:
            return []
        types = tuple([_TYPES[type(value)] for value in rows[0]])
        statement = _with_arrays(template, types)
        return [row for arrays in _as_arrays(rows) for row in self.run(statement, *arrays)]


def _as_arrays(rows: Sequence[Values]) -> Iterator[list[Any]]:
    for start in range(0, len(rows), 20_000):
        yield [list(column) for column in zip(*rows[start : start + 20_000], strict=True)]


@lru_cache(maxsize=512)
def _with_arrays(template: str, types: tuple[str, ...]) -> str:
    arrays = ", ".join(f"?::{kind}[]" for kind in types)
    names = ", ".join(f"column{index + 1}" for index in range(len(types)))
    return template.format(f"unnest({arrays}) w ({names})")


@lru_cache(maxsize=512)
def _for_psycopg(statement: str) -> str:
    return statement.replace("%", "%%").replace("?", "%b")
