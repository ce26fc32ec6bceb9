"""The fairest split of a lobby into teams."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from prowess import systems
from prowess.analysis.partition import Party, members
from prowess.analysis.splits import TOLERANCE, Predict, SplitJudge, mean_value, points_ahead
from prowess.model.errors import InvalidInputError, nearest
from prowess.model.names import name_key
from prowess.model.numbers import boolean, number, whole_number
from prowess.model.times import Moment
from prowess.rating import Odds, Rating
from prowess.systems.base import System

if TYPE_CHECKING:
    import polars as pl

MAX_LOBBY = 256
_SHORTLIST = 128
"""How many of the splits nearest in strength are put to the system itself."""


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
    home: bool = False,
    tolerance: float = TOLERANCE,
) -> Balance:
    """Splits the players into teams of equal size, or one apart, whose odds are as even as can be.

    Each of `parties` lists players who stay together, by name, or by position if `ratings` is a
    sequence. With `home`, the first of two teams is at home. Splits whose chances differ by no more
    than `tolerance` are equally even, and of those the one that sets like against like is chosen.
    For two teams from up to 24 players or parties, every split is considered. Beyond that the split
    comes from a search, which always gives the same answer to the same lobby.
    """
    system = systems.system(system)
    if not isinstance(ratings, Iterable):
        raise InvalidInputError(f"a lobby is a mapping of names to ratings, or a list of ratings, not {ratings!r}")
    # A pandas Series is no Mapping, but its index names the players.
    lobby: dict[Any, Rating] = dict(ratings.items() if hasattr(ratings, "items") else enumerate(ratings))
    teams, home = whole_number(teams, "teams", 2, MAX_LOBBY), boolean(home, "home")
    _check(lobby, teams, home)
    names, players = list(lobby), list(lobby.values())
    sizes = [len(players) // teams + (team < len(players) % teams) for team in range(teams)]
    judge = SplitJudge(system, players, context, at, home, number(tolerance, "the tolerance", 0, 0.5))

    if teams == 2:
        strengths, edges = _strengths_in_lobby(judge.predict, players, sizes)
    else:
        typical = system.rating().replace(value=mean_value(players))
        strengths = [points_ahead(judge.predict_among_many, [player], [typical]) for player in players]
        edge = {size: points_ahead(judge.predict, [typical] * size, [typical] * sizes[-1]) for size in set(sizes)}
        edges = [edge[size] for size in sizes]
    groups = _groups(names, () if parties is None else parties)
    waiting = [
        Party(group, sum(strengths[member] for member in group) + judge.party_bonus(len(group), sizes[0]))
        for group in groups
    ]

    split = judge.choose(judge.even_splits(waiting, sizes, edges, _SHORTLIST))
    sides = [members(team) for team in split]
    return Balance(
        teams=[[names[member] for member in side] for side in sides],
        means=[mean_value([players[member] for member in side]) for side in sides],
        chances=judge.chances(split),
        odds=judge.odds(split) if teams == 2 else None,
    )


def _check(lobby: dict[Any, Rating], teams: int, home: bool) -> None:
    if home and teams > 2:
        raise InvalidInputError(f"a home side can be balanced against one other team, not against {teams - 1}")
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


def _strengths_in_lobby(predict: Predict, players: list[Rating], sizes: list[int]) -> tuple[list[float], list[float]]:
    """Strengths and the two teams' edges, such that a team's mean strength plus its edge decides the odds.

    What counts in a forecast may be more than the shown value (form, a context, a man more), and may
    depend on who else plays. So each player in turn changes sides, and the system is asked.
    """
    size, worth = sizes[0], 1 / sizes[0] + 1 / sizes[1]
    lead = points_ahead(predict, players[:size], players[size:])

    def stronger_by(one: int, other: int) -> float:
        order = players.copy()
        order[one], order[other] = order[other], order[one]
        return (lead - points_ahead(predict, order[:size], order[size:])) / worth

    second = [-stronger_by(0, other) for other in range(size, len(players))]
    first = [second[0] + stronger_by(one, size) for one in range(size)]
    return first + second, [lead - sum(first) / sizes[0] + sum(second) / sizes[1], 0.0]
