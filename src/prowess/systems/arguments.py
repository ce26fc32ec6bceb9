"""Turns what callers say about a match into the numbers that kernels read.

In a single call players have no names, so each is given by their position in listing order.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import nan
from numbers import Integral
from typing import Any
from zlib import crc32

from prowess.kernel import Details, Setting
from prowess.model.errors import InvalidInputError
from prowess.model.match import MAX_STATS, MAX_WEIGHT, listed
from prowess.model.numbers import boolean, number

Figures = Mapping[str, float]
Shares = Mapping[int, float] | Sequence[float]
"""The share of the match that players were there for: by position, or one for each player."""
Stats = Mapping[int, Figures] | Sequence[Figures | None]
"""Players' own figures: by position, or one entry for each player."""
Parties = Iterable[Iterable[int]]
"""The positions of the members of each party."""

NEUTRAL, _HOME = Setting(0.0, 0.0, False), Setting(1.0, 0.0, False)


def context_code(context: str | None) -> float:
    """The number by which kernels know a context or a figure. Stored ratings hold it, so it must never change."""
    # An empty cell of a frame is NaN or pandas's NA, which are told by their text so as not to import it.
    missing = not isinstance(context, str) and str(context) in ("None", "nan", "<NA>")
    name = "" if missing else str(context).strip().casefold()
    return crc32(name.encode(errors="replace")) + 1.0 if name else 0.0


def setting_of(home: bool | None, context: str | None) -> Setting:
    """The setting of a single call or a forecast, which learns nothing about the game."""
    if not isinstance(home, bool) and home is not None:
        home = boolean(home, "home")
    if context is None:
        return _HOME if home else NEUTRAL
    return Setting(1.0 if home else 0.0, context_code(context), False)


def positions(given: Iterable[int] | None, players: int, what: str) -> list[int]:
    found = [] if given is None else listed(given, what)
    for each in found:
        if not isinstance(each, Integral) or isinstance(each, bool) or not 0 <= int(each) < players:
            raise InvalidInputError(f"{what} takes a list of positions from 0 to {players - 1}, not {each!r}")
    return found


def checked_details(
    sides: list[int], weight: float | None, played: Shares | None, parties: Parties | None, stats: Stats | None
) -> Details:
    """`sides` gives each player's side."""
    shares = [number(share, "a share played", 0, 1) for share in _per_player(played, len(sides), "played", 1.0)]
    figures = [_checked_figures(each) for each in _per_player(stats, len(sides), "stats", None)]
    weight = 1.0 if weight is None else number(weight, "a match's weight", 0, MAX_WEIGHT)
    return Details(weight, shares, party_numbers(sides, parties), *flat_stats(figures))


def is_ordinary(details: Details) -> bool:
    """Whether the details of a duel say nothing that a bare result does not."""
    return details.weight == 1.0 and min(details.played) == 1.0 and not details.figures


def party_numbers(sides: list[int], parties: Parties | None) -> list[float]:
    """Each player's party as a number, or NaN for one who came alone."""
    numbers: dict[int, float] = {}
    for index, party in enumerate([] if parties is None else listed(parties, "parties")):
        members = positions(party, len(sides), "a party")
        if len({sides[member] for member in members}) > 1:
            raise InvalidInputError(f"the party {members} is on more than one side: a party plays together")
        for member in members:
            if member in numbers:
                raise InvalidInputError(f"the player at position {member} is named twice in parties")
            numbers[member] = float(index)
    return [numbers.get(position, nan) for position in range(len(sides))]


def flat_stats(stats: Sequence[Figures | None]) -> tuple[list[float], list[float]]:
    """The `figures` and the `stats` of `Details`, from each player's figures."""
    names = sorted({name for figures in stats if figures for name in figures})
    if len(names) > MAX_STATS:
        raise InvalidInputError(f"a match may have {MAX_STATS} different stats, not {len(names):,}")
    values = [figures.get(name, nan) if figures else nan for figures in stats for name in names]
    return [context_code(name) for name in names], values


def _per_player(given: Any, players: int, what: str, absent: Any) -> list[Any]:
    if given is None:
        return [absent] * players
    if isinstance(given, Mapping):
        positions(given, players, what)
        return [given.get(position, absent) for position in range(players)]
    values = listed(given, what)
    if len(values) != players:
        raise InvalidInputError(f"{what} needs an entry for each of the {players} players, not {len(values)}")
    return values


def _checked_figures(figures: Any) -> Figures | None:
    if figures is None:
        return None
    if not isinstance(figures, Mapping) or not all(isinstance(name, str) and name.strip() for name in figures):
        raise InvalidInputError(f"a player's stats are a mapping such as {{'kills': 12}}, not {figures!r}")
    return {name: number(value, f"a player's {name}") for name, value in figures.items()}
