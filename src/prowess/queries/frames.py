"""Answers as Polars frames."""

import polars as pl

from prowess.engine.table import UTC_TIME
from prowess.queries.results import Standing

_STANDINGS = pl.Schema(
    {"rank": pl.Int64, "player": pl.String, "rating": pl.Float64, "deviation": pl.Float64}
    | dict.fromkeys(("games", "wins", "draws", "losses"), pl.Int64)
    | {"provisional": pl.Boolean, "last_played": UTC_TIME, "bombs": pl.Int64, "name": pl.String}
)


def standings_frame(rows: list[Standing], bombs: bool) -> pl.DataFrame:
    """The columns of a replay's standings, and `name` if anyone has a display name."""
    frame = pl.DataFrame({name: [getattr(row, name) for row in rows] for name in _STANDINGS}, _STANDINGS)
    named = (frame["name"] != frame["player"]).any()
    return frame.drop(name for name, shown in (("name", named), ("bombs", bombs)) if not shown)
