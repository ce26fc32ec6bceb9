"""Who a browser is signed in as. Its cookie holds a random secret that is good for nothing else."""

from dataclasses import dataclass, field
from secrets import token_urlsafe

from prowess.ladder import Database
from prowess.ladder.keys import SCOPES, Key, digest
from prowess.ladder.store import club as store
from prowess.ladder.store.sql import Sql
from prowess.model.times import DAY, to_datetime

SESSION_SECONDS = 365 * DAY
"""A member has no password, and needs a new link after this. Browsers keep no cookie beyond 400 days."""


@dataclass(frozen=True)
class Session:
    """The keys that a browser signed in with, and by ladder, the member that it is."""

    keys: list[Key] = field(default_factory=list)
    members: dict[str, str] = field(default_factory=dict)

    def key_for(self, ladder: str | None) -> Key | None:
        """The key that allows most on the ladder, or with None, on every ladder."""
        fitting = [key for key in self.keys if key.allows(ladder, "read")]
        return max(fitting, key=lambda key: SCOPES.index(key.scope), default=None)


def find_session(database: Database, secret: str) -> Session:
    """What the secret gives just now, so that revoking a key or a member works at once, on every server."""
    session = Session()
    with database.reading() as sql:
        rows = store.session_rows(sql, digest(secret), database.clock())
    for ladder, player, key_id, scope, key_ladder, label, created in rows:
        if player is not None:
            session.members[ladder] = player
        elif scope is not None:
            session.keys.append(Key(key_id, scope, key_ladder, label, to_datetime(created), None))
    return session


def sign_in(database: Database, previous: str | None, key: Key) -> str:
    """Adds a key to a browser's session, and gives the session's new secret."""
    with database.writing() as sql:
        return extend(sql, previous, store.Grant(key_id=key.id), database.clock())


def extend(sql: Sql, previous: str | None, grant: store.Grant, now: float) -> str:
    """The secret changes, so that one which somebody planted in the browser gains nothing."""
    secret = token_urlsafe(32)
    store.clear_expired(sql, now)
    store.renew_session(sql, digest(previous or ""), digest(secret), grant, now + SESSION_SECONDS)
    return secret


def sign_out(database: Database, secret: str) -> None:
    with database.writing() as sql:
        store.end_session(sql, digest(secret))
