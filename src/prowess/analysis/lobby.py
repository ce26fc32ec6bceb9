"""The fairest split of a lobby into teams."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import log
from numbers import Integral
from typing import TYPE_CHECKING, Any

from prowess import systems
from prowess.analysis.partition import EXACT_PARTIES, Party, closest_splits, dealt, even_teams, fair_share, total
from prowess.model.errors import InvalidInputError, nearest
from prowess.model.names import name_key
from prowess.model.times import Moment
from prowess.rating import Odds, Rating
from prowess.systems.base import System

if TYPE_CHECKING:
    import polars as pl

MAX_LOBBY = 256
_SHORTLIST = 128
"""How many of the splits nearest in strength are put to the system itself."""

Predict = Callable[[list[Rating], list[Rating]], Odds]


@dataclass(frozen=True)
class Balance:
    """Teams, and how even they are. It unpacks into its teams."""

    teams: list[list[Any]]
    """Each team's players in the lobby's order: names, or positions if the ratings came as a sequence."""
    means: list[float]
    """Each team's mean rating."""
    chances: list[float]
    """Each team's chance of first place."""
    odds: Odds | None
    """The first team's odds, where there are two teams."""

    def __iter__(self) -> Iterator[list[Any]]:
        return iter(self.teams)

    @property
    def frame(self) -> "pl.DataFrame":
        """A row per team, in the columns of `prowess.predict`."""
        from prowess.analysis.sides import sides_frame

        return sides_frame(self.teams, self.means, self.chances, self.odds)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"odds": self.odds and self.odds._asdict()}


def balance(
    system: System,
    ratings: Mapping[str, Rating] | Sequence[Rating],
    teams: int = 2,
    parties: Iterable[Iterable[str | int]] = (),
    *,
    context: str | None = None,
    at: Moment | None = None,
) -> Balance:
    """Splits the players into teams of equal size, or one apart, whose odds are as even as can be.

    Each of `parties` lists players who stay together, by name, or by position if `ratings` is a
    sequence. Two teams from up to 24 players or parties are the best there are. Beyond that the
    split comes from a search, which always gives the same answer to the same lobby.
    """
    system = systems.system(system)
    if not isinstance(ratings, Iterable):
        raise InvalidInputError(f"a lobby is a mapping of names to ratings, or a list of ratings, not {ratings!r}")
    # A pandas Series is no Mapping, but its index names the players.
    lobby: dict[Any, Rating] = dict(ratings.items() if hasattr(ratings, "items") else enumerate(ratings))
    _check(lobby, teams)
    names, players = list(lobby), list(lobby.values())
    sizes = [len(players) // teams + (team < len(players) % teams) for team in range(teams)]
    predict = partial(system.predict, context=context, at=at)

    def line_up(split: Iterable[list[Party]]) -> list[list[int]]:
        return sorted(sorted(member for party in team for member in party.members) for team in split)

    def seated(sides: list[list[int]]) -> list[list[Rating]]:
        return [[players[member] for member in side] for side in sides]

    groups = _groups(names, () if parties is None else parties)
    if teams == 2:
        strengths, edges = _strengths_in_lobby(predict, players, sizes)
    else:
        # What a system has learnt to add to the odds of two sides has no say among more.
        typical = system.rating().replace(value=_mean(players))
        plain = partial(system.knowing(type(system).learnt).predict, context=context, at=at)
        strengths = [_lead(plain, [player], [typical]) for player in players]
        edge = {size: _lead(predict, [typical] * size, [typical] * sizes[-1]) for size in set(sizes)}
        edges = [edge[size] for size in sizes]
    waiting = [Party(group, sum(strengths[member] for member in group)) for group in groups]

    if teams == 2 and len(waiting) <= EXACT_PARTIES:
        share = fair_share(total(waiting), sizes[0], sizes[1], edges[0] - edges[1])
        shortlist = closest_splits(waiting, sizes[0], share, _SHORTLIST) or [dealt(waiting, sizes)]
        sides = min(map(line_up, shortlist), key=lambda sides: abs(predict(*seated(sides)).expected - 0.5))
    else:
        sides = line_up(even_teams(waiting, sizes, edges))

    chosen = seated(sides)
    return Balance(
        teams=[[names[member] for member in side] for side in sides],
        means=[*map(_mean, chosen)],
        chances=list(system.chances(chosen, context=context, at=at)),
        odds=predict(*chosen) if teams == 2 else None,
    )


def _check(lobby: dict[Any, Rating], teams: int) -> None:
    if not isinstance(teams, Integral) or teams < 2:
        raise InvalidInputError(f"teams must be a whole number from 2 up, not {teams!r}")
    if len(lobby) < teams:
        raise InvalidInputError(f"{teams} teams need at least {teams} players, not {len(lobby)}")
    if len(lobby) > MAX_LOBBY:
        raise InvalidInputError(f"a lobby may have {MAX_LOBBY} players, not {len(lobby):,}")
    for name, rating in lobby.items():
        if not isinstance(rating, Rating):
            raise InvalidInputError(f"player {name!r} needs a rating from system.rating(...), not {rating!r}")


def _groups(names: list[Any], parties: Iterable[Iterable[str | int]]) -> list[tuple[int, ...]]:
    """Everyone's position, by party. Parties that share a player are one party."""
    position: dict[Any, int] = {name_key(str(name)): index for index, name in enumerate(names)}
    position |= {name: index for index, name in enumerate(names)}
    group_of: dict[int, tuple[int, ...]] = {index: (index,) for index in range(len(names))}
    for party in parties:
        if isinstance(party, str) or not isinstance(party, Iterable):
            raise InvalidInputError(f"a party is a list of players, not {party!r}")
        members: set[int] = set()
        for name in party:
            index = position.get(name, position.get(name_key(str(name))))
            if index is None:
                hint = nearest(str(name), map(str, names))
                raise InvalidInputError(f"{name!r} is in a party but not in the lobby.{hint}")
            members.update(group_of[index])
        group_of |= dict.fromkeys(members, tuple(sorted(members)))
    return sorted(set(group_of.values()))


def _mean(team: list[Rating]) -> float:
    return sum(player.value for player in team) / len(team)


def _strengths_in_lobby(predict: Predict, players: list[Rating], sizes: list[int]) -> tuple[list[float], list[float]]:
    """Strengths and the two teams' edges, such that a team's mean strength plus its edge decides the odds.

    What counts in a forecast may be more than the shown value (form, a context, a man more), and may
    depend on who else plays. So each player in turn changes sides, and the system is asked.
    """
    size, worth = sizes[0], 1 / sizes[0] + 1 / sizes[1]
    lead = _lead(predict, players[:size], players[size:])

    def stronger_by(one: int, other: int) -> float:
        order = players.copy()
        order[one], order[other] = order[other], order[one]
        return (lead - _lead(predict, order[:size], order[size:])) / worth

    second = [-stronger_by(0, other) for other in range(size, len(players))]
    first = [second[0] + stronger_by(one, size) for one in range(size)]
    return first + second, [lead - sum(first) / sizes[0] + sum(second) / sizes[1], 0.0]


def _lead(predict: Predict, first: list[Rating], second: list[Rating]) -> float:
    """The gap in rating that would have to close for an even match, by the secant method."""

    def log_odds(points: float) -> float:
        # Both teams give way, since the level of a match may have a say in its odds.
        lowered = [player.replace(value=player.value - points / 2) for player in first]
        raised = [player.replace(value=player.value + points / 2) for player in second]
        expected = predict(lowered, raised).expected
        return log((expected + 1e-12) / (1 - expected + 1e-12))

    points = _mean(first) - _mean(second)
    gap, step = log_odds(points), 1.0
    for _ in range(12):
        if abs(gap) < 1e-10 or (next_gap := log_odds(points + step)) == gap:
            break
        points, gap, step = points + step, next_gap, step * next_gap / (gap - next_gap)
    return points
