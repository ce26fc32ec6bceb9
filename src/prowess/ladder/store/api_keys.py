"""The table of API keys. Each row that comes out is an id, scope, ladder, label, and when it was made and revoked."""

from typing import Any

from prowess.ladder.store.connections import Storage
from prowess.ladder.store.sql import Values

_COLUMNS = "id, scope, ladder, label, created, revoked"


def add(storage: Storage, digest: str, row: Values) -> None:
    with storage.writing() as sql:
        sql.run(f"INSERT INTO api_keys (digest, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", digest, *row)


def find(storage: Storage, digest: str) -> list[Any]:
    return storage.query(f"SELECT {_COLUMNS} FROM api_keys WHERE digest = ? AND revoked IS NULL", digest)


def every(storage: Storage) -> list[Any]:
    return storage.query(f"SELECT {_COLUMNS} FROM api_keys ORDER BY created")


def revoke(storage: Storage, id: str, digest: str, now: float) -> list[Any]:
    statement = f"UPDATE api_keys SET revoked = COALESCE(revoked, ?) WHERE id = ? OR digest = ? RETURNING {_COLUMNS}"
    with storage.writing() as sql:
        return sql.run(statement, now, id, digest)
