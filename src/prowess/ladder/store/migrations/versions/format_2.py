"""Stored format 2: a smaller log, ratings in generations, a feed, and a club's tables.

The log is carried over whole. Histories are dropped, and each ladder rates itself again when it is next used.
All of this is one transaction, so a migration that is cut short leaves format 1 as it was.
"""

import json
from collections.abc import Iterator
from math import isnan
from struct import Struct, pack
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy import BigInteger, Integer, LargeBinary, Text

from prowess.ladder.store.migrations.club_tables import create_tables
from prowess.ladder.store.migrations.versions.format_1 import ROW_ID, optional, partial_index, required
from prowess.model.names import search_key

revision = "2"
down_revision = "1"

OLD_SEAT, NEW_SEAT = Struct("<IIddB"), Struct("<IB")
NEW_SIDE = 4
AMENDED = IMPORTED = 16
"""The flag that meant the first in format 1, and means the second in format 2."""
NUMBER_MASK = 2**32 - 1
AT_ONCE = 20_000


def upgrade() -> None:
    drop_histories()
    op.drop_table("fences")
    for index in ("matches_by_id", "players_by_key", "players_by_place", "players_by_recheck"):
        op.drop_index(index)
    for table in ("matches", "players"):
        op.rename_table(table, f"old_{table}")
    extend_ladders()
    create_log()
    create_derived_tables()
    if not is_sqlite():
        tune_postgres()
    for (ladder,) in run("SELECT id FROM ladders ORDER BY id"):
        copy_players(ladder)
        copy_matches(ladder)
        start_feed(ladder)
    for table in ("matches", "players"):
        op.drop_table(f"old_{table}")
    create_tables()


def is_sqlite() -> bool:
    return op.get_bind().dialect.name == "sqlite"


def drop_histories() -> None:
    # They are most of a database and hold no names, so SQLite need not overwrite them.
    if is_sqlite():
        run("PRAGMA secure_delete = FAST")
    op.drop_table("history")
    op.drop_table("checkpoints")
    if is_sqlite():
        run("PRAGMA secure_delete = ON")


def extend_ladders() -> None:
    op.execute("ALTER TABLE ladders RENAME COLUMN fenced TO reshaped")
    for name in ("segments", "figures"):
        op.add_column("ladders", sa.Column(name, Text, nullable=False, server_default="[]"))
    for name in (
        "generation", "recent", "last_match", "last_player", "labels", "changes", "next_match",
        "staged_from", "staged_to", "chores", "turn", "most_sides", "masked",
    ):  # fmt: skip
        op.add_column("ladders", sa.Column(name, BigInteger, nullable=False, server_default="0"))
    run(
        "UPDATE ladders SET generation = id, last_match = matches, last_player = players, reshaped = 0, counts = :none",
        none=bytes(4),
    )


def create_log() -> None:
    op.create_table(
        "matches",
        *required(ROW_ID, "key"),
        *required(BigInteger, "date", "number"),
        *required(Integer, "ladder", "flags", "version"),
        *optional(Integer, "author"),
        *required(LargeBinary, "seats", "ranks"),
        *optional(LargeBinary, "points"),
        *required(Text, "id"),
        *optional(Text, "details", "metadata"),
        sa.PrimaryKeyConstraint("key", name="matches_by_number"),
    )
    op.create_index("matches_by_id", "matches", ["id", "ladder"], unique=True)
    op.create_index("matches_by_date", "matches", ["ladder", "date", "number"], unique=True)
    op.create_table(
        "players",
        *required(ROW_ID, "id"),
        *required(Integer, "ladder", "banned_wholly"),
        *required(Text, "key", "name", "name_search"),
        *optional(Text, "display", "display_search", "start"),
        *optional(BigInteger, "merged_into", "banned_since", "suspended_until"),
        sa.PrimaryKeyConstraint("id", name="players_by_number"),
    )
    op.create_index("players_by_key", "players", ["key", "ladder"], unique=True)
    op.create_table(
        "labels",
        *required(ROW_ID, "id"),
        *required(Integer, "ladder"),
        *required(Text, "kind", "label"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("labels_by_text", "labels", ["label", "ladder"])
    op.create_table(
        "feed",
        *required(Integer, "ladder"),
        *required(BigInteger, "sequence"),
        *optional(BigInteger, "match", "event"),
        sa.PrimaryKeyConstraint("ladder", "sequence"),
        sqlite_with_rowid=False,
    )


def create_derived_tables() -> None:
    op.create_table("generations", *required(ROW_ID, "id"), *required(Integer, "ladder"), sa.PrimaryKeyConstraint("id"))
    op.execute("INSERT INTO generations (id, ladder) SELECT id, id FROM ladders")
    op.create_table(
        "ratings",
        *required(ROW_ID, "id"),
        *required(BigInteger, "earliest"),
        *optional(BigInteger, "recheck"),
        *required(Integer, "generation"),
        *optional(LargeBinary, "place", "state"),
        sa.PrimaryKeyConstraint("id"),
    )
    partial_index("ratings", "generation", "place")
    partial_index("ratings", "generation", "recheck")
    op.create_table(
        "rank_blocks",
        *required(ROW_ID, "generation"),
        *required(LargeBinary, "bounds"),
        sa.PrimaryKeyConstraint("generation"),
    )
    op.create_table(
        "history",
        *required(BigInteger, "owner", "date", "number"),
        *optional(LargeBinary, "state"),
        *required(LargeBinary, "steps"),
    )
    op.create_index("history_by_owner", "history", ["owner", "date", "number"], unique=True)
    op.create_table("checkpoints", *required(BigInteger, "segment", "date", "number"), *required(LargeBinary, "learnt"))
    op.create_index("checkpoints_by_position", "checkpoints", ["segment", "date", "number"], unique=True)


def tune_postgres() -> None:
    # Compressing packed numbers costs more time than it saves, and so does keeping them apart from their row.
    for table in ("history", "ladders", "checkpoints"):
        op.execute(f"ALTER TABLE {table} SET (toast_tuple_target = 8160)")
    # Names and ids are only ever compared whole, which is fastest byte by byte.
    for table, column in (("matches", "id"), ("players", "key"), ("labels", "label")):
        op.execute(f'ALTER TABLE {table} ALTER {column} TYPE text COLLATE "C"')


def copy_players(ladder: int) -> None:
    # The states stay until the ladder is rated again, so that it can answer reports meanwhile.
    run(
        "INSERT INTO ratings (id, generation, earliest, state) SELECT id, ladder, earliest, state FROM old_players "
        "WHERE ladder = :ladder",
        ladder=ladder,
    )
    # Format 1 pointed a player at the last account of a chain of merges. To undo one, each link is needed.
    merges = run("SELECT player, details FROM events WHERE ladder = :ladder AND kind = 'merge'", ladder=ladder)
    links = {player: json.loads(details)["into"] for player, details in merges}
    columns = "id, ladder, key, name, display, merged_into, banned_since, start"
    rows = run(f"SELECT {columns} FROM old_players WHERE ladder = :ladder ORDER BY id", ladder=ladder)
    insert(
        "players",
        f"{columns}, banned_wholly, name_search, display_search",
        [
            # A ban of format 1 took out all of the player's matches.
            (
                *row[:5],
                links.get(row.id & NUMBER_MASK, row.merged_into),
                *row[6:],
                int(row.banned_since is not None),
                search_key(row.name),
                row.display and search_key(row.display),
            )
            for row in rows
        ],
    )


def copy_matches(ladder: int) -> None:
    events = run("SELECT kind, match, details FROM events WHERE ladder = :ladder", ladder=ladder)
    versions: dict[str, int] = {}
    imported = bytearray(run("SELECT matches + 1 FROM ladders WHERE id = :ladder", ladder=ladder)[0][0])
    for kind, id, details in events:
        if kind == "amend":
            versions[id] = versions.get(id, 1) + 1
        elif kind == "import":
            first, last = (json.loads(details)[name] for name in ("first", "last"))
            imported[first : last + 1] = bytes([IMPORTED]) * (last + 1 - first)
    contexts, most_sides = set(), 0
    for rows in old_matches(ladder):
        new = []
        for date, number, id, flags, seats, context, duration in rows:
            details = {
                name: value for name, value in (("context", context), ("duration", duration)) if value is not None
            }
            contexts.add(context)
            flags, text = flags & ~AMENDED | imported[number], json.dumps(details) if details else None
            new.append(
                (ladder << 32 | number, ladder, date, number, id, flags, versions.get(id, 1), text, *repacked(seats))
            )
        most_sides = max(most_sides, *[len(row[-2]) // 8 for row in new])
        insert("matches", "key, ladder, date, number, id, flags, version, details, seats, ranks, points", new)
    labels = [
        (ladder << 32 | number, ladder, "context", text) for number, text in enumerate(sorted(contexts - {None}), 1)
    ]
    insert("labels", "id, ladder, kind, label", labels)
    run(
        "UPDATE ladders SET labels = :count, most_sides = :sides WHERE id = :ladder",
        count=len(labels),
        sides=most_sides,
        ladder=ladder,
    )


def old_matches(ladder: int) -> Iterator[list[Any]]:
    date, number = -(2**62), 0
    while rows := run(
        "SELECT date, number, id, flags, seats, context, duration FROM old_matches WHERE ladder = :ladder "
        f"AND (date, number) > (:date, :number) ORDER BY date, number LIMIT {AT_ONCE}",
        ladder=ladder,
        date=date,
        number=number,
    ):
        yield rows
        date, number = rows[-1][:2]


def repacked(old: bytes) -> tuple[bytes, bytes, bytes | None]:
    """The seats, ranks and points of format 2, from the seats of format 1."""
    seats: list[bytes] = []
    ranks: list[float] = []
    points: list[float] = []
    for player, side, rank, scored, marks in OLD_SEAT.iter_unpack(old):
        if side == len(ranks):
            ranks.append(rank)
            points.append(scored)
            marks |= NEW_SIDE
        seats.append(NEW_SEAT.pack(player, marks))
    numbers = f"<{len(ranks)}d"
    return b"".join(seats), pack(numbers, *ranks), None if any(map(isnan, points)) else pack(numbers, *points)


def start_feed(ladder: int) -> None:
    """Format 1 did not keep the order of commits, so the feed begins with all matches and then all events."""
    ((matches, events),) = run("SELECT matches, events FROM ladders WHERE id = :ladder", ladder=ladder)
    rows = [(ladder, 0, 1, None)] * bool(matches) + [(ladder, matches, None, 1)] * bool(events)
    insert("feed", "ladder, sequence, match, event", rows)
    run("UPDATE ladders SET changes = matches + events WHERE id = :ladder", ladder=ladder)


def run(statement: str, **values: Any) -> list[Any]:
    result = op.get_bind().execute(sa.text(statement), values)
    return list(result) if result.returns_rows else []


def insert(table: str, columns: str, rows: list[Any]) -> None:
    cursor: Any = op.get_bind().connection.cursor()
    if is_sqlite():
        cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES (?{', ?' * columns.count(',')})", rows)
        return
    with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
