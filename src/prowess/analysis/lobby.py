"""The fairest split of a lobby into teams."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import TYPE_CHECKING, Any

from prowess.analysis.partition import (
    EXACT_PARTIES,
    Party,
    closest_splits,
    dealt,
    even_teams,
    fair_share,
    total,
)
from prowess.errors import InvalidInputError, nearest
from prowess.names import name_key
from prowess.rating import Odds, Rating
from prowess.systems.base import System
from prowess.times import Moment

if TYPE_CHECKING:
    import polars as pl

MAX_LOBBY = 256
_SHORTLIST = 32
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
        from prowess.analysis.lineups import sides_frame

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
    lobby: dict[Any, Rating] = dict(ratings.items() if isinstance(ratings, Mapping) else enumerate(ratings))
    _check(lobby, teams)
    names, players = list(lobby), list(lobby.values())
    sizes = [len(players) // teams + (team < len(players) % teams) for team in range(teams)]

    def predict(first: list[Rating], second: list[Rating]) -> Odds:
        return system.predict(first, second, context=context, at=at)

    def line_up(split: Iterable[list[Party]]) -> list[list[int]]:
        return sorted(sorted(member for party in team for member in party.members) for team in split)

    def seated(sides: list[list[int]]) -> list[list[Rating]]:
        return [[players[member] for member in side] for side in sides]

    # What counts in a forecast may be more than the shown value (form, a context, a man more), so
    # strength is measured by asking the system.
    typical = system.rating().replace(value=sum(player.value for player in players) / len(players))
    strengths = [_equivalent(predict, [player], typical, 1) for player in players]
    edge = {size: _equivalent(predict, [typical] * size, typical, sizes[-1]) for size in set(sizes)}
    groups = [Party(group, sum(strengths[member] for member in group)) for group in _groups(names, parties)]

    if teams == 2 and len(groups) <= EXACT_PARTIES:
        share = fair_share(total(groups), sizes[0], sizes[1], edge[sizes[0]] - edge[sizes[1]])
        shortlist = closest_splits(groups, sizes[0], share, _SHORTLIST) or [dealt(groups, sizes)]
        sides = min(map(line_up, shortlist), key=lambda sides: abs(predict(*seated(sides)).expected - 0.5))
    else:
        sides = line_up(even_teams(groups, sizes, [edge[size] for size in sizes]))

    chosen = seated(sides)
    return Balance(
        teams=[[names[member] for member in side] for side in sides],
        means=[sum(player.value for player in team) / len(team) for team in chosen],
        chances=list(system.chances(chosen, context=context, at=at)),
        odds=predict(*chosen) if teams == 2 else None,
    )


def _check(lobby: dict[Any, Rating], teams: int) -> None:
    if type(teams) is not int or teams < 2:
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
    position = {name_key(name): index for index, name in enumerate(names) if isinstance(name, str)}
    position |= {name: index for index, name in enumerate(names)}
    group_of: dict[int, tuple[int, ...]] = {index: (index,) for index in range(len(names))}
    for party in parties:
        if isinstance(party, str) or not isinstance(party, Iterable):
            raise InvalidInputError(f"a party is a list of players, not {party!r}")
        members: set[int] = set()
        for name in party:
            index = position.get(name, position.get(name_key(str(name))))  # type: ignore[arg-type]
            if index is None:
                hint = nearest(str(name), map(str, names))
                raise InvalidInputError(f"{name!r} is in a party but not in the lobby.{hint}")
            members.update(group_of[index])
        group_of |= dict.fromkeys(members, tuple(sorted(members)))
    return sorted(set(group_of.values()))


def _equivalent(predict: Predict, team: list[Rating], typical: Rating, size: int) -> float:
    """The value at which `size` typical players are an even match for the team, by the secant method."""

    def lead(value: float) -> float:
        expected = predict(team, [typical.replace(value=value)] * size).expected
        return log((expected + 1e-12) / (1 - expected + 1e-12))

    value = team[0].value
    gap, step = lead(value), 1.0
    for _ in range(12):
        if abs(gap) < 1e-12 or (next_gap := lead(value + step)) == gap:
            break
        value, gap, step = value + step, next_gap, step * next_gap / (gap - next_gap)
    return value
