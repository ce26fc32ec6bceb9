"""The ways to fill one lobby around a ticket, and what makes a lobby acceptable."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from prowess.analysis.matchmaking.tickets import QueueRules
from prowess.analysis.partition import EXACT_PARTIES, Party, Team, closest_splits, members, total

_ATTEMPTS = 40
"""How many ways to fill a lobby are looked at, before a ticket is left to wait."""
_STEPS_PER_SEAT = 15
"""The search for tickets that fit gives up after seating so many tickets for each seat."""
_WIDTH_COST = 0.02
"""A point between a lobby's best and worst ticket is as bad as this many between its teams' means."""


@dataclass(frozen=True, eq=False)
class Entrant:
    """A ticket as the search sees it. Players are numbered."""

    turn: int
    """Its position in the queue, where 0 has waited longest."""
    party: Party
    rating: float
    """The mean of the shown ratings, which the accepted gap is about."""
    gap: float
    recent_opponents: tuple[frozenset[int], ...]
    """A set for each of its players who has some."""
    accepts_rematch: bool

    @property
    def size(self) -> int:
        return len(self.party.members)

    @property
    def strength(self) -> float:
        return self.party.strength / self.size


@dataclass(frozen=True, eq=False)
class Seating:
    """A full lobby, and one acceptable way to split it."""

    entrants: list[Entrant]
    teams: list[Team]
    cost: float

    @property
    def strength(self) -> float:
        return sum(entrant.strength for entrant in self.entrants) / len(self.entrants)


Filling = tuple[list[Entrant], list[Team]]


def seatings(anchor: Entrant, candidates: list[Entrant], rules: QueueRules, rematch: bool = False) -> Iterator[Seating]:
    """Acceptable lobbies that hold the anchor. Those made of earlier candidates come first."""
    seen = set()
    for entrants, teams in islice(_fillings(anchor, candidates, rules), _ATTEMPTS):
        if (key := frozenset(entrants)) not in seen:
            seen.add(key)
            if seating := _accepted(entrants, teams, rules.team_size, rematch):
                yield seating


def is_rematch(entrants: Iterable[Entrant], teams: list[Team]) -> bool:
    """Whether some player would face nobody but their recent opponents."""
    for entrant in entrants:
        if entrant.recent_opponents:
            opponents = {member for team in teams if entrant.party not in team for member in members(team)}
            if any(opponents <= recent for recent in entrant.recent_opponents):
                return True
    return False


def _accepted(entrants: list[Entrant], teams: list[Team], team_size: int, rematch: bool) -> Seating | None:
    """The lobby with its most even split, unless even that is lopsided or a rematch."""
    # With more teams or more tickets there are too many splits to try, and they nearly always come out even.
    exact = len(teams) == 2 and team_size > 1 and len(entrants) <= EXACT_PARTIES
    splits = [teams]
    if exact:
        parties = teams[0] + teams[1]
        # A split and its mirror image are equally close, so four hold two different ones.
        splits = closest_splits(parties, team_size, total(parties) / 2, 4)
    for split in splits:
        lead = abs(total(split[0]) - total(split[1])) if exact else 0.0
        if lead <= max(entrant.gap for entrant in entrants) / 2 + 1e-9 and (rematch or not is_rematch(entrants, split)):
            strengths = [entrant.strength for entrant in entrants]
            return Seating(entrants, split, lead / team_size + _WIDTH_COST * (max(strengths) - min(strengths)))
    return None


def _fillings(anchor: Entrant, candidates: list[Entrant], rules: QueueRules) -> Iterator[Filling]:
    """Ways to fill every team exactly, with entrants whose ratings lie within the accepted gap, depth first."""
    widest = max([anchor.gap, *[entrant.gap for entrant in candidates]])
    candidates = [entrant for entrant in candidates if abs(entrant.rating - anchor.rating) <= widest]
    if anchor.size + sum(entrant.size for entrant in candidates) < rules.seats:
        return
    chosen, teams = [anchor], [[anchor.party], *[list[Party]() for _ in range(rules.teams - 1)]]
    room = [rules.team_size - anchor.size] + [rules.team_size] * (rules.teams - 1)
    # For the room that is left in the teams: the first candidate from whom on it could not be filled.
    dead_ends: dict[tuple[int, ...], int] = {}
    steps = _STEPS_PER_SEAT * rules.seats

    def fill(start: int, low: float, high: float, gap: float) -> Iterator[Filling]:
        nonlocal steps
        if not any(room):
            yield chosen.copy(), [team.copy() for team in teams]
            return
        state, filled, useless_sizes = tuple(sorted(room)), False, set()
        # Teams with equal room are interchangeable, so only one of them is tried.
        team_with = {free: team for team, free in enumerate(room)}
        for position in range(start, dead_ends.get(state, len(candidates))):
            entrant = candidates[position]
            if entrant.size in useless_sizes:
                continue
            reach = min(low, entrant.rating), max(high, entrant.rating), max(gap, entrant.gap)
            if reach[1] - reach[0] > reach[2]:
                continue
            for team in [team for free, team in team_with.items() if free >= entrant.size]:
                steps -= 1
                if steps < 0:
                    return
                room[team] -= entrant.size
                teams[team].append(entrant.party)
                chosen.append(entrant)
                for way in fill(position + 1, *reach):
                    filled = True
                    yield way
                room[team] += entrant.size
                teams[team].pop()
                chosen.pop()
            if not filled:
                useless_sizes.add(entrant.size)
        if not filled:
            dead_ends[state] = min(dead_ends.get(state, start), start)

    yield from fill(0, anchor.rating, anchor.rating, anchor.gap)
