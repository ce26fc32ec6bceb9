"""Invented histories of any size."""

import numpy as np
import polars as pl

DAYS, FIRST_DAY = 1000, 18_000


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
        (pl.col("day") + FIRST_DAY).cast(pl.Date).alias("date"),
        *(pl.format("player{}", side).alias(side) for side in "ab"),
        "score",
    )


def invented_tables(count: int, players: int, sides: int, size: int, seed: int = 0) -> pl.DataFrame:
    """Matches of so many sides of that size, a row per participant: match, date, player, team, rank."""
    draw = np.random.default_rng(seed)
    seats = sides * size
    # Steps that add up to less than the pool seat nobody twice.
    steps = draw.integers(1, players // seats, size=(count, seats), endpoint=True)
    seated = (draw.integers(players, size=(count, 1)) + steps.cumsum(axis=1)) % players
    skill = draw.normal(size=players)[seated].reshape(count, sides, size).sum(axis=2)
    ranks = (-skill - draw.logistic(size=skill.shape)).argsort(axis=1).argsort(axis=1) + 1
    match = np.arange(count).repeat(seats)
    return pl.DataFrame({"match": match, "player": seated.ravel(), "rank": ranks.ravel().repeat(size)}).select(
        "match",
        (pl.col("match") * DAYS // count + FIRST_DAY).cast(pl.Date).alias("date"),
        pl.format("player{}", "player").alias("player"),
        pl.Series("team", np.tile(np.arange(sides).repeat(size), count)),
        "rank",
    )
