"""API keys. Only a digest of each is stored."""

import secrets
import time
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any, Literal, get_args

from prowess.ladder import Database, checks
from prowess.ladder.store import api_keys
from prowess.model.errors import InvalidInputError, NotFoundError, nearest
from prowess.model.times import to_datetime

Scope = Literal["read", "report", "admin"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
"""Each allows all that those before it do."""


@dataclass(frozen=True, slots=True)
class Key:
    """What is known of a key. `id` is no secret, and `ladder` is None for a key to every ladder."""

    id: str
    scope: Scope
    ladder: str | None
    label: str
    created: datetime
    revoked: datetime | None

    @property
    def signature(self) -> str:
        """How the audit trail names the holder."""
        return f"{self.label} (key {self.id})" if self.label else f"key {self.id}"

    def allows(self, ladder: str | None, scope: Scope) -> bool:
        """Whether it has that scope on that ladder, or with None, on them all."""
        return self.ladder in (None, ladder) and SCOPES.index(self.scope) >= SCOPES.index(scope)


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, scope: Scope, ladder: str | None = None, label: str = "") -> tuple[str, Key]:
        """A new key's secret, which cannot be had again, and its description."""
        if scope not in SCOPES:
            raise InvalidInputError(f"there is no scope {scope!r}.{nearest(scope, SCOPES)}")
        if ladder is not None:
            self._database.ladder(ladder)
        key_id = secrets.token_hex(6)
        secret = f"prowess_{key_id}_{secrets.token_hex(32)}"
        row = (key_id, scope, ladder, checks.text(label, "a label", 80), time.time(), None)
        api_keys.add(self._database, digest(secret), row)
        return secret, _key(*row)

    def find(self, secret: str) -> Key | None:
        """The key with this secret, unless it is revoked."""
        rows = api_keys.find(self._database, digest(secret))
        return _key(*rows[0]) if rows else None

    def all(self) -> list[Key]:
        return [_key(*row) for row in api_keys.every(self._database)]

    def revoke(self, id_or_secret: str) -> Key:
        given = checks.name(id_or_secret, "a key or its id")
        rows = api_keys.revoke(self._database, given, digest(given), time.time())
        if not rows:
            raise NotFoundError("there is no such key: `prowess key list` shows their ids")
        return _key(*rows[0])


def digest(secret: str) -> str:
    """What is stored of a key, link or session. They are too long to guess, so a slow hash would add nothing."""
    return sha256(secret.encode(errors="replace")).hexdigest()


def _key(key_id: str, scope: Scope, ladder: str | None, label: str, created: float, revoked: Any) -> Key:
    return Key(key_id, scope, ladder, label, to_datetime(created), revoked and to_datetime(revoked))
