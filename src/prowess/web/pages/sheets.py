"""A match arranged for showing: by side and by place."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from prowess.queries.results import Change, RatedMatch
from prowess.web.pages.words import ordinal, plain

_WORD = re.compile(r"[^\W\d_]{2}")
_MADE_UP = re.compile("[0-9a-f]{12}", re.IGNORECASE)
"""The ids that a ladder or a game makes up have a long run of hexadecimal digits."""


@dataclass(slots=True)
class SideResult:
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


class MatchSheet:
    def __init__(self, match: RatedMatch) -> None:
        self.match = match
        self.two_sided = len(match.ranks) == 2
        self.sides: list[SideResult] = []
        ranks = sorted(match.ranks)
        for side, rank in enumerate(match.ranks):
            place = bisect_left(ranks, rank) + 1
            if self.two_sided:
                outcome = style = result_against(rank, match.ranks[1 - side])
            else:
                outcome, style = ordinal(place), f"medal-{place}" if place <= 3 and place < len(ranks) else "draw"
            self.sides.append(SideResult(place, outcome, style, plain(match.points[side]) if match.points else "", []))
        for seat in match.players:
            self.sides[seat.side].members.append(seat)

    @property
    def name(self) -> str | None:
        """What a free-for-all is called: its id, if that is in words, such as "Monaco 2024"."""
        id = self.match.id
        return id if not self.two_sided and _WORD.search(id) and not _MADE_UP.search(id) else None

    @cached_property
    def by_place(self) -> list[SideResult]:
        return sorted(self.sides, key=lambda side: side.place)

    @cached_property
    def seeds(self) -> dict[int, int]:
        """The place that the mean ratings beforehand gave each rated side."""
        means = {at: mean for at, side in enumerate(self.sides) if (mean := side.ratings[0]) is not None}
        ascending = sorted(means.values())
        return {side: len(means) - bisect_right(ascending, mean) + 1 for side, mean in means.items()}


def result_against(place: float, other_place: float) -> str:
    return "win" if place < other_place else "loss" if place > other_place else "draw"
