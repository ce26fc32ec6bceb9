"""Which tickets of one pool share a lobby.

A sweep from the weakest ticket to the strongest fills lobbies with near neighbours, which keeps them narrow.
Then each ticket left over, the longest wait first, may take the place of tickets that have waited less.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable
from heapq import heappop, heappush
from itertools import islice

from prowess.analysis.matchmaking.filling import Entrant, Seating, seatings
from prowess.analysis.matchmaking.tickets import QueueRules
from prowess.analysis.partition import EXACT_PARTIES

_ALTERNATIVES = 4
"""The best of so many ways to fill a lobby is taken."""
_NEAR_LOBBIES = 3
"""How many lobbies a waiting ticket tries to enter."""
_SEATS_PER_SKIP = 12
"""A search for a large lobby is costly. When one fails, a near ticket is skipped for each so many of its seats."""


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
        # In a large lobby, one ticket more or less makes no difference.
        self._alternatives = _ALTERNATIVES if rules.seats <= EXACT_PARTIES else 1
        self._skipped: set[Entrant] = set()
        self.waiting = _Waiting()
        self.lobbies: list[tuple[float, int, Seating]] = []
        """Sorted by strength."""

    def sweep(self, entrants: list[Entrant]) -> None:
        weakest_first = sorted(entrants, key=lambda entrant: entrant.strength)
        self.waiting.add(weakest_first)
        for anchor in weakest_first:
            if self._is_due(anchor) and not self._seat(anchor, near := self.waiting.near(anchor, self._rules.seats)):
                self._skip_likes_of(anchor, near)
        self._skipped.clear()

    def serve_longest_waits(self) -> None:
        # Whoever loses a seat has a later turn than the one who takes it, so this ends.
        turns = [(entrant.turn, entrant) for entrant in self.waiting.in_turn()]
        served = -1
        while turns:
            turn, anchor = heappop(turns)
            if turn > served and self._is_due(anchor):
                for unseated in self._make_room(anchor):
                    heappush(turns, (unseated.turn, unseated))
            served = turn
        self._skipped.clear()

    def allow_rematches(self) -> None:
        left = self.waiting.in_turn()
        for anchor in left if any(entrant.recent_opponents for entrant in left) else ():
            if anchor.accepts_rematch and self._is_due(anchor):
                near = self.waiting.near(anchor, self._rules.seats)
                if not self._seat(anchor, near, rematch=True):
                    self._skip_likes_of(anchor, near)

    def _is_due(self, anchor: Entrant) -> bool:
        return anchor in self.waiting.entrants and anchor not in self._skipped

    def _skip_likes_of(self, anchor: Entrant, near: list[Entrant]) -> None:
        """They start no search of their own in this pass, but can still fill another ticket's lobby."""
        alike = (entrant for entrant in near if entrant.size == anchor.size and self._is_due(entrant))
        self._skipped.update(islice(alike, self._rules.seats // _SEATS_PER_SKIP))

    def _seat(self, anchor: Entrant, near: list[Entrant], rematch: bool = False) -> bool:
        """Opens a lobby for the anchor among those who wait, if there is one."""
        # Where every team is one player, nothing is fairer than the nearest tickets.
        ways = islice(
            seatings(anchor, near, self._rules, rematch), 1 if self._rules.team_size == 1 else self._alternatives
        )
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
        self._skip_likes_of(anchor, near)
        return []

    def _deal_again(self, anchor: Entrant, old: Seating, near: list[Entrant]) -> list[Seating]:
        """A lobby for the anchor, and if possible a second one for the longest wait that it displaces."""
        candidates = _in_turn([*old.entrants, *near])
        options = []
        for first in islice(seatings(anchor, candidates, self._rules), self._alternatives):
            displaced = _in_turn(set(old.entrants).difference(first.entrants))
            taken = {*first.entrants, *displaced[:1]}
            rest = [entrant for entrant in candidates if entrant not in taken]
            if displaced and (second := next(seatings(displaced[0], rest, self._rules), None)):
                return [first, second]
            options.append([first])
        return options[0] if options else []

    def _open(self, lobby: Seating) -> None:
        self.waiting.remove(lobby.entrants)
        insort(self.lobbies, (lobby.strength, lobby.entrants[0].turn, lobby))


def _in_turn(entrants: Iterable[Entrant]) -> list[Entrant]:
    return sorted(entrants, key=lambda entrant: entrant.turn)
