"""A history of matches as columns: what readers make and replays take."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import polars as pl

from prowess.engine.schedule import Schedule, interleaved, schedule_of
from prowess.errors import InvalidInputError
from prowess.kernel import places_of
from prowess.match import Match
from prowess.names import name_key

UTC_TIME = pl.Datetime("us", "UTC")


@dataclass(frozen=True)
class MatchTable:
    """Checked matches in rated order, with players numbered.

    An optional column may be absent, which means the same as all null or all false.

    `players` has a row per player, whose position is their number:
        name (String), key (String, unique: see `name_key`).
    `matches` has a row per match, all optional:
        id (String), date (UTC_TIME), home (Boolean, no nulls), context (String or Categorical),
        duration (Float64 seconds).
    Where `seats` is None, every match is one against one, and `matches` also has:
        a, b (UInt32), score (Float64: 1, 0.5 or 0 for a); optional points_a, points_b (Float64, more
        is better), quit_a, quit_b (Boolean, no nulls).
    Otherwise `seats` has a row per participant, sorted by match and then side:
        match (UInt32: a row of `matches`), side (UInt32: 0, 1, ... within the match), player (UInt32),
        rank (Float64, the side's); optional points (Float64, the side's, more is better),
        quit, guest (Boolean, no nulls).
    """

    players: pl.DataFrame
    matches: pl.DataFrame
    seats: pl.DataFrame | None = None
    exact_names: bool = False

    def __len__(self) -> int:
        return self.matches.height

    @cached_property
    def participants(self) -> pl.DataFrame:
        """A row per participant in the columns of `seats`, whichever layout the table has."""
        if self.seats is not None:
            return self.seats
        rank_a, rank_b = places_of(pl.col("score"))
        duels = self.matches.with_columns(player_a="a", player_b="b", rank_a=rank_a, rank_b=rank_b)
        position = pl.int_range(2 * len(self), dtype=pl.UInt32, eager=True)
        columns = [
            interleaved(duels, name, absent)
            for name, absent in (("player", None), ("rank", None), ("points", None), ("quit", False))
            if f"{name}_a" in duels or f"{name}_b" in duels
        ]
        return pl.DataFrame({"match": position // 2, "side": position % 2}).hstack(columns)

    @cached_property
    def schedule(self) -> Schedule:
        return schedule_of(self.matches, self.seats)

    def head(self, count: int) -> "MatchTable":
        """The first matches, with the players numbered as before."""
        seats = None if self.seats is None else self.seats.filter(pl.col("match") < count)
        return replace(self, matches=self.matches.head(count), seats=seats)

    @classmethod
    def from_matches(cls, matches: Iterable[Match], exact_names: bool = False) -> "MatchTable":
        """The matches in the order given, each player under the first spelling seen."""
        key = partial(name_key, exact=exact_names)
        numbers: dict[str, int] = {}
        names: list[str] = []
        rows, seats = [], []
        for row, match in enumerate(matches):
            try:
                if not isinstance(match, Match):
                    raise InvalidInputError(f"expected a prowess.Match, not {match!r}")
                seated = match.seats(key)
            except InvalidInputError as error:
                raise InvalidInputError(f"match {row + 1}: {error}") from None
            rows.append((match.id, match.date, bool(match.home), match.context, match.duration))
            for player, name, side, quit, guest in seated:
                if player not in numbers:
                    numbers[player] = len(names)
                    names.append(name if exact_names else name.strip())
                points = match.points[side] if match.points else None
                seats.append((row, side, numbers[player], match.ranks[side], points, quit, guest))
        return cls(
            pl.DataFrame({"name": names, "key": list(numbers)}, {"name": pl.String, "key": pl.String}),
            pl.DataFrame(rows, _MATCH_COLUMNS, orient="row"),
            pl.DataFrame(seats, _SEAT_COLUMNS, orient="row"),
            exact_names,
        )


_MATCH_COLUMNS: dict[str, Any] = {
    "id": pl.String,
    "date": UTC_TIME,
    "home": pl.Boolean,
    "context": pl.String,
    "duration": pl.Float64,
}
_SEAT_COLUMNS = pl.Schema(
    {
        "match": pl.UInt32,
        "side": pl.UInt32,
        "player": pl.UInt32,
        "rank": pl.Float64,
        "points": pl.Float64,
        "quit": pl.Boolean,
        "guest": pl.Boolean,
    }
)
