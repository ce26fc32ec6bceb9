"""A history of matches as columns: what readers make and replays take."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import polars as pl

from prowess.engine.schedule import Schedule, interleaved, schedule_of
from prowess.kernel import places_of
from prowess.model.errors import InvalidInputError
from prowess.model.match import Match, Seat
from prowess.model.names import name_key

UTC_TIME = pl.Datetime("us", "UTC")
FIXTURE_COLUMNS: dict[str, Any] = {
    "id": pl.String,
    "date": UTC_TIME,
    "sides": pl.List(pl.List(pl.String)),
    "home": pl.Boolean,
    "context": pl.String,
    "row": pl.UInt32,
}


@dataclass(frozen=True)
class MatchTable:
    """Checked matches in rated order, with players numbered.

    An optional column may be absent, which means the same as all null or all false.

    `players` has a row per player, whose position is their number:
        name (String), key (String, unique: see `name_key`).
    `matches` has a row per match, all optional:
        id (String), date (UTC_TIME), home (Boolean, no nulls), context (String or Categorical),
        duration (Float64 seconds), weight (Float64 from 0 up, no nulls; absent means 1),
        metadata (String: a JSON object), row (UInt32: the match's first row in the input, from 0),
        swapped (Boolean: the first side here is the second side of that row).
    Where `seats` is None, every match is one against one, and `matches` also has:
        a, b (UInt32), score (Float64: 1, 0.5 or 0 for a); optional points_a, points_b (Float64, more
        is better), quit_a, quit_b (Boolean, no nulls).
    Otherwise `seats` has a row per participant, sorted by match and then side:
        match (UInt32: a row of `matches`), side (UInt32: 0, 1, ... within the match), player (UInt32),
        rank (Float64, the side's); optional points (Float64, the side's, more is better),
        quit, guest (Boolean, no nulls), played (Float64 from 0 to 1, no nulls; absent means 1),
        party (UInt32: equal for those who queued together in this match, null for one who came alone),
        stats (Struct with a Float64 field for each figure, null where a player has none),
        row (UInt32: the participant's own row in the input, where it has a row for each).
    """

    players: pl.DataFrame
    matches: pl.DataFrame
    seats: pl.DataFrame | None = None
    exact_names: bool = False
    ordered: bool = True
    """False where the matches have no dates and are grouped by player or pair, so that their order is not time."""
    sides_by_result: bool = False
    """Whether the result decided which side stands first, as with columns of winners and losers."""
    id_type: pl.DataType | None = None
    """The type of the players' columns in a frame, if they held integers."""
    match_id_type: pl.DataType | None = None
    """The same for the column of match ids."""
    input_rows: int | None = None
    """How many rows of data the input had, over all its sources."""
    fixtures: pl.DataFrame | None = None
    """The rows that are still to be played, in the input's order and with the columns of `FIXTURE_COLUMNS`."""

    def __len__(self) -> int:
        return self.matches.height

    @property
    def dated(self) -> bool:
        """Whether any match has a date."""
        return "date" in self.matches and self.matches["date"].null_count() < len(self)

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
        rows, seats, listed, seated = [], [], [], []
        for row, match in enumerate(matches):
            try:
                if not isinstance(match, Match):
                    raise InvalidInputError(f"expected a prowess.Match, not {match!r}")
                participants = match.seats(key)
            except InvalidInputError as error:
                raise InvalidInputError(f"match {row + 1}: {error}") from None
            rows.append((match.id, match.date, bool(match.home), match.context, match.duration))
            listed.append(match)
            seated += participants
            for seat in participants:
                if seat.key not in numbers:
                    numbers[seat.key] = len(names)
                    names.append(seat.name if exact_names else seat.name.strip())
                points = match.points[seat.side] if match.points else None
                seats.append((row, seat.side, numbers[seat.key], match.ranks[seat.side], points, seat.quit, seat.guest))
        return cls(
            pl.DataFrame({"name": names, "key": list(numbers)}, {"name": pl.String, "key": pl.String}),
            pl.DataFrame(rows, _MATCH_COLUMNS, orient="row").hstack(_match_details(listed)),
            pl.DataFrame(seats, _SEAT_COLUMNS, orient="row").hstack(_seat_details(seated)),
            exact_names,
        )


def _match_details(matches: list[Match]) -> list[pl.Series]:
    """The columns that most histories lack. Each is left out unless a match needs it."""
    columns = []
    if any(match.weight != 1 for match in matches):
        columns.append(pl.Series("weight", [match.weight for match in matches], pl.Float64))
    if any(match.metadata is not None for match in matches):
        texts = [None if match.metadata is None else json.dumps(match.metadata) for match in matches]
        columns.append(pl.Series("metadata", texts, pl.String))
    return columns


def _seat_details(seats: list[Seat]) -> list[pl.Series]:
    columns = []
    if any(seat.played != 1 for seat in seats):
        columns.append(pl.Series("played", [seat.played for seat in seats], pl.Float64))
    if any(seat.party is not None for seat in seats):
        columns.append(pl.Series("party", [seat.party for seat in seats], pl.UInt32))
    if figures := sorted({figure for seat in seats if seat.stats for figure in seat.stats}):
        values = {figure: [seat.stats.get(figure) if seat.stats else None for seat in seats] for figure in figures}
        columns.append(pl.DataFrame(values, dict.fromkeys(figures, pl.Float64)).to_struct("stats"))
    return columns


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
