"""A match as it was rated.

These are not frozen: that would make them several times slower to build, and every report and every row of a
history builds them.
"""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Any

from prowess.analysis.tiers import TierChange
from prowess.rating import Odds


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

    @property
    def public_reporter(self) -> str | None:
        """The name of whoever entered it, if that was one of its players.

        Anything else in `entered_by`, such as a key's label or the login name on a server, is for admins only.
        """
        return next((seat.name for seat in self.players if self.entered_by in (seat.player, seat.name)), None)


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
