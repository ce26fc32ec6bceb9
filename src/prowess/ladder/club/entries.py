"""A result as a club sees it: the match, who entered it, and what has been said about it."""

import json
from dataclasses import dataclass, fields
from datetime import datetime

from prowess.ladder.store.club import DisputeRow, EntryRow
from prowess.model.match import Match
from prowess.queries.results import RatedMatch


@dataclass(frozen=True)
class Actor:
    """Who is acting. A member has a `player`, and someone who may enter anybody's results has a `key_id`."""

    name: str
    player: str | None = None
    key_id: str | None = None
    admin: bool = False


@dataclass(frozen=True)
class ClubResult:
    """A match of the ladder (`rated`), or one that still waits for the opponent's confirmation.

    `entry` is None unless it came from the result form. `accounts` gives, for each name in the match and in
    the entry, the id and the name of the account that it counts for now.
    """

    id: str
    match: Match
    rated: RatedMatch | None
    entry: EntryRow | None
    disputes: list[DisputeRow]
    accounts: dict[str, tuple[str, str]]

    @property
    def waiting(self) -> bool:
        return self.rated is None

    @property
    def voided(self) -> bool:
        return self.rated is not None and self.rated.voided

    @property
    def version(self) -> str:
        """Changes whenever the result does, so that nobody confirms or replaces one that they have not seen."""
        return str(self.rated.version if self.rated else self.entry and self.entry.entered)

    @property
    def author(self) -> str | None:
        """The member who entered it."""
        return self.accounts[self.entry.player][0] if self.entry and self.entry.player else None

    @property
    def names(self) -> dict[str, str]:
        return {name: shown for name, (_, shown) in self.accounts.items()}

    @property
    def open_disputes(self) -> list[DisputeRow]:
        return [dispute for dispute in self.disputes if dispute.settled is None]


def as_match(rated: RatedMatch) -> Match:
    """A stored match as it would be reported."""
    return Match(**{field.name: getattr(rated, field.name) for field in fields(Match)})


def to_json(match: Match) -> str:
    return json.dumps({field.name: getattr(match, field.name) for field in fields(Match)}, default=datetime.isoformat)


def from_json(text: str) -> Match:
    return Match(**json.loads(text))
