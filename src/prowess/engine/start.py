"""The players' state at the start or the end of a replay, from which another can carry on."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import polars as pl

from prowess.engine.drivers import Column
from prowess.engine.table import MatchTable
from prowess.model.errors import InvalidInputError
from prowess.model.names import name_key
from prowess.rating import COMMON_COLUMNS, Rating
from prowess.systems import System


class Start(NamedTuple):
    """Where a replay begins."""

    players: pl.DataFrame
    """A name, a key and the columns of the row, for each player already rated."""
    matches: int = 0
    date: datetime | None = None
    last_match: tuple[str, datetime | None] | None = None
    """The id and date of the match rated last, if it has an id."""

    @classmethod
    def from_ratings(cls, system: System, ratings: Mapping[str, Rating], exact_names: bool) -> "Start":
        for name, rating in ratings.items():
            if type(rating) is not system.rating_type:
                raise InvalidInputError(f"the starting rating of {name!r} is not one of {system.name}")
        names = pl.Series("name", [name if exact_names else name.strip() for name in ratings], pl.String)
        keys = pl.Series("key", [name_key(name, exact_names) for name in ratings], pl.String)
        if keys.is_duplicated().any():
            raise InvalidInputError(f"{names.filter(keys.is_duplicated())[0]!r} has two starting ratings")
        rows = frame_of([rating.to_row() for rating in ratings.values()], row_columns(system))
        return cls(pl.DataFrame([names, keys]).hstack(rows))


def check_follows(table: MatchTable, start: Start) -> None:
    earliest = table.matches["date"].min() if start.date and "date" in table.matches else None
    if start.date and isinstance(earliest, datetime) and earliest < start.date:
        raise InvalidInputError(
            f"this part starts on {earliest:%Y-%m-%d %H:%M}, before the last one ended on "
            f"{start.date:%Y-%m-%d %H:%M}: give the parts in order of time, or replay them together"
        )
    # Chunks of so many rows cut through a match that has a row per participant, and each half looks whole.
    if start.last_match and start.last_match == identity_of(table, 0):
        raise InvalidInputError(
            f"match {start.last_match[0]!r} ended the last part and starts this one: "
            "give each match once, with all its rows in one part"
        )


def identity_of(table: MatchTable, position: int) -> tuple[str, datetime | None] | None:
    """A match's id, with its date since ids may start again each day."""
    match = table.matches.row(position, named=True) if len(table) else {}
    return None if match.get("id") is None else (match["id"], match.get("date"))


def row_columns(system: System) -> tuple[str, ...]:
    return COMMON_COLUMNS + system.rating_type.own


def frame_of(rows: Column, columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.Float64), orient="row")
