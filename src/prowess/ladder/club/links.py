"""Links that sign one browser in, once."""

from secrets import token_urlsafe

from prowess.ladder import Database, checks
from prowess.ladder.club import sessions
from prowess.ladder.keys import Key, Keys, digest
from prowess.ladder.store import club as store
from prowess.ladder.store.club import Grant
from prowess.ladder.store.sql import Sql
from prowess.model.errors import InvalidInputError, NotFoundError
from prowess.model.times import DAY

LINK_DAYS = 14
"""How long a link waits to be used: long enough for someone who misses one club night."""

FIRST_RUN = Grant()
_FIRST_RUN_SECONDS = DAY
_LONGEST_NAME = 80


class SpentLinkError(NotFoundError):
    def __init__(self) -> None:
        super().__init__("this link was already used, or is no longer valid. Ask your organiser for a new one")


def first_run_secret(database: Database) -> str | None:
    """The secret of a link that makes its holder the first admin, or None if there is an admin key already."""
    with database.reading() as sql:
        if store.has_admin(sql):
            return None
    with database.writing() as sql:
        return add_link(sql, FIRST_RUN, database.clock() + _FIRST_RUN_SECONDS)


def link_to_key(database: Database, key: Key) -> str:
    with database.writing() as sql:
        return add_link(sql, Grant(key_id=key.id), database.clock() + LINK_DAYS * DAY)


def add_link(sql: Sql, grant: Grant, expires: float) -> str:
    secret = token_urlsafe(18)
    store.add_link(sql, digest(secret), grant, expires)
    return secret


def look_at(database: Database, secret: str) -> Grant:
    """What the link would give. Looking does not spend it, since chat apps fetch a link to show its preview."""
    with database.reading() as sql:
        return _valid(sql, secret, database.clock())


def use(database: Database, secret: str, session: str | None) -> str:
    """Spends a member's or a key's link, and gives the browser's new session secret."""
    with database.writing() as sql:
        store.take_turn(sql)
        grant = _valid(sql, secret, database.clock())
        store.remove_link(sql, digest(secret))
        return sessions.extend(sql, session, grant, database.clock())


def claim(database: Database, secret: str, name: str) -> tuple[str, Key]:
    """Spends the first run's link, and gives a new admin key for every ladder, with its secret."""
    if not checks.text(name, "your name", _LONGEST_NAME).strip():
        raise InvalidInputError("give your name")
    with database.writing() as sql:
        store.take_turn(sql)
        if _valid(sql, secret, database.clock()) != FIRST_RUN:
            raise SpentLinkError
        store.remove_first_run_links(sql)
    return Keys(database).create("admin", label=name.strip())


def _valid(sql: Sql, secret: str, now: float) -> Grant:
    grant = store.find_link(sql, digest(secret), now)
    if grant is None or (grant == FIRST_RUN and store.has_admin(sql)):
        raise SpentLinkError
    return grant
