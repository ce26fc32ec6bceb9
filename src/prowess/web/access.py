"""Who may do what to which ladder."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from prowess.ladder import Database, Ladder
from prowess.ladder.keys import Key, Keys, Scope
from prowess.model.errors import NotFoundError
from prowess.queries.results import RatedMatch
from prowess.web.problems import Refusal


class Credentials(NamedTuple):
    """The secret that a request gave, if any, and the name of the ladder that it asks for."""

    secret: str | None
    ladder: str


@dataclass(frozen=True, slots=True)
class Visit:
    """A ladder, and the key that opened it."""

    ladder: Ladder
    key: Key | None

    @property
    def admin(self) -> bool:
        return self.key is not None and self.key.allows(self.ladder.name, "admin")

    @property
    def signature(self) -> str:
        """How the audit trail names the caller."""
        return self.key.signature if self.key else ""

    def hide_private(self, matches: Iterable[RatedMatch]) -> None:
        """Takes out of the matches of an answer what this caller may not see.

        Who entered a match is for admins. Its metadata is the game's own, and needs a key to this ladder.
        """
        if self.admin:
            return
        has_key = self.key is not None and self.key.allows(self.ladder.name, "read")
        for match in matches:
            match.entered_by = match.public_reporter
            if not has_key:
                match.metadata = None


class Access:
    """Every answer comes from the database as it is now, so a revoked key fails at once on every server."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._keys = Keys(database)

    def key(self, secret: str | None) -> Key | None:
        if secret is None:
            return None
        if key := self._keys.find(secret):
            return key
        raise Refusal(401, "this key is unknown or revoked")

    def visit(self, credentials: Credentials, scope: Scope) -> Visit:
        key = self.key(credentials.secret)
        return Visit(self.ladder(credentials.ladder, key, scope), key)

    def ladder(self, name: str, key: Key | None, scope: Scope = "read") -> Ladder:
        """The ladder, if the key allows it. To others, a private ladder looks like one that is not there."""
        if scope != "read":
            require(key, name, scope)
        with suppress(NotFoundError):
            ladder = self.database.ladder(name)
            if (key and key.allows(name, scope)) or ladder.public:
                return ladder
        if key is None:
            raise Refusal(404, "there is no public ladder of this name: a private one needs a key")
        require(key, name, scope)
        raise Refusal(404, "there is no ladder of this name")

    def ladders(self, key: Key | None) -> list[Ladder]:
        return [
            self.database.ladder(info.name)
            for info in self.database.ladders()
            if info.public or (key and key.allows(info.name, "read"))
        ]


def require(key: Key | None, ladder: str | None, scope: Scope) -> Key:
    """The key, if it has the scope on the ladder, or with None, on every ladder."""
    if key is None:
        raise Refusal(401, f"this needs a key with the scope {scope}")
    if not key.allows(key.ladder, scope):
        raise Refusal(403, f"this needs the scope {scope}, and the key has {key.scope}")
    if not key.allows(ladder, scope):
        raise Refusal(403, f"this key is only for the ladder {key.ladder!r}")
    return key
