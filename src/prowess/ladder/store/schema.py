"""The tables of the stored format as this release knows it, with each column's PostgreSQL type.

The migrations make them, and docs/ladders.md explains them.
"""

from prowess.ladder.store.migrations import club_tables

REVISION = "2"
VERSION_TABLE = "prowess_format"

TABLES: dict[str, dict[str, str]] = {
    "ladders": {
        "id": "int4", "name": "text", "settings": "text", "version": "int8", "matches": "int8",
        "players": "int8", "events": "int8", "latest": "int8", "learnt": "bytea", "counts": "bytea",
        "reshaped": "int8", "recheck": "int8", "generation": "int8", "segments": "text", "recent": "int8",
        "last_match": "int8", "last_player": "int8", "labels": "int8", "changes": "int8", "next_match": "int8",
        "staged_from": "int8", "staged_to": "int8", "chores": "int8", "turn": "int8",
        "most_sides": "int8", "masked": "int8", "figures": "text",
    },
    "matches": {
        "key": "int8", "ladder": "int4", "date": "int8", "number": "int8", "flags": "int4", "seats": "bytea",
        "ranks": "bytea", "points": "bytea", "details": "text", "id": "text", "metadata": "text",
        "author": "int4", "version": "int4",
    },
    "players": {
        "id": "int8", "ladder": "int4", "key": "text", "name": "text", "display": "text", "merged_into": "int8",
        "banned_since": "int8", "banned_wholly": "int4", "suspended_until": "int8", "start": "text",
        "name_search": "text", "display_search": "text",
    },
    "labels": {"id": "int8", "ladder": "int4", "kind": "text", "label": "text"},
    "events": {
        "ladder": "int4", "number": "int8", "kind": "text", "date": "int8", "author": "text",
        "reason": "text", "match": "text", "player": "int8", "details": "text",
    },
    "refunds": {"player": "int8", "event": "int8", "before": "float8", "after": "float8"},
    "feed": {"ladder": "int4", "sequence": "int8", "match": "int8", "event": "int8"},
    "generations": {"id": "int8", "ladder": "int4"},
    "ratings": {
        "id": "int8", "generation": "int4", "earliest": "int8", "state": "bytea", "place": "bytea", "recheck": "int8",
    },
    "rank_blocks": {"generation": "int8", "bounds": "bytea"},
    "history": {"owner": "int8", "date": "int8", "number": "int8", "state": "bytea", "steps": "bytea"},
    "checkpoints": {"segment": "int8", "date": "int8", "number": "int8", "learnt": "bytea"},
    "api_keys": {
        "id": "text", "digest": "text", "scope": "text", "ladder": "text", "label": "text",
        "created": "float8", "revoked": "float8",
    },
    **club_tables.TABLES,
}  # fmt: skip

NUMBER_BITS = 32
"""Many keys are the id of a ladder, generation or segment, shifted left by so many bits, plus a number within it."""
NUMBER_MASK = (1 << NUMBER_BITS) - 1


def columns_of(table: str) -> str:
    return ", ".join(TABLES[table])


def key_span(id: int) -> tuple[int, int]:
    """The lowest and the highest key within a ladder, generation or segment."""
    return id << NUMBER_BITS, id << NUMBER_BITS | NUMBER_MASK
