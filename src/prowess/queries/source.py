"""The lookups that every query is built from. A replay provides them, and so does a ladder's store.

A source only finds things. Ranks, pages, scores and the checks on a caller's arguments are the queries' work.
All answers of one source describe one state: for a ladder, a source lasts for one transaction.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from prowess.queries.results import LadderInfo, RatedMatch, Refund, Rival, Season
from prowess.rating import Rating
from prowess.systems.base import System

Position = str
"""A source's own name for a point in the rated order. Callers see it as the `next` of a page."""


class Place(NamedTuple):
    """Sorts as the standings do: ranked players first, then by rating from the top, then by id.

    With an empty `player`, it comes just before everyone who shares that rating.
    """

    provisional: bool
    minus_rating: float
    player: str = ""


class Account(NamedTuple):
    """A player as a source knows them, before they are given a rank."""

    player: str
    name: str
    rating: Rating
    """Their state after their last match, or a newcomer's if they have none."""
    deviation: float
    """The deviation as it is shown, which has grown with idle time."""
    provisional: bool
    status: str
    """One of ranked, provisional, inactive, banned and unrated. Only the first two are in the standings."""
    suspended_until: datetime | None = None

    @property
    def listed(self) -> bool:
        return self.status in ("ranked", "provisional")

    @property
    def place(self) -> Place:
        return Place(self.provisional, -self.rating.value, self.player)


class HistoryStep(NamedTuple):
    """One change of a player's rating. `kind` is match, season or start."""

    position: Position
    kind: str
    time: float
    """Seconds since 1970, or NaN for a start or an undated match."""
    rated: bool
    """False for a match that seated the player but did not rate them."""
    drift: float
    before: float
    after: float
    deviation: float


class Duel(NamedTuple):
    """A step that came from a match of two players which rated both, and which this one did not leave.

    Most steps are such, and a history can show them without reading what the match did to the opponent.
    """

    position: Position
    time: float
    drift: float
    before: float
    after: float
    match: str
    context: str | None
    side: int
    lead: int
    """1 for a win, 0 for a draw and -1 for a loss."""
    opponent: str
    opponent_name: str
    points: Sequence[float] | None
    odds: Sequence[float]
    """The points and the odds are in the match's own order, first side first."""


class Curve(NamedTuple):
    """A player's rating after each step that set it, oldest first, as columns of equal length."""

    steps: Sequence[int]
    """Each point's number in the whole curve, from 1."""
    times: Sequence[float]
    """Seconds since 1970, or NaN for an undated step."""
    ratings: Sequence[float]
    deviations: Sequence[float]


class Meetings(NamedTuple):
    """One player's record against another, and their latest matches, newest first.

    Two players meet when a match rates both, on different sides, however large its field. The better rank wins.
    """

    wins: int
    draws: int
    losses: int
    latest: list[Position]


class Formats(NamedTuple):
    """A player's record in matches of two sides, and how many of their rated matches had more sides."""

    wins: int
    draws: int
    losses: int
    free_for_alls: int

    @property
    def two_sided(self) -> int:
        return self.wins + self.draws + self.losses


class RatingTable(Protocol):
    """Everyone's ratings at one moment, with those in the standings sorted by their `Place`."""

    @property
    def system(self) -> System:
        """The system, with what it had learnt by that moment."""

    @property
    def moment(self) -> datetime | None:
        """When idle time is judged. It is None for a history without dates."""

    @property
    def total(self) -> int:
        """How many players are in the standings."""

    @property
    def ranked(self) -> int:
        """How many of those are not provisional."""

    def accounts(self, players: Sequence[str], /) -> list[Account | None]:
        """The account that each id counts for, or None. Ids are compared by `name_key`."""

    def page(self, offset: int, limit: int, /) -> list[Account]:
        """A slice of the standings."""

    def count_before(self, places: Sequence[Place], /) -> list[int]:
        """How many players in the standings sort strictly before each place."""


class Source(Protocol):
    """A whole history with its ratings. A `player` is always the id of an account that the table gave."""

    @property
    def info(self) -> LadderInfo: ...

    @property
    def table(self) -> RatingTable:
        """The ratings now, or at the end of a replay."""

    def table_at(self, moment: datetime, since: datetime | None = None, /) -> RatingTable:
        """The ratings after the matches up to and including a moment.

        With `since`, it holds only those who played from then on. Nobody is there who had no rating yet.
        """

    def seasons(self) -> list[Season]:
        """Every season, the present one last. A replay has none."""

    def contexts(self) -> Iterable[str]:
        """The contexts that matches have named, each in one spelling at least."""

    def named_like(self, words: Sequence[str], limit: int, banned: bool, /) -> list[Account]:
        """The best-placed players who have each word within the `search_key` of their id or display name.

        Those outside the standings come last. Banned players are left out unless `banned` is true.
        """

    def named(self, key: str, /) -> list[Account]:
        """Everyone whose id or display name has exactly this `search_key`."""

    def match(self, match_id: str, /) -> RatedMatch | None: ...

    def log(self, limit: int, before: Position | None, /) -> list[Position]:
        """The latest matches before a position, newest first, with those that do not count."""

    def side_counts(self, limit: int, /) -> list[int]:
        """How many sides each of the latest matches had."""

    def matches_at(self, positions: Sequence[Position], /) -> Iterator[RatedMatch]:
        """The matches in the order asked, each made by `rated_match`. The caller may stop early."""

    def steps(self, players: Sequence[str], limit: int, before: Position | None, /) -> list[list[HistoryStep]]:
        """Each player's latest steps before a position, newest first.

        A match that seated them but did not rate them is a step too. One that is left out of the log is not.
        """

    def steps_and_duels(self, player: str, limit: int, before: Position | None, /) -> list[HistoryStep | Duel]:
        """One player's `steps`, with a `Duel` in the place of each that is one."""

    def curve(self, player: str, points: int | None, /) -> Curve:
        """A player's curve. Given `points`, it may be thinned to about so many, but keeps its ends and its peak."""

    def formats(self, player: str, /) -> Formats:
        """A player's rated matches by kind. One in which they were penalised for leaving is lost."""

    def rivals(self, player: str, limit: int, /) -> list[Rival]:
        """The opponents whom the player has met most often (see `Meetings`), with ties in order of id.

        For a player of many large matches, they may be chosen from the latest ones alone.
        """

    def meetings(self, first: str, second: str, limit: int, /) -> Meetings: ...

    def refunds(self, player: str, limit: int, /) -> list[Refund]:
        """The latest corrections that moved the player, newest first."""
