"""Where players stand, and their odds."""

from dataclasses import KW_ONLY, dataclass
from datetime import datetime

from prowess.rating import Odds


@dataclass(frozen=True, slots=True)
class Standing:
    """A row of the standings. Provisional players are numbered on after the ranked ones.

    `tier` is None on a ladder without tiers, and until the player's placement games are over.
    """

    rank: int
    player: str
    name: str
    rating: float
    deviation: float
    games: int
    wins: int
    draws: int
    losses: int
    provisional: bool
    last_played: datetime | None
    bombs: int
    _: KW_ONLY
    tier: str | None = None


@dataclass(frozen=True, slots=True)
class Standings:
    """A page of a table of `total` players, of whom `ranked` are not provisional.

    Pass `next` as `after` for the following page.
    """

    players: list[Standing]
    total: int
    ranked: int
    next: str | None


@dataclass(frozen=True, slots=True)
class Player:
    """One player now.

    `status` is ranked, provisional, inactive, banned or unrated; only the first two have a `rank`.
    `percentile` is the share of ranked players, from 0 to 100, who do not stand above a ranked one.
    `suspended_until` is set while they are suspended. On a ladder with tiers, a player in the standings has a
    `tier` once `placement_left`, the games that they still need this season, is 0.
    """

    rank: int | None
    player: str
    name: str
    rating: float
    deviation: float
    games: int
    wins: int
    draws: int
    losses: int
    provisional: bool
    last_played: datetime | None
    bombs: int
    status: str
    percentile: float | None
    _: KW_ONLY
    suspended_until: datetime | None = None
    tier: str | None = None
    placement_left: int | None = None


@dataclass(frozen=True, slots=True)
class Prediction:
    """Each side's chance of first place and mean rating, and with two sides, the first one's odds.

    `newcomers` names those with no rated game, so that a misspelt name shows. `new_context` is true if no
    match has had the context, and `nearest_context` is then the known one that is most like it.
    """

    chances: list[float]
    odds: Odds | None
    newcomers: list[str]
    ratings: list[float]
    new_context: bool
    nearest_context: str | None


@dataclass(frozen=True, slots=True)
class Opponent:
    """A well-matched opponent, and the asking player's odds against them."""

    standing: Standing
    odds: Odds


@dataclass(frozen=True, slots=True)
class Bucket:
    """How many players in the standings have a rating above `low`, up to `high`."""

    low: float
    high: float
    players: int


@dataclass(frozen=True, slots=True)
class Season:
    """A season, numbered from 1. The first has no `start`, and the current one no `end`."""

    number: int
    name: str
    start: datetime | None
    end: datetime | None
