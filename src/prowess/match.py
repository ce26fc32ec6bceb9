"""One match between named players."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from numbers import Integral
from typing import Any, NamedTuple

from prowess.errors import InvalidInputError
from prowess.names import MAX_NAME_LENGTH, is_unicode, name_key
from prowess.rating import finite_numbers, number
from prowess.times import Moment, to_datetime

MAX_PLAYERS = 100_000


class Seat(NamedTuple):
    """One participant of a match."""

    key: str
    name: str
    side: int
    quit: bool
    guest: bool


@dataclass(frozen=True, slots=True, init=False)
class Match:
    """Who played and how it ended.

    `sides` lists each side's players. `ranks` gives each side's place: lower is better, and equal
    ranks tie. `points` gives each side's points, and decides the places where there are no ranks.
    `leavers` and `guests` name some of the players. `home` says that the first side is at home, or
    White; left out, it is false, or a ladder's default. `duration` is in seconds.
    """

    id: str | None
    sides: tuple[tuple[str, ...], ...]
    ranks: tuple[float, ...]
    date: datetime | None
    points: tuple[float, ...] | None
    leavers: tuple[str, ...]
    guests: tuple[str, ...]
    context: str | None
    home: bool | None
    duration: float | None

    def __init__(
        self,
        *,
        sides: Iterable[Iterable[str] | str],
        ranks: Sequence[float] | None = None,
        id: str | None = None,
        date: Moment | None = None,
        points: Sequence[float] | None = None,
        leavers: Iterable[str] = (),
        guests: Iterable[str] = (),
        context: str | None = None,
        home: bool | None = None,
        duration: float | None = None,
    ) -> None:
        teams = tuple([_names(side) for side in listed(sides, "sides")])
        check_sizes([len(team) for team in teams])
        places, scored = checked_result(len(teams), ranks, points)
        fill = object.__setattr__
        fill(self, "id", None if id is None else _text(id, "a match id"))
        fill(self, "sides", teams)
        fill(self, "ranks", tuple(places))
        fill(self, "date", None if date is None else to_datetime(date))
        fill(self, "points", tuple(scored) or None)
        fill(self, "leavers", _names(leavers))
        fill(self, "guests", _names(guests))
        fill(self, "context", None if context is None or str(context) == "" else _text(context, "a context"))
        fill(self, "home", None if home is None else bool(home))
        fill(self, "duration", None if duration is None else number(duration, "a duration", 0))

    def seats(self, key: Callable[[str], str] = name_key) -> list[Seat]:
        """Everyone in listing order, checked with `key` telling which names are one player."""
        leavers, guests = set(map(key, self.leavers)), set(map(key, self.guests))
        seats, present = [], set()
        for side, team in enumerate(self.sides):
            for name in team:
                player = key(name)
                # Guests often share one name, and none of them is rated.
                if player in present and player not in guests:
                    raise InvalidInputError(f"{name!r} is listed twice: nobody can play themselves")
                present.add(player)
                seats.append(Seat(player, name, side, player in leavers, player in guests))
        if absent := (leavers | guests) - present:
            raise InvalidInputError(f"{min(absent)!r} is named as a leaver or guest but is on no side")
        return seats


def check_sizes(sizes: list[int]) -> None:
    if len(sizes) < 2 or 0 in sizes:
        raise InvalidInputError("a match needs at least two sides, each with at least one player")
    if sum(sizes) > MAX_PLAYERS:
        raise InvalidInputError(f"a match may have {MAX_PLAYERS:,} players, not {sum(sizes):,}")


def checked_result(
    sides: int, ranks: Sequence[float] | None, points: Sequence[float] | None
) -> tuple[list[float], list[float]]:
    """Each side's place and points; no points gives an empty list."""
    scored = [] if points is None else _per_side(points, sides, "points")
    if ranks is not None:
        return _per_side(ranks, sides, "ranks"), scored
    if not scored:
        raise InvalidInputError("a match needs ranks (1 is first place) or points")
    place = {value: sides - position for position, value in enumerate(sorted(scored))}
    return [float(place[value]) for value in scored], scored


def checked_games(games: Any) -> list[tuple[Any, float]]:
    """The opponents and scores of a series or period."""
    try:
        pairs = [(opponent, score) for opponent, score in games]
    except (TypeError, ValueError):
        raise InvalidInputError("games are a list of pairs: (opponent, score)") from None
    return [(opponent, number(score, "a score", 0, 1)) for opponent, score in pairs]


def _per_side(values: Sequence[float], sides: int, what: str) -> list[float]:
    numbers = finite_numbers(listed(values, what), what)
    if len(numbers) != sides:
        raise InvalidInputError(f"{sides} sides need {sides} {what}, not {len(numbers)}")
    return numbers


def listed(values: Any, what: str) -> list[Any]:
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise InvalidInputError(f"{what} must be a list, not {values!r}")
    return list(values)


def _names(names: Iterable[str] | str) -> tuple[str, ...]:
    given = [names] if isinstance(names, str) else listed(names, "players")
    return tuple([_text(name, "a player's name") for name in given])


def _text(value: Any, what: str) -> str:
    if type(value) is not str and isinstance(value, Integral) and not isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str) or not value.strip() or not (value.isascii() or is_unicode(value)):
        raise InvalidInputError(f"{what} must be some text, not {value!r}")
    if len(value) > MAX_NAME_LENGTH:
        raise InvalidInputError(f"{what} may have {MAX_NAME_LENGTH} characters, not {len(value):,}")
    return value
