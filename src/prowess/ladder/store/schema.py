"""The tables of the stored format as this release knows it, with each column's PostgreSQL type.

The migrations make them, and docs/ladders.md explains them.
"""

from prowess.ladder.migrations import club_tables

REVISION = "2"
VERSION_TABLE = "prowess_format"

TABLES: dict[str, dict[str, str]] = {
    "ladders": {
        "id": "int4", "name": "text", "settings": "text", "version": "int8", "matches": "int8",
        "players": "int8", "events": "int8", "latest": "int8", "learnt": "bytea", "counts": "bytea",
        "fenced": "int8", "recheck": "int8",
    },
    "matches": {
        "ladder": "int4", "date": "int8", "number": "int8", "id": "text", "flags": "int4",
        "seats": "bytea", "context": "text", "duration": "float8",
    },
    "players": {
        "id": "int8", "ladder": "int4", "key": "text", "name": "text", "display": "text",
        "display_key": "text", "merged_into": "int8", "banned_since": "int8", "start": "text",
        "earliest": "int8", "state": "bytea", "place": "bytea", "recheck": "int8",
    },
    "events": {
        "ladder": "int4", "number": "int8", "kind": "text", "date": "int8", "author": "text",
        "reason": "text", "match": "text", "player": "int8", "details": "text",
    },
    "refunds": {"player": "int8", "event": "int8", "before": "float8", "after": "float8"},
    "history": {"player": "int8", "date": "int8", "number": "int8", "steps": "bytea"},
    "checkpoints": {"ladder": "int4", "date": "int8", "number": "int8", "learnt": "bytea"},
    "fences": {"ladder": "int4", "places": "bytea"},
    "api_keys": {
        "id": "text", "digest": "text", "scope": "text", "ladder": "text", "label": "text",
        "created": "float8", "revoked": "float8",
    },
    **club_tables.TABLES,
}  # fmt: skip


def columns_of(table: str) -> str:
    return ", ".join(TABLES[table])
