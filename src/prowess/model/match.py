"""One match between named players."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from numbers import Integral
from typing import Any, NamedTuple

from prowess.model.errors import InvalidInputError
from prowess.model.names import MAX_NAME_LENGTH, is_unicode, name_key
from prowess.model.numbers import boolean, finite_numbers, number
from prowess.model.times import Moment, to_datetime

MAX_PLAYERS = 100_000
MAX_WEIGHT = 100
MAX_STATS = 32
"""How many different figures the players of one match may have."""
MAX_METADATA_BYTES = 16_384
MAX_METADATA_DEPTH = 16


class Seat(NamedTuple):
    """One participant of a match."""

    key: str
    name: str
    side: int
    quit: bool
    guest: bool
    played: float = 1.0
    party: int | None = None
    """The position of their party in the match's `parties`, or None if they came alone."""
    stats: Mapping[str, float] | None = None


@dataclass(frozen=True, slots=True, init=False)
class Match:
    """Who played and how it ended.

    `sides` lists each side's players. `ranks` gives each side's place: lower is better, and equal
    ranks tie. `points` gives each side's points, and decides the places where there are no ranks.
    `leavers` and `guests` name some of the players. `home` says that the first side is at home, or
    White; left out, it is false, or a ladder's default. `duration` is in seconds.

    `weight` is how much the match counts, from 0 to 100. `played` gives the share of the match,
    from 0 to 1, for players who were not there for all of it. `parties` lists team-mates who queued
    together. `stats` gives players' own figures, as in `{"ann": {"kills": 12}}`. `metadata` is the
    game's own JSON object of up to 16 KB, which a ladder stores and gives back.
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
    weight: float
    played: Mapping[str, float] = field(hash=False)
    parties: tuple[tuple[str, ...], ...]
    stats: Mapping[str, Mapping[str, float]] = field(hash=False)
    metadata: Mapping[str, Any] | None = field(hash=False)

    def __init__(
        self,
        *,
        sides: Iterable[Iterable[str | int] | str | int],
        ranks: Sequence[float] | None = None,
        id: str | None = None,
        date: Moment | None = None,
        points: Sequence[float] | None = None,
        leavers: Iterable[str] = (),
        guests: Iterable[str] = (),
        context: str | None = None,
        home: bool | None = None,
        duration: float | None = None,
        weight: float | None = None,
        played: Mapping[str, float] | None = None,
        parties: Iterable[Iterable[str]] | None = None,
        stats: Mapping[str, Mapping[str, float]] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        teams = tuple([checked_names(side) for side in listed(sides, "sides")])
        check_sizes([len(team) for team in teams])
        places, scored = checked_result(len(teams), ranks, points)
        fill = object.__setattr__
        fill(self, "id", None if id is None else checked_text(id, "a match id"))
        fill(self, "sides", teams)
        fill(self, "ranks", tuple(places))
        fill(self, "date", None if date is None else to_datetime(date))
        fill(self, "points", tuple(scored) or None)
        fill(self, "leavers", checked_names(leavers))
        fill(self, "guests", checked_names(guests))
        fill(self, "context", None if context is None or str(context) == "" else checked_text(context, "a context"))
        fill(self, "home", None if home is None else boolean(home, "home"))
        fill(self, "duration", None if duration is None else number(duration, "a duration", 0))
        fill(self, "weight", 1.0 if weight is None else number(weight, "a match's weight", 0, MAX_WEIGHT))
        fill(self, "played", {} if played is None else _checked_shares(played))
        fill(self, "parties", () if parties is None else _checked_parties(parties))
        fill(self, "stats", {} if stats is None else _checked_stats(stats))
        fill(self, "metadata", None if metadata is None else _checked_metadata(metadata))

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
        return self._with_details(seats, key) if self.played or self.parties or self.stats else seats

    def _with_details(self, seats: list[Seat], key: Callable[[str], str]) -> list[Seat]:
        side_of = {seat.key: seat.side for seat in seats}

        def by_player(named: Iterable[tuple[str, Any]], what: str) -> dict[str, Any]:
            found: dict[str, Any] = {}
            for name, value in named:
                if (player := key(name)) not in side_of:
                    raise InvalidInputError(f"{name!r} is named in {what} but is on no side")
                if player in found:
                    raise InvalidInputError(f"{name!r} is named twice in {what}")
                found[player] = value
            return found

        played = by_player(self.played.items(), "played")
        stats = by_player(self.stats.items(), "stats")
        parties = by_player(((name, index) for index, party in enumerate(self.parties) for name in party), "parties")
        for party in self.parties:
            if len({side_of[key(name)] for name in party}) > 1:
                raise InvalidInputError(f"the party of {party[0]!r} is on more than one side: a party plays together")
        return [
            seat._replace(played=played.get(seat.key, 1.0), party=parties.get(seat.key), stats=stats.get(seat.key))
            for seat in seats
        ]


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


def checked_names(names: Iterable[str | int] | str | int) -> tuple[str, ...]:
    given = [names] if isinstance(names, str | Integral) else listed(names, "players")
    return tuple([checked_text(name, "a player's name") for name in given])


def checked_text(value: Any, what: str) -> str:
    if type(value) is not str and isinstance(value, Integral) and not isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str) or not value.strip() or not (value.isascii() or is_unicode(value)):
        raise InvalidInputError(f"{what} must be some text, not {value!r}")
    if len(value) > MAX_NAME_LENGTH:
        raise InvalidInputError(f"{what} may have {MAX_NAME_LENGTH} characters, not {len(value):,}")
    return value


def _by_name(values: Any, what: str, example: str) -> Iterable[tuple[str, Any]]:
    if not isinstance(values, Mapping):
        raise InvalidInputError(f"{what} must be a mapping such as {example}, not {values!r}")
    return [(checked_text(name, f"a name in {what}"), value) for name, value in values.items()]


def _checked_shares(played: Any) -> dict[str, float]:
    shares = _by_name(played, "played", "{'ann': 0.4}")
    return {name: number(share, f"the share that {name!r} played", 0, 1) for name, share in shares}


def _checked_parties(parties: Any) -> tuple[tuple[str, ...], ...]:
    """Someone who is a party of one came alone, so only larger parties are kept."""
    groups = [checked_names(listed(party, "a party")) for party in listed(parties, "parties")]
    return tuple([party for party in groups if len(party) > 1])


def _checked_stats(stats: Any) -> dict[str, dict[str, float]]:
    checked = {
        name: {
            figure: number(value, f"the {figure} of {name!r}")
            for figure, value in _by_name(figures, "a player's stats", "{'kills': 12}")
        }
        for name, figures in _by_name(stats, "stats", "{'ann': {'kills': 12}}")
    }
    if (count := len({figure for figures in checked.values() for figure in figures})) > MAX_STATS:
        raise InvalidInputError(f"a match may have {MAX_STATS} different stats, not {count:,}")
    return {name: figures for name, figures in checked.items() if figures}


def _checked_metadata(metadata: Any) -> dict[str, Any]:
    """A copy, as it will read after it has been stored as JSON."""
    if not isinstance(metadata, Mapping):
        raise InvalidInputError(f"metadata must be a JSON object such as {{'map': 'harbour'}}, not {metadata!r}")
    try:
        stored = json.dumps(dict(metadata), allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"metadata must be plain JSON: {error}") from None
    if len(stored) > MAX_METADATA_BYTES:
        raise InvalidInputError(f"metadata may have {MAX_METADATA_BYTES:,} bytes, not {len(stored):,}")
    copy: dict[str, Any] = json.loads(stored)
    if _is_deeper(copy, MAX_METADATA_DEPTH):
        raise InvalidInputError(f"metadata may be nested {MAX_METADATA_DEPTH} deep, and no more")
    return copy


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children)
