"""Choosing among the splits of a lobby: even odds first, and then like against like."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Any

from prowess.analysis.partition import (
    EXACT_PARTIES,
    Team,
    closest_splits,
    dealt,
    even_teams,
    fair_share,
    members,
    total,
)
from prowess.analysis.scale import elo_point, log_odds_of, untrained
from prowess.model.times import Moment
from prowess.rating import Odds, Rating
from prowess.systems.base import System

TOLERANCE = 0.005
"""Splits whose chances differ by no more than this are equally even: no player could ever tell them apart."""
_NOTICEABLE = 25.0
"""A split is only given up for a less even one that brings opposite numbers this many Elo points closer."""
_ROUNDING = 1e-12
_STEPS_PER_SPLIT = 2.5
"""How many steps of the local search cost about as much as asking the system about one split."""
_SMALL_PAIR = 12
"""Among more than two teams, each two that have at most this many parties between them are made alike."""

Predict = Callable[[list[Rating], list[Rating]], Odds]
Split = list[Team]


class SplitJudge:
    """Asks a system about teams made of `players`, whom a `Party` gives by position."""

    def __init__(
        self,
        system: System,
        players: Sequence[Rating],
        context: str | None,
        at: Moment | None,
        home: bool = False,
        tolerance: float = TOLERANCE,
    ) -> None:
        self._system, self._players, self._home, self._tolerance = system, players, home, tolerance
        self._circumstances: dict[str, Any] = {"context": context, "at": at, "home": home}
        self.elo_point = elo_point(system)
        self._party_bonuses: dict[tuple[int, int], float] = {}
        self.predict: Predict = partial(system.predict, **self._circumstances)
        self.predict_as_neutral: Predict = partial(system.predict, context=context, at=at)
        # What a system has learnt to add to the odds of two sides has no say among more.
        self.predict_among_many: Predict = partial(untrained(system).predict, context=context, at=at)

    def party_bonus(self, party: int, team: int) -> float:
        """What a party of so many adds to the total rating of a team of so many, as far as the system has learnt."""
        if 1 < party <= team and (party, team) not in self._party_bonuses:
            typical = [self._system.rating(deviation=0)] * team
            predict = partial(self._system.predict, parties=[range(party)])
            self._party_bonuses[party, team] = team * points_ahead(predict, typical, typical)
        return self._party_bonuses.get((party, team), 0.0)

    def odds(self, split: Split) -> Odds:
        (first, second), parties = self._seated(split)
        return self._system.predict(first, second, parties=parties, **self._circumstances)

    def chances(self, split: Split) -> list[float]:
        teams, parties = self._seated(split)
        return list(self._system.chances(teams, parties=parties, **self._circumstances))

    def even_splits(self, parties: Team, sizes: list[int], edges: list[float], shortlist: int) -> list[Split]:
        """Up to `shortlist` ways to put the parties in teams of these sizes, for `choose` to judge.

        They are even by each team's mean strength plus its edge, which must roughly decide the odds.
        """
        if len(sizes) == 2 and len(parties) <= EXACT_PARTIES:
            share = fair_share(total(parties), sizes[0], sizes[1], edges[0] - edges[1])
            return closest_splits(parties, sizes[0], share, shortlist) or [dealt(parties, sizes)]
        teams = even_teams(parties, sizes, edges, effort=round(_STEPS_PER_SPLIT * shortlist))
        return [self._made_alike(teams, sizes, edges)]

    def choose(self, splits: list[Split]) -> Split:
        """The split that the system finds most even or, of several that are equally even, the most alike.

        Among more than two teams the system is not asked, and the first split is taken.
        """
        if len(splits) == 1 or len(splits[0]) > 2:
            return self._in_order(splits[0])
        distinct = {tuple(members(split[0])): split for split in map(self._in_order, splits)}.values()
        tilts = [(abs(self.odds(split).expected - 0.5), split) for split in distinct]
        least = min(tilt for tilt, _ in tilts)

        def most_alike(tolerance: float) -> tuple[float, float, Split]:
            return min((self._unlikeness(*split), tilt, split) for tilt, split in tilts if tilt <= least + tolerance)

        fairest = most_alike(_ROUNDING)
        noticeable = _NOTICEABLE * self.elo_point
        if fairest[0] > noticeable and (alike := most_alike(_ROUNDING + self._tolerance))[0] < fairest[0] - noticeable:
            return alike[2]
        return fairest[2]

    def _in_order(self, split: Split) -> Split:
        """Teams are listed by their first players, unless the first team is at home."""
        return split if self._home else sorted(split, key=members)

    def _seated(self, split: Split) -> tuple[list[list[Rating]], list[list[int]] | None]:
        """The teams' ratings, and the parties as positions among them."""
        sides = [members(team) for team in split]
        seats = [member for side in sides for member in side]
        parties = [[*map(seats.index, party.members)] for team in split for party in team if len(party.members) > 1]
        return [[self._players[member] for member in side] for side in sides], parties or None

    def _unlikeness(self, first: Team, second: Team) -> float:
        """The mean gap in rating between the best of each team, the second best of each, and so on."""
        ours, theirs = (sorted(self._players[member].value for member in members(team)) for team in (first, second))
        gaps = [abs(one - other) for one, other in zip(ours[::-1], theirs[::-1], strict=False)]
        return sum(gaps) / len(gaps)

    def _made_alike(self, teams: Split, sizes: list[int], edges: list[float]) -> Split:
        """Deals small teams anew, two at a time, without letting any become stronger or weaker than the extremes."""

        def level(team: Team, position: int) -> float:
            return total(team) / sizes[position] + edges[position]

        levels = [level(team, position) for position, team in enumerate(teams)]
        slack = 1e-6 * self.elo_point
        low, high = min(levels) - slack, max(levels) + slack

        def in_range(team: Team, position: int) -> bool:
            return low <= level(team, position) <= high

        for one, other in combinations(range(len(teams)), 2):
            both = teams[one] + teams[other]
            if 2 < len(both) <= _SMALL_PAIR:
                splits = [[teams[one], teams[other]], *closest_splits(both, sizes[one], total(teams[one]), 16)]
                even = [split for split in splits if in_range(split[0], one) and in_range(split[1], other)]
                teams[one], teams[other] = min(even, key=lambda split: self._unlikeness(*split))
        return teams


def mean_value(team: Sequence[Rating]) -> float:
    return sum(player.value for player in team) / len(team)


def points_ahead(predict: Predict, first: list[Rating], second: list[Rating], steps: int = 12) -> float:
    """The gap in rating that would have to close for an even match, by so many steps of the secant method."""

    def log_odds(points: float) -> float:
        # Both teams give way, since the level of a match may have a say in its odds.
        lowered = [player.replace(value=player.value - points / 2) for player in first] if points else first
        raised = [player.replace(value=player.value + points / 2) for player in second] if points else second
        return log_odds_of(predict(lowered, raised))

    points = mean_value(first) - mean_value(second)
    gap, step = log_odds(points), 1.0
    for _ in range(steps):
        if abs(gap) < 1e-10 or (next_gap := log_odds(points + step)) == gap:
            return points
        points, gap, step = points + step, next_gap, step * next_gap / (gap - next_gap)
    return points + step
