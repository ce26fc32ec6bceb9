"""From each player's state to the standings."""

from datetime import datetime, timedelta

import polars as pl

from prowess.engine.run import deviations_at
from prowess.engine.table import UTC_TIME
from prowess.kernel import keep
from prowess.systems import System


def aged(system: System, players: pl.DataFrame, present: datetime | None) -> pl.DataFrame:
    """The players with their deviations grown by the time for which they have been idle."""
    if present is None or system.kernel.age is keep:
        return players
    return players.with_columns(deviation=deviations_at(system, players.drop("name", "key"), present.timestamp()))


def standings_of(
    system: System, players: pl.DataFrame, present: datetime | None, inactive_days: float | None = None
) -> pl.DataFrame:
    """Ranks the players, who are given by name, key and the columns of their row. Equal ratings share a rank."""
    if present is not None and inactive_days:
        earliest = (present - timedelta(days=inactive_days)).timestamp()
        players = players.filter(pl.col("last_played").is_nan() | (pl.col("last_played") >= earliest))
    board = players.select(
        pl.col("name").alias("player"),
        pl.col("value").alias("rating"),
        "deviation",
        pl.col("games", "wins", "draws", "losses").cast(pl.Int64),
        system.unsettled(pl.col("games"), pl.col("deviation")).alias("provisional"),
        (pl.col("last_played").fill_nan(None) * 1e6).round().cast(pl.Int64).cast(UTC_TIME),
        *([pl.col("bombs").cast(pl.Int64)] if system.uses_bombs else []),
    ).sort("provisional", "rating", "player", descending=[False, True, False])
    differs = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in ("provisional", "rating"))
    return board.select(pl.when(differs).then(pl.int_range(1, pl.len() + 1)).forward_fill().alias("rank"), pl.all())
