"""The statements for a club's members, links, sessions, entered results, disputes and uploads."""

import json
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Protocol

from prowess.ladder.store.sql import Sql
from prowess.model.names import name_key


class Grant(NamedTuple):
    """What a link or a session gives: a member's place on a ladder, or a key. The first run's link has neither."""

    ladder: str | None = None
    player: str | None = None
    key_id: str | None = None


class EntryRow(NamedTuple):
    """A result that came from the result form.

    `waiting` holds the match, as JSON, until it is confirmed. `confirmer` is then a player, or empty for an admin.
    """

    match: str
    player: str | None
    key_id: str | None
    entered: float
    waiting: str | None = None
    confirmer: str | None = None


class DisputeRow(NamedTuple):
    match: str
    player: str
    note: str
    raised: float
    settled: float | None


_ENTRY = f"SELECT {', '.join(EntryRow._fields)} FROM club_entries WHERE ladder = ?"
_DISPUTE = f"SELECT {', '.join(DisputeRow._fields)} FROM club_disputes WHERE ladder = ?"


def clear_expired(sql: Sql, now: float) -> None:
    for table in ("club_links", "club_sessions", "club_uploads"):
        sql.run(f"DELETE FROM {table} WHERE expires <= ?", now)


def take_turn(sql: Sql) -> None:
    """Waits until no other transaction is past this call, so that a link or a waiting result is used once."""
    sql.run(sql.lock_database)


# Links and sessions


def add_link(sql: Sql, digest: str, grant: Grant, expires: float) -> None:
    sql.run("INSERT INTO club_links VALUES (?, ?, ?, ?, ?)", digest, *grant, expires)


def find_link(sql: Sql, digest: str, now: float) -> Grant | None:
    rows = sql.run(
        "SELECT link.ladder, player, key_id FROM club_links link LEFT JOIN api_keys ON api_keys.id = key_id "
        "WHERE link.digest = ? AND expires > ? AND revoked IS NULL",
        digest,
        now,
    )
    return Grant(*rows[0]) if rows else None


def remove_link(sql: Sql, digest: str) -> None:
    sql.run("DELETE FROM club_links WHERE digest = ?", digest)


def remove_first_run_links(sql: Sql) -> None:
    sql.run("DELETE FROM club_links WHERE player IS NULL AND key_id IS NULL")


def has_admin(sql: Sql) -> bool:
    return bool(sql.run("SELECT 1 FROM api_keys WHERE scope = 'admin' AND revoked IS NULL LIMIT 1"))


def session_rows(sql: Sql, digest: str, now: float) -> list[Any]:
    """Each grant's ladder and player, and then its key's id, scope, ladder, label and time of making."""
    return sql.run(
        "SELECT held.ladder, player, key_id, scope, api_keys.ladder, label, created FROM club_sessions held "
        "LEFT JOIN api_keys ON api_keys.id = key_id "
        "WHERE held.digest = ? AND expires > ? AND revoked IS NULL ORDER BY expires DESC",
        digest,
        now,
    )


def renew_session(sql: Sql, old: str, new: str, grant: Grant, expires: float) -> None:
    """Moves a session to a new secret and adds a grant. A browser is one member of a ladder at most."""
    sql.run(
        "DELETE FROM club_sessions WHERE digest = ? AND (ladder = ? OR key_id = ?)", old, grant.ladder, grant.key_id
    )
    sql.run("UPDATE club_sessions SET digest = ? WHERE digest = ?", new, old)
    sql.run("INSERT INTO club_sessions VALUES (?, ?, ?, ?, ?)", new, *grant, expires)


def end_session(sql: Sql, digest: str) -> None:
    sql.run("DELETE FROM club_sessions WHERE digest = ?", digest)


# Members


def members(sql: Sql, ladder: str, now: float) -> list[Any]:
    """Each member's id, and how many browsers and unused links they have."""
    count = (
        "SELECT count(*) FROM {} own WHERE own.ladder = member.ladder AND own.player = member.player AND expires > ?"
    )
    counts = f"({count.format('club_sessions')}), ({count.format('club_links')})"
    return sql.run(f"SELECT player, {counts} FROM club_members member WHERE ladder = ?", now, now, ladder)


def member_ids(sql: Sql, ladder: str) -> list[str]:
    return [player for (player,) in sql.run("SELECT player FROM club_members WHERE ladder = ?", ladder)]


def add_member(sql: Sql, ladder: str, player: str, now: float) -> None:
    """Also ends the links that they were given before and have not used."""
    sql.run("INSERT INTO club_members VALUES (?, ?, ?) ON CONFLICT DO NOTHING", ladder, player, now)
    sql.run("DELETE FROM club_links WHERE ladder = ? AND player = ?", ladder, player)


def remove_member(sql: Sql, ladder: str, player: str) -> None:
    for table in ("club_members", "club_links", "club_sessions"):
        sql.run(f"DELETE FROM {table} WHERE ladder = ? AND player = ?", ladder, player)


# Results and disputes


def add_entry(sql: Sql, ladder: str, entry: EntryRow) -> None:
    sql.run("INSERT INTO club_entries VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", ladder, *entry)


def find_entry(sql: Sql, ladder: str, match: str) -> EntryRow | None:
    rows = sql.run(f"{_ENTRY} AND match = ?", ladder, match)
    return EntryRow(*rows[0]) if rows else None


def entries_since(sql: Sql, ladder: str, since: float) -> list[EntryRow]:
    return [EntryRow(*row) for row in sql.run(f"{_ENTRY} AND entered >= ? ORDER BY entered DESC", ladder, since)]


def waiting_entries(sql: Sql, ladder: str) -> list[EntryRow]:
    return [EntryRow(*row) for row in sql.run(f"{_ENTRY} AND waiting IS NOT NULL ORDER BY entered", ladder)]


def confirm_entry(sql: Sql, ladder: str, match: str, confirmer: str | None) -> None:
    statement = "UPDATE club_entries SET waiting = NULL, confirmer = ? WHERE ladder = ? AND match = ?"
    sql.run(statement, confirmer, ladder, match)


def remove_waiting(sql: Sql, ladder: str, match: str) -> None:
    for table in ("club_entries", "club_disputes"):
        sql.run(f"DELETE FROM {table} WHERE ladder = ? AND match = ?", ladder, match)


def add_dispute(sql: Sql, ladder: str, dispute: DisputeRow) -> None:
    sql.run(
        "INSERT INTO club_disputes VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (ladder, match, player) "
        "DO UPDATE SET note = excluded.note, raised = excluded.raised, settled = NULL",
        ladder,
        *dispute,
    )


def disputes_of(sql: Sql, ladder: str, match: str) -> list[DisputeRow]:
    return [DisputeRow(*row) for row in sql.run(f"{_DISPUTE} AND match = ? ORDER BY raised", ladder, match)]


def open_disputes(sql: Sql, ladder: str) -> list[DisputeRow]:
    return [DisputeRow(*row) for row in sql.run(f"{_DISPUTE} AND settled IS NULL ORDER BY raised", ladder)]


def settle_disputes(sql: Sql, ladder: str, match: str, now: float) -> None:
    statement = "UPDATE club_disputes SET settled = ? WHERE ladder = ? AND match = ? AND settled IS NULL"
    sql.run(statement, now, ladder, match)


# Uploads


def add_upload(sql: Sql, ladder: str, id: str, name: str, content: bytes, expires: float) -> None:
    sql.run("INSERT INTO club_uploads VALUES (?, ?, ?, ?, ?)", id, ladder, name, content, expires)


def find_upload(sql: Sql, ladder: str, id: str, now: float) -> tuple[str, bytes] | None:
    rows = sql.run(
        "SELECT name, content FROM club_uploads WHERE ladder = ? AND id = ? AND expires > ?", ladder, id, now
    )
    return (rows[0][0], bytes(rows[0][1])) if rows else None


def remove_upload(sql: Sql, ladder: str, id: str) -> None:
    sql.run("DELETE FROM club_uploads WHERE ladder = ? AND id = ?", ladder, id)


# Erasing a person


class Mention(Protocol):
    def sub(self, replacement: str, text: str, /) -> str: ...


def replace_match_ids(sql: Sql, ladder: str, new_ids: Mapping[str, str]) -> None:
    for table in ("club_entries", "club_disputes"):
        for old, new in new_ids.items():
            sql.run(f"UPDATE {table} SET match = ? WHERE ladder = ? AND match = ?", new, ladder, old)


def forget(sql: Sql, ladder: str, ids: Collection[str], new_id: str, mention: Mention, exact: bool = False) -> None:
    """Takes a person out of these tables. `mention` finds their names in a text, and `exact` is the ladder's rule."""
    keys = {name_key(id, exact) for id in ids}

    def is_theirs(name: str | None) -> bool:
        return name is not None and name_key(name, exact) in keys

    for player in filter(is_theirs, member_ids(sql, ladder)):
        remove_member(sql, ladder, player)
    for entry in waiting_entries(sql, ladder):
        if any(is_theirs(name) for side in json.loads(entry.waiting or "")["sides"] for name in side):
            remove_waiting(sql, ladder, entry.match)
    for column in ("player", "confirmer"):
        for (name,) in sql.run(f"SELECT DISTINCT {column} FROM club_entries WHERE ladder = ?", ladder):
            if is_theirs(name):
                sql.run(f"UPDATE club_entries SET {column} = ? WHERE ladder = ? AND {column} = ?", new_id, ladder, name)
    for match, player, note, *_ in sql.run(_DISPUTE, ladder):
        which = "WHERE ladder = ? AND match = ? AND player = ?"
        if is_theirs(player):
            sql.run(f"DELETE FROM club_disputes {which}", ladder, match, player)
        elif (scrubbed := mention.sub("[erased]", note)) != note:
            sql.run(f"UPDATE club_disputes SET note = ? {which}", scrubbed, ladder, match, player)
    for key, label in sql.run("SELECT id, label FROM api_keys WHERE ladder = ?", ladder):
        if (scrubbed := mention.sub("[erased]", label)) != label:
            sql.run("UPDATE api_keys SET label = ? WHERE id = ?", scrubbed, key)
    # A file that waits to be imported cannot be searched for the name, so it goes.
    sql.run("DELETE FROM club_uploads WHERE ladder = ?", ladder)
