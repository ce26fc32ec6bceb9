"""What queries and a ladder answer with. `player` is always a stable id, and `name` is what to show."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime, time
from textwrap import shorten
from typing import Any
from zoneinfo import ZoneInfo

from prowess.analysis.tiers import TierChange
from prowess.rating import Odds


@dataclass(frozen=True, slots=True)
class LadderInfo:
    """A ladder's settings and size. `settings` is its system, as `System.to_dict` gives it.

    `timezone` is the name of the zone in which its pages, forms and files give dates. `ranked` is its policy
    of tiers, as `TierPolicy.to_dict` gives it, or None if it has none. `free_for_all` is true once a match has had
    more than two sides. With `confirm`, a member's result waits for their opponent. `utc_days_until` is the last date
    of the files that were read in UTC, if it is now in another zone.
    """

    name: str
    settings: dict[str, Any]
    public: bool
    home: bool
    exact_names: bool
    inactive_days: float | None
    matches: int
    players: int
    version: int
    timezone: str = "UTC"
    ranked: dict[str, Any] | None = None
    free_for_all: bool = False
    confirm: bool = False
    utc_days_until: datetime | None = None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def local(self, moment: datetime) -> datetime:
        """A stored moment on the ladder's clock. A bare date that was read in UTC stays on its day."""
        if self.utc_days_until and moment <= self.utc_days_until and moment.astimezone(UTC).time() == time(0):
            return moment.astimezone(UTC).replace(tzinfo=self.zone)
        return moment.astimezone(self.zone)


# A match and its changes are not frozen: that would make them several times slower to build, and every report
# and every row of a history builds them.
@dataclass(slots=True, unsafe_hash=True)
class Change:
    """What a match did to one participant.

    `drift` is the change since their last match, which `before` includes. `unrated` says why the match
    did not rate them. The numbers are None for a guest, and in a match that does not count.
    `score` is what the match added to their record: 1 for a win, 0.5 for a draw and 0 for a loss.
    """

    player: str
    name: str
    side: int
    before: float | None
    after: float | None
    drift: float | None
    deviation: float | None
    unrated: str | None
    score: float | None = None


@dataclass(slots=True)
class RatedMatch:
    """A stored match and what it did.

    `players` is in listing order. `odds` is the first side's beforehand, if there were two sides.
    `unrated` says why nobody was rated. `date` is None for a row of a file that had none.
    `weight`, `played`, `parties`, `stats` and `metadata` are as in `Match`. `entered_by` says who reported it.
    `imported` is true if it came from a file. `version` starts at 1, and rises with each amendment.
    """

    id: str
    date: datetime | None
    sides: list[list[str]]
    ranks: list[float]
    points: list[float] | None
    leavers: list[str]
    guests: list[str]
    context: str | None
    home: bool
    duration: float | None
    voided: bool
    unrated: str | None
    odds: Odds | None
    players: list[Change]
    _: KW_ONLY
    weight: float = 1.0
    played: dict[str, float] = field(default_factory=dict)
    parties: list[list[str]] = field(default_factory=list)
    stats: dict[str, dict[str, float]] = field(default_factory=dict)
    metadata: dict[str, Any] | None = None
    entered_by: str | None = None
    imported: bool = False
    version: int = 1

    def change_of(self, player: str) -> Change:
        """What the match did to the player with this id."""
        return next(change for change in self.players if change.player == player)


@dataclass(slots=True)
class Recorded(RatedMatch):
    """The answer to reporting a match. `new` is false for a repeat, which changed nothing.

    On a ladder with tiers, `tiers` gives each rated player's tier and any promotion.
    """

    new: bool
    tiers: list[TierChange] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Matches:
    """Matches, newest first. Pass `next` as `before` for older ones."""

    matches: list[RatedMatch]
    next: str | None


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


@dataclass(frozen=True, slots=True)
class Move:
    """A rating before and after a correction; None where the player has none."""

    player: str
    name: str
    before: float | None
    after: float | None


@dataclass(frozen=True, slots=True)
class Correction:
    """What a correction did, or in a dry run would do: `moves` lists ratings gained or lost, then the largest.

    `event` is its number in the audit trail; None in a dry run, and if there was nothing to change.
    """

    kind: str
    event: int | None
    dry_run: bool
    moves: list[Move]


@dataclass(frozen=True, slots=True)
class Event:
    """A line of the audit trail: what was done, when, by whom and why."""

    number: int
    kind: str
    date: datetime
    by: str
    reason: str
    match: str | None
    player: str | None
    details: dict[str, Any]

    def summary(self) -> str:
        """The details in a line: what it set, and of a `before` and an `after`, what differs."""
        details = self.details
        if "after" in details:
            old, new = details["before"], details["after"]
            names = ["system"] if old.get("system") != new.get("system") else new
            details = {name: f"{old.get(name)} → {new[name]}" for name in names if old.get(name) != new[name]}
        elif self.kind == "create":
            details = {"system": details["system"]["system"]}
        elif self.kind == "import":
            details = {"matches": details["matches"]}
        told = " · ".join(f"{name}: {value}" for name, value in details.items() if value is not None)
        return shorten(told.replace("T00:00:00+00:00", ""), 300)


@dataclass(frozen=True, slots=True)
class SameGame:
    """A new row of a file, by its id and date, that looks like a `match` which was typed in.

    If it is `taken` for that match, it is not added.
    """

    row: str
    date: datetime | None
    match: str
    taken: bool


@dataclass(frozen=True, slots=True)
class Imported:
    """What an import did.

    `edited` and `removed` are ids of stored matches whose rows have since changed or gone from the
    file. Those matches stay as they are, but that `amend` applies the edits.
    `notes` says how the file was read, and `same_games` lists the rows that look like typed-in matches.
    """

    added: int
    repeated: int
    edited: list[str]
    removed: list[str]
    notes: list[str]
    same_games: list[SameGame] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Verification:
    """How the stored ratings compare with a fresh replay. It is true if there are no `problems`."""

    matches: int
    players: int
    problems: list[str]

    def __bool__(self) -> bool:
        return not self.problems


@dataclass(frozen=True, slots=True)
class FeedEntry:
    """One change to a ladder. `kind` is "match" for a new match, or else the kind of an event.

    `result` is a new match as it stands now. `by`, `reason` and `details` are shown to admins only.
    """

    cursor: str
    kind: str
    date: datetime | None
    match: str | None
    player: str | None
    result: RatedMatch | None
    by: str | None
    reason: str | None
    details: dict[str, Any] | None


@dataclass(frozen=True, slots=True)
class Changes:
    """A page of a ladder's feed, oldest first. Pass `next` as `after` for what follows."""

    changes: list[FeedEntry]
    next: str


@dataclass(frozen=True, slots=True)
class Leaves:
    """How many of their last `games` a player left. `matches` has those ids, newest first, and `last` the date."""

    player: str
    games: int
    leaves: int
    matches: list[str]
    last: datetime | None
