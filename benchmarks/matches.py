"""Invented histories of any size."""

import numpy as np
import polars as pl

DAYS = 1000


def invented_duels(count: int, players: int, seed: int = 0) -> pl.DataFrame:
    """Random pairings over 1,000 days, won by hidden skill and luck: day, a, b, score."""
    draw = np.random.default_rng(seed)
    a = draw.integers(players, size=count)
    b = (a + draw.integers(1, players, size=count)) % players
    skill = draw.normal(size=players)
    won = skill[a] - skill[b] + draw.logistic(size=count) > 0
    return pl.DataFrame({"day": np.arange(count) * DAYS // count, "a": a, "b": b, "score": won.astype(np.int8)})


def named(duels: pl.DataFrame) -> pl.DataFrame:
    """The duels as a user keeps them: date, a, b, score."""
    return duels.select(
        (pl.col("day") + 18_000).cast(pl.Date).alias("date"),
        *(pl.format("player{}", side).alias(side) for side in "ab"),
        "score",
    )
