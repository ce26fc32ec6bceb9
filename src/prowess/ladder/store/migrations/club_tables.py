"""The tables of a club's members, sessions and disputes, as of stored format 2.

They name a ladder, a match and a player by their text ids. Times are seconds since 1970. Of a link's or a
session's secret, only a digest is stored.
"""

TABLES: dict[str, dict[str, str]] = {
    "club_members": {"ladder": "text", "player": "text", "invited": "float8"},
    "club_links": {"digest": "text", "ladder": "text", "player": "text", "key_id": "text", "expires": "float8"},
    "club_sessions": {"digest": "text", "ladder": "text", "player": "text", "key_id": "text", "expires": "float8"},
    "club_entries": {
        "ladder": "text", "match": "text", "player": "text", "key_id": "text", "entered": "float8",
        "waiting": "text", "confirmer": "text",
    },
    "club_disputes": {
        "ladder": "text", "match": "text", "player": "text", "note": "text", "raised": "float8", "settled": "float8",
    },
    "club_uploads": {"id": "text", "ladder": "text", "name": "text", "content": "bytea", "expires": "float8"},
}  # fmt: skip
"""Each table's columns with their PostgreSQL types, as in `store/schema.py`. A backup copies these."""

_PRIMARY_KEYS = {
    "club_members": ("ladder", "player"),
    "club_links": ("digest",),
    "club_entries": ("ladder", "match"),
    "club_disputes": ("ladder", "match", "player"),
    "club_uploads": ("id",),
}
_HOLDING_NAMES = {"player", "confirmer", "waiting", "note", "name", "content"}


def create_tables() -> None:
    """Runs inside the migration to format 2. Alembic is imported here, since every ladder loads this module."""
    import sqlalchemy as sa
    from alembic import op

    types = {"text": sa.Text, "float8": sa.Double, "bytea": sa.LargeBinary}
    for table, columns in TABLES.items():
        primary = _PRIMARY_KEYS.get(table, ())
        op.create_table(
            table, *(sa.Column(name, types[kind], primary_key=name in primary) for name, kind in columns.items())
        )
        if op.get_bind().dialect.name == "postgresql":
            # The planner's samples would keep an erased name, once the table is empty and so never sampled again.
            for name in _HOLDING_NAMES.intersection(columns):
                op.execute(f"ALTER TABLE {table} ALTER COLUMN {name} SET STATISTICS 0")
    op.create_index("club_sessions_by_digest", "club_sessions", ["digest"])
    op.create_index("club_entries_by_time", "club_entries", ["ladder", "entered"])
    waiting = sa.text("waiting IS NOT NULL")
    op.create_index("club_entries_waiting", "club_entries", ["ladder"], sqlite_where=waiting, postgresql_where=waiting)
