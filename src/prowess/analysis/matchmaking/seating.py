"""Which tickets of one pool share a lobby.

A sweep from the weakest ticket to the strongest fills lobbies with near neighbours, which keeps them narrow.
Then each ticket left over, the longest wait first, may take the place of tickets that have waited less.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import islice
from math import inf

from prowess.analysis.matchmaking.tickets import QueueRules
from prowess.analysis.partition import EXACT_PARTIES, Party, Team, closest_splits, members, total

_ALTERNATIVES = 4
"""The best of so many ways to fill a lobby is taken."""
_ATTEMPTS = 40
"""How many ways to fill a lobby are looked at, before a ticket is left to wait."""
_STEPS_PER_SEAT = 25
"""The search for tickets that fit a lobby gives up after so many steps for each seat."""
_NEAR_LOBBIES = 3
"""How many lobbies a waiting ticket tries to enter."""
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


def seat_pool(entrants: list[Entrant], rules: QueueRules) -> list[Seating]:
    """The lobbies for entrants who are given in the order of their turns."""
    pool = _Pool(rules)
    # Those who would be left over if everyone suited everyone are the latest to come, and so they sit out the sweep.
    spare = sum(entrant.size for entrant in entrants) % rules.seats
    swept = entrants.copy()
    while swept and swept[-1].size <= spare:
        spare -= swept.pop().size
    pool.sweep(swept)
    pool.waiting.add(entrants[len(swept) :])
    pool.serve_longest_waits()
    pool.allow_rematches()
    return [lobby for _, _, lobby in pool.lobbies]


def is_rematch(entrants: Iterable[Entrant], teams: list[Team]) -> bool:
    """Whether some player would face nobody but their recent opponents."""
    for entrant in entrants:
        if entrant.recent_opponents:
            opponents = {member for team in teams if entrant.party not in team for member in members(team)}
            if any(opponents <= recent for recent in entrant.recent_opponents):
                return True
    return False


class _Waiting:
    """The entrants without a lobby. Each size of party has its own line, so that a rare size is found too."""

    def __init__(self) -> None:
        self._lines: dict[int, list[tuple[float, int, Entrant]]] = defaultdict(list)
        self.entrants: set[Entrant] = set()

    def add(self, entrants: Iterable[Entrant]) -> None:
        for entrant in entrants:
            insort(self._lines[entrant.size], (entrant.strength, entrant.turn, entrant))
            self.entrants.add(entrant)

    def remove(self, entrants: Iterable[Entrant]) -> None:
        for entrant in entrants:
            line = self._lines[entrant.size]
            del line[bisect_left(line, (entrant.strength, entrant.turn))]
            self.entrants.remove(entrant)

    def near(self, anchor: Entrant, seats: int) -> list[Entrant]:
        """Enough of each size to fill a lobby, with some to spare, and the nearest first."""
        found = []
        for size, line in self._lines.items():
            middle, reach = bisect_left(line, (anchor.strength, anchor.turn)), seats // size + 4
            found += line[max(0, middle - reach) : middle + reach]
        by_distance = sorted((abs(strength - anchor.strength), turn, entrant) for strength, turn, entrant in found)
        return [entrant for _, _, entrant in by_distance if entrant is not anchor]

    def in_turn(self) -> list[Entrant]:
        return _in_turn(self.entrants)


class _Pool:
    def __init__(self, rules: QueueRules) -> None:
        self._rules = rules
        self.waiting = _Waiting()
        self.lobbies: list[tuple[float, int, Seating]] = []
        """Sorted by strength."""

    def sweep(self, entrants: list[Entrant]) -> None:
        weakest_first = sorted(entrants, key=lambda entrant: entrant.strength)
        self.waiting.add(weakest_first)
        for anchor in weakest_first:
            if anchor in self.waiting.entrants:
                self._seat(anchor, self.waiting.near(anchor, self._rules.seats))

    def serve_longest_waits(self) -> None:
        # Whoever loses a seat has a later turn than the one who takes it, so this ends.
        turns = [(entrant.turn, entrant) for entrant in self.waiting.in_turn()]
        served = -1
        while turns:
            turn, anchor = heappop(turns)
            if turn > served and anchor in self.waiting.entrants:
                for unseated in self._make_room(anchor):
                    heappush(turns, (unseated.turn, unseated))
            served = turn

    def allow_rematches(self) -> None:
        for anchor in self.waiting.in_turn():
            if anchor.accepts_rematch and anchor in self.waiting.entrants:
                near = self.waiting.near(anchor, self._rules.seats)
                if any(entrant.recent_opponents for entrant in (anchor, *near)):
                    self._seat(anchor, near, rematch=True)

    def _seat(self, anchor: Entrant, near: list[Entrant], rematch: bool = False) -> bool:
        """Opens a lobby for the anchor among those who wait, if there is one."""
        # Where every team is one player, nothing is fairer than the nearest tickets.
        ways = islice(self._seatings(anchor, near, rematch), 1 if self._rules.team_size == 1 else _ALTERNATIVES)
        if lobby := min(ways, key=lambda way: way.cost, default=None):
            self._open(lobby)
        return lobby is not None

    def _make_room(self, anchor: Entrant) -> list[Entrant]:
        """Seats the anchor if it can, perhaps by dealing a lobby anew. Gives those who lost their seats."""
        near = self.waiting.near(anchor, self._rules.seats)
        if self._seat(anchor, near):
            return []
        middle = bisect_left(self.lobbies, (anchor.strength,))
        around = self.lobbies[max(0, middle - _NEAR_LOBBIES) : middle + _NEAR_LOBBIES]
        for listed in sorted(around, key=lambda listed: abs(listed[0] - anchor.strength))[:_NEAR_LOBBIES]:
            old = listed[2]
            new = self._deal_again(anchor, old, near)
            seated = {entrant for lobby in new for entrant in lobby.entrants}
            unseated = [entrant for entrant in old.entrants if entrant not in seated]
            if new and all(entrant.turn > anchor.turn for entrant in unseated):
                del self.lobbies[bisect_left(self.lobbies, listed[:2])]
                self.waiting.add(old.entrants)
                for lobby in new:
                    self._open(lobby)
                return unseated
        return []

    def _deal_again(self, anchor: Entrant, old: Seating, near: list[Entrant]) -> list[Seating]:
        """A lobby for the anchor, and if possible a second one for the longest wait that it displaces."""
        candidates = _in_turn([*old.entrants, *near])
        options = []
        for first in islice(self._seatings(anchor, candidates), _ALTERNATIVES):
            displaced = _in_turn(set(old.entrants).difference(first.entrants))
            rest = [entrant for entrant in candidates if entrant not in first.entrants and entrant not in displaced[:1]]
            if displaced and (second := next(self._seatings(displaced[0], rest), None)):
                return [first, second]
            options.append([first])
        return options[0] if options else []

    def _open(self, lobby: Seating) -> None:
        self.waiting.remove(lobby.entrants)
        insort(self.lobbies, (lobby.strength, lobby.entrants[0].turn, lobby))

    def _seatings(self, anchor: Entrant, candidates: list[Entrant], rematch: bool = False) -> Iterator[Seating]:
        """Acceptable lobbies that hold the anchor. Those made of earlier candidates come first."""
        size, seen = self._rules.team_size, set()
        for entrants, teams in islice(_fillings(anchor, candidates, self._rules), _ATTEMPTS):
            if (key := frozenset(entrants)) in seen:
                continue
            seen.add(key)
            splits, lead = [teams], 0.0
            if len(teams) == 2 and 2 < len(entrants) <= EXACT_PARTIES:
                parties = teams[0] + teams[1]
                # A split and its mirror image are equally close, so four hold two different ones.
                splits = closest_splits(parties, size, total(parties) / 2, 4)
            split = next((split for split in splits if rematch or not is_rematch(entrants, split)), None)
            if split and len(teams) == 2 and size > 1 and len(entrants) <= EXACT_PARTIES:
                lead = abs(total(split[0]) - total(split[1]))
            if split and lead <= max(entrant.gap for entrant in entrants) / 2 + 1e-9:
                strengths = [entrant.strength for entrant in entrants]
                yield Seating(entrants, split, lead / size + _WIDTH_COST * (max(strengths) - min(strengths)))


def _fillings(
    anchor: Entrant, candidates: list[Entrant], rules: QueueRules
) -> Iterator[tuple[list[Entrant], list[Team]]]:
    """Ways to fill every team exactly, with entrants whose ratings lie within the accepted gap."""
    widest = max([anchor.gap, *[entrant.gap for entrant in candidates]])
    candidates = [entrant for entrant in candidates if abs(entrant.rating - anchor.rating) <= widest]
    if anchor.size + sum(entrant.size for entrant in candidates) < rules.seats:
        return
    chosen, teams = [anchor], [[anchor.party], *[list[Party]() for _ in range(rules.teams - 1)]]
    room = [rules.team_size - anchor.size] + [rules.team_size] * (rules.teams - 1)
    dead_ends: dict[tuple[int, ...], float] = defaultdict(lambda: inf)
    """For the room that is left in the teams, the first candidate from whom on it could not be filled."""
    steps = _STEPS_PER_SEAT * rules.seats

    def fill(start: int, low: float, high: float, gap: float) -> Iterator[tuple[list[Entrant], list[Team]]]:
        nonlocal steps
        if not any(room):
            yield chosen.copy(), [team.copy() for team in teams]
            return
        state, filled = tuple(sorted(room)), False
        for position in range(start, int(min(len(candidates), dead_ends[state]))):
            entrant, steps = candidates[position], steps - 1
            if steps < 0:
                return
            reach = min(low, entrant.rating), max(high, entrant.rating), max(gap, entrant.gap)
            if reach[1] - reach[0] > reach[2]:
                continue
            for team in {free: team for team, free in enumerate(room) if free >= entrant.size}.values():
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
            dead_ends[state] = min(dead_ends[state], start)

    yield from fill(0, anchor.rating, anchor.rating, anchor.gap)


def _in_turn(entrants: Iterable[Entrant]) -> list[Entrant]:
    return sorted(entrants, key=lambda entrant: entrant.turn)
