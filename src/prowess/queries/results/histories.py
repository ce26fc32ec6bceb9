"""A player's past."""

from dataclasses import dataclass
from datetime import datetime

from prowess.queries.results.matches import RatedMatch
from prowess.rating import Odds


@dataclass(frozen=True, slots=True)
class Entry:
    """One step of a player's history. `kind` is match, season or start.

    The `after` of the step before, plus `drift`, is `before`. `score` is 1, 0.5 or 0 in a rated match.
    """

    kind: str
    date: datetime | None
    drift: float
    before: float
    after: float
    deviation: float
    unrated: str | None
    score: float | None
    match: RatedMatch | None


@dataclass(frozen=True, slots=True)
class Refund:
    """How a correction to a match of this player moved their rating on the day it was made.

    `kind` is void, restore, amend, ban, unban or merge. `match` is the id, if it was about one match.
    """

    kind: str
    date: datetime
    match: str | None
    before: float | None
    after: float | None


@dataclass(frozen=True, slots=True)
class History:
    """A page of a player's corrected history, newest first. Pass `next` as `before` for older steps.

    The steps already hold the effect of the `refunds`, which are the latest ones, newest first.
    """

    entries: list[Entry]
    refunds: list[Refund]
    next: str | None


@dataclass(frozen=True, slots=True)
class Point:
    """A player's rating after a step of their history."""

    date: datetime | None
    rating: float
    deviation: float


@dataclass(frozen=True, slots=True)
class Rival:
    """A player's record against one opponent."""

    player: str
    name: str
    wins: int
    draws: int
    losses: int


@dataclass(frozen=True, slots=True)
class Career:
    """A player's whole `curve` and latest scores (`form`), both oldest first, and their main rivals."""

    curve: list[Point]
    peak: Point | None
    form: list[float]
    rivals: list[Rival]


@dataclass(frozen=True, slots=True)
class HeadToHead:
    """The first player's record against the second, their odds now, and the latest meetings."""

    wins: int
    draws: int
    losses: int
    odds: Odds
    matches: list[RatedMatch]


@dataclass(frozen=True, slots=True)
class Leaves:
    """How many of their last `games` a player left. `matches` has those ids, newest first, and `last` the date."""

    player: str
    games: int
    leaves: int
    matches: list[str]
    last: datetime | None
