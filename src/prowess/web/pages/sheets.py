"""A match arranged for showing: by side, by place, and as one player saw it."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from prowess.kernel import score_of
from prowess.queries.results import Change, RatedMatch
from prowess.web.pages.words import ordinal, plain

_RESULTS = {1.0: "win", 0.5: "draw", 0.0: "loss"}


class Side(NamedTuple):
    """`outcome` is win, draw or loss between two sides, and else the place. `style` is its CSS class."""

    place: int
    outcome: str
    style: str
    points: str
    members: list[Change]

    @property
    def ratings(self) -> tuple[float, float] | tuple[None, None]:
        """The mean of its rated members, before and after."""
        rated = [(seat.before, seat.after) for seat in self.members if seat.before is not None]
        if not rated:
            return None, None
        before, after = zip(*rated, strict=True)
        return fmean(before), fmean(after)


class Viewpoint(NamedTuple):
    """A match from one side. Only a two-sided match has a `rival` and a `chance` of winning."""

    own: Side
    rival: Side | None
    chance: float | None


class Sheet:
    def __init__(self, match: RatedMatch) -> None:
        self.match = match
        self.sides: list[Side] = []
        ranks = sorted(match.ranks)
        for side, rank in enumerate(match.ranks):
            place = bisect_left(ranks, rank) + 1
            if len(ranks) == 2:
                outcome = style = _RESULTS[score_of(rank, match.ranks[1 - side])]
            else:
                outcome, style = ordinal(place), f"medal-{place}" if place <= 3 and place < len(ranks) else "draw"
            self.sides.append(Side(place, outcome, style, plain(match.points[side]) if match.points else "", []))
        for seat in match.players:
            self.sides[seat.side].members.append(seat)
        self._side_of = {seat.player: seat.side for seat in match.players}

    @cached_property
    def by_place(self) -> list[Side]:
        return sorted(self.sides, key=lambda side: side.place)

    def seeds(self) -> dict[int, int]:
        """The place that the mean ratings beforehand gave each rated side."""
        means = {at: mean for at, side in enumerate(self.sides) if (mean := side.ratings[0]) is not None}
        ascending = sorted(means.values())
        return {side: len(means) - bisect_right(ascending, mean) + 1 for side, mean in means.items()}

    def seen_by(self, player: str) -> Viewpoint:
        side, odds = self._side_of[player], self.match.odds
        if len(self.sides) > 2:
            return Viewpoint(self.sides[side], None, None)
        chance = None if odds is None else odds.loss if side else odds.win
        return Viewpoint(self.sides[side], self.sides[1 - side], chance)
