"""Stored format 1."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy import BigInteger, Double, Integer, LargeBinary, Text

revision = "1"
down_revision = None

# In SQLite, only a key of exactly this type is the table's own row id.
ROW_ID = BigInteger().with_variant(Integer(), "sqlite")


def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, autoincrement=False) for name in names]


def optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def partial_index(table: str, first: str, second: str) -> None:
    where = sa.text(f"{second} IS NOT NULL")
    op.create_index(f"{table}_by_{second}", table, [first, second], sqlite_where=where, postgresql_where=where)


def upgrade() -> None:
    create_log()
    create_derived_tables()
    op.create_table(
        "api_keys",
        *required(Text, "id", "digest", "scope"),
        *optional(Text, "ladder", "label"),
        *required(Double, "created"),
        *optional(Double, "revoked"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("digest"),
    )
    if op.get_bind().dialect.name == "postgresql":
        # Compressing these costs more time than it saves.
        op.execute("ALTER TABLE history ALTER steps SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE ladders ALTER counts SET STORAGE EXTERNAL")
        # Names and ids are only ever compared whole, which is fastest byte by byte.
        op.execute('ALTER TABLE matches ALTER id TYPE text COLLATE "C"')
        op.execute('ALTER TABLE players ALTER key TYPE text COLLATE "C"')


def create_log() -> None:
    # Indexes for look-ups put the ladder last, so that no plan can mistake them for a way to scan it.
    op.create_table(
        "ladders",
        *required(Integer, "id"),
        *required(Text, "name", "settings"),
        *required(BigInteger, "version", "matches", "players", "events", "latest"),
        *required(LargeBinary, "learnt", "counts"),
        *required(BigInteger, "fenced", "recheck"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "matches",
        *required(Integer, "ladder"),
        *required(BigInteger, "date", "number"),
        *required(Text, "id"),
        *required(Integer, "flags"),
        *required(LargeBinary, "seats"),
        *optional(Text, "context"),
        *optional(Double, "duration"),
        sa.PrimaryKeyConstraint("ladder", "date", "number"),
        sqlite_with_rowid=False,
    )
    op.create_index("matches_by_id", "matches", ["id", "ladder"], unique=True)
    op.create_table(
        "players",
        *required(ROW_ID, "id"),
        *required(Integer, "ladder"),
        *required(Text, "key", "name"),
        *optional(Text, "display", "display_key"),
        *optional(BigInteger, "merged_into", "banned_since"),
        *optional(Text, "start"),
        *required(BigInteger, "earliest"),
        *optional(LargeBinary, "state", "place"),
        *optional(BigInteger, "recheck"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("players_by_key", "players", ["key", "ladder"], unique=True)
    partial_index("players", "ladder", "place")
    partial_index("players", "ladder", "recheck")
    op.create_table(
        "events",
        *required(Integer, "ladder"),
        *required(BigInteger, "number"),
        *required(Text, "kind"),
        *required(BigInteger, "date"),
        *required(Text, "author", "reason"),
        *optional(Text, "match"),
        *optional(BigInteger, "player"),
        *required(Text, "details"),
        sa.PrimaryKeyConstraint("ladder", "number"),
    )
    op.create_table(
        "refunds",
        *required(BigInteger, "player", "event"),
        *optional(Double, "before", "after"),
        sa.PrimaryKeyConstraint("player", "event"),
        sqlite_with_rowid=False,
    )


def create_derived_tables() -> None:
    op.create_table("history", *required(BigInteger, "player", "date", "number"), *required(LargeBinary, "steps"))
    op.create_index("history_by_player", "history", ["player", "date", "number"], unique=True)
    op.create_table(
        "checkpoints",
        *required(Integer, "ladder"),
        *required(BigInteger, "date", "number"),
        *required(LargeBinary, "learnt"),
        sa.PrimaryKeyConstraint("ladder", "date", "number"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "fences",
        *required(Integer, "ladder"),
        *required(LargeBinary, "places"),
        sa.PrimaryKeyConstraint("ladder"),
    )
