"""A ladder as a whole, and what was done to it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from textwrap import shorten
from typing import Any
from zoneinfo import ZoneInfo

from prowess.queries.results.matches import RatedMatch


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

    `result` is a new match as it stands now. `by`, `reason` and `details` are shown to admins only, except
    that anyone sees a `by` that names one of the match's players.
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
