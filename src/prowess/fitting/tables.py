"""From the numbers of a fit to the columns that users see."""

import polars as pl

from prowess.engine.table import MatchTable
from prowess.fitting.arrays import Floats
from prowess.systems.elo import LOGITS_PER_POINT

CENTRE = 1500.0


def as_points(logits: Floats) -> Floats:
    return logits / LOGITS_PER_POINT


def as_rating(strengths: Floats) -> Floats:
    return CENTRE + as_points(strengths)


def player_column(names: pl.Series, table: MatchTable) -> pl.Series:
    return as_given(names, table.id_type).alias("player")
