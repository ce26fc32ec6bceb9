"""From the numbers of a fit to the columns that users see."""

import numpy as np
import polars as pl

from prowess.engine.ids import as_given
from prowess.engine.table import MatchTable
from prowess.fitting.arrays import Floats
from prowess.systems.elo import LOGITS_PER_POINT

CENTRE = 1500.0
_DECIMALS = 6


def as_points(logits: Floats) -> Floats:
    return logits / LOGITS_PER_POINT


def as_rating(strengths: Floats) -> Floats:
    """Rounded, so that players whose results are alike tie."""
    return np.round(CENTRE + as_points(strengths), _DECIMALS)


def player_column(names: pl.Series, table: MatchTable) -> pl.Series:
    return as_given(names, table.id_type).alias("player")


def ranked(board: pl.DataFrame) -> pl.DataFrame:
    """Sorts by rating, with any provisional players last, and puts the rank first. Equal ratings share a rank."""
    keys = [pl.col("provisional"), -pl.col("rating")] if "provisional" in board else [-pl.col("rating")]
    rank = pl.struct(keys).rank("min").cast(pl.Int64).alias("rank")
    return board.select(rank, pl.all()).sort("rank", "player")
