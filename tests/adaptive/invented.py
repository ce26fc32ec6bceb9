"""Invented games whose truth is known."""

import numpy as np
import polars as pl

POINTS_PER_LOGIT = 400 / np.log(10)


def duels(count, *, players=40, spread=170, advantage=0, draw_band=0.0, wander=0, contexts=0, seed=0):
    """Ten duels a day, with skills in Elo points. `lead` is the true lead, and `edge` the lead plus luck.

    A game is drawn when the edge is within `draw_band` logits. `wander` is a skill's deviation per year.
    """
    draw = np.random.default_rng(seed)
    day = np.arange(count) // 10
    steps = draw.normal(0, wander / np.sqrt(365), (day[-1] + 1, players))
    skills = draw.normal(0, spread, players) + steps.cumsum(axis=0)
    a = draw.integers(players, size=count)
    b = (a + draw.integers(1, players, size=count)) % players
    context = draw.integers(max(contexts, 1), size=count)
    offsets = draw.normal(0, 100, (max(contexts, 1), players)) * (contexts > 0)
    lead = (skills[day, a] + offsets[context, a] - skills[day, b] - offsets[context, b] + advantage) / POINTS_PER_LOGIT
    edge = lead + draw.logistic(size=count)
    games = pl.DataFrame(
        {"day": day, "a": a, "b": b, "lead": lead, "edge": edge, "context": context}
        | {"level": (skills[day, a] + skills[day, b]) / 2}
    )
    return games.with_columns(
        pl.format("p{}", "a").alias("a"),
        pl.format("p{}", "b").alias("b"),
        date=(pl.col("day") + 18_000).cast(pl.Date),
        score=pl.when(pl.col("edge").abs() < draw_band).then(0.5).otherwise(pl.col("edge") > 0),
        context=pl.format("map {}", "context"),
    )


def results(games, *more):
    """What a user would have of them."""
    return games.select("date", "a", "b", "score", *more)


def with_points(games, per_logit):
    margin = (pl.col("edge").abs() * 1.5).ceil() * pl.col("edge").sign() * per_logit
    return games.with_columns(points_a=margin.clip(0) + 3 * per_logit, points_b=(-margin).clip(0) + 3 * per_logit)


def races(count, *, players, field, spread=170, seed=0):
    """A row per participant, a race a day, and the true skills."""
    draw = np.random.default_rng(seed)
    skills = draw.normal(0, spread, players)
    entrants = np.array([draw.choice(players, field, replace=False) for _ in range(count)])
    performances = skills[entrants] / POINTS_PER_LOGIT + draw.normal(0, 1.2, entrants.shape)
    match = np.repeat(np.arange(count), field)
    rows = pl.DataFrame(
        {
            "match": match,
            "date": pl.Series(match + 18_000).cast(pl.Date),
            "player": [f"p{player}" for player in entrants.ravel()],
            "rank": (-performances).argsort(axis=1).argsort(axis=1).ravel() + 1,
        }
    )
    return rows, skills


def expected_scores(result):
    return (result.forecasts["win"] + result.forecasts["draw"] / 2).to_numpy()


def later_loss(expected, games):
    """The log loss on the second half."""
    score, half = games["score"].to_numpy(), len(games) // 2
    return -np.mean((score * np.log(expected) + (1 - score) * np.log(1 - expected))[half:])


def loss_of_the_truth(games):
    return later_loss(1 / (1 + np.exp(-games["lead"].to_numpy())), games)
