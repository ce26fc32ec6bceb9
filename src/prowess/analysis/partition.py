"""Dealing parties of known strength into teams of given sizes, so that the teams' means lie close."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from heapq import nsmallest
from itertools import combinations
from random import Random
from typing import NamedTuple

from prowess.model.errors import InvalidInputError

EXACT_PARTIES = 24
"""Up to this many parties, every split into two teams is considered."""
_REDEALT = 16
"""How many parties of two teams are dealt anew in one step of the search."""
_MAX_DEAD_ENDS = 50_000


class Party(NamedTuple):
    """Players who stay together; most parties are one player."""

    members: tuple[int, ...]
    strength: float
    """The sum over the members."""


Team = list[Party]


def closest_splits(parties: Team, size: int, strength: float, count: int) -> list[list[Team]]:
    """Splits whose first team has `size` players and a total nearest to `strength`, the nearest first.

    It meets in the middle: each subset of one half looks up its best partners among those of the other.
    """
    half = len(parties) // 2
    partners = _subsets(parties[half:])
    reach = 1 + count // 8

    def candidates() -> Iterator[tuple[float, int]]:
        for players, subsets in _subsets(parties[:half]).items():
            fitting = sorted(partners.get(size - players, ()))
            for total, chosen in subsets:
                middle = bisect_left(fitting, (strength - total, 0))
                for other_total, others in fitting[max(0, middle - reach) : middle + reach]:
                    yield abs(total + other_total - strength), chosen | others << half

    return [
        [[party for bit, party in enumerate(parties) if chosen >> bit & 1 == wanted] for wanted in (1, 0)]
        for _, chosen in nsmallest(count, candidates())
    ]


def even_teams(parties: Team, sizes: list[int], edges: list[float], effort: int) -> list[Team]:
    """Teams whose mean strengths, each plus its edge, are as close as a seeded local search finds.

    The search starts afresh until it has made `effort` steps.
    """
    random = Random(0)
    parties = sorted(parties, key=lambda party: -party.strength)
    attempts, steps = [], 0
    while steps < effort:
        teams = dealt(parties, sizes)
        improved = True
        while improved:
            improved = False
            for pair in combinations(range(len(sizes)), 2):
                improved |= _level_pair(teams, pair, sizes, edges, random)
                steps += 1 if len(parties) <= 2 * _REDEALT else _REDEALT
        levels = [total(team) / size + edge for team, size, edge in zip(teams, sizes, edges, strict=True)]
        attempts.append((max(levels) - min(levels), teams))
        random.shuffle(parties)
    return min(attempts)[1]


def dealt(parties: Team, sizes: list[int]) -> list[Team]:
    """Any teams of these sizes that keep the parties whole."""
    waiting = sorted(parties, key=lambda party: -len(party.members))
    teams: list[Team] = [[] for _ in sizes]
    room = sizes[:]
    dead_ends: set[tuple[int, ...]] = set()

    def seat(position: int) -> bool:
        if position == len(waiting):
            return True
        # The room that is left also tells how many parties are seated.
        state = tuple(sorted(room))
        if state in dead_ends or len(dead_ends) > _MAX_DEAD_ENDS:
            return False
        party = waiting[position]
        need = len(party.members)
        roomy = [team for team in range(len(sizes)) if room[team] >= need]
        weakest_last = sorted(roomy, key=lambda team: (-room[team], -total(teams[team])))
        for team in {room[team]: team for team in weakest_last}.values():
            room[team] -= need
            teams[team].append(party)
            if seat(position + 1):
                return True
            room[team] += need
            teams[team].pop()
        dead_ends.add(state)
        return False

    if not seat(0):
        groups = ", ".join(str(len(party.members)) for party in waiting if len(party.members) > 1)
        wanted = " or ".join(map(str, sorted(set(sizes))))
        raise InvalidInputError(
            f"found no way to fit parties of {groups} into {len(sizes)} teams of {wanted}: split a party"
        )
    return teams


def total(team: Team) -> float:
    return sum(party.strength for party in team)


def members(team: Team) -> list[int]:
    return sorted(member for party in team for member in party.members)


def fair_share(strength: float, size: int, other_size: int, edge: float) -> float:
    """The part of two teams' total strength that makes the first, with its edge, the equal of the other."""
    return size * (strength - edge * other_size) / (size + other_size)


def _level_pair(teams: list[Team], pair: tuple[int, int], sizes: list[int], edges: list[float], random: Random) -> bool:
    """Deals some of two teams' parties anew, and says whether that brought the teams closer."""
    one, other = pair
    first, second = (random.sample(teams[team], len(teams[team])) for team in pair)
    share = fair_share(total(first + second), sizes[one], sizes[other], edges[one] - edges[other])
    free = _REDEALT // 2
    seats = sum(len(party.members) for party in first[:free])
    [(here, there)] = closest_splits(first[:free] + second[:free], seats, share - total(first[free:]), 1)
    here += first[free:]
    # Gains too small to change any odds would only prolong the search.
    if abs(total(here) - share) >= abs(total(first) - share) - 1e-7 * abs(share) - 1e-12:
        return False
    teams[one], teams[other] = here, there + second[free:]
    return True


def _subsets(parties: Team) -> dict[int, list[tuple[float, int]]]:
    """Every subset, as its strength and a bit for each of its parties, by its number of players."""
    subsets = [(0, 0.0, 0)]
    for bit, (players, strength) in enumerate(parties):
        subsets += [(size + len(players), sum_ + strength, bits | 1 << bit) for size, sum_, bits in subsets]
    by_size = defaultdict(list)
    for size, strength, bits in subsets:
        by_size[size].append((strength, bits))
    return by_size
