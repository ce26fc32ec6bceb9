"""Smurfs: new accounts that play like the best from the start, where honest newcomers start lower and improve.

Each early game is a noisy reading of the account's level. All of them together are weighed under two stories, which
are fitted to the game's own newcomers: an honest learner, and one of the best tenth who has nothing left to learn.
A gifted beginner, or someone who learnt the game elsewhere, leaves the same record. Only a moderator can tell.
"""

from collections.abc import Iterator
from math import log

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from prowess.analysis.flags.records import Finding, Records
from prowess.analysis.scoring import Floats

_FALSE_FLAGS = 0.005
"""As a share of all who have played a few games. Where few are newcomers, each can be looked at more closely."""
_LEAST_CHANCE = 0.2
"""Whatever that allows, an account is only flagged if it is at least so likely to be a smurf."""
_STRONG = 0.75
"""And only if it came to be rated above this share of all players."""
_EXPERIENCED = 5
"""An account is new if most players around its debut had so many games, and at its own pace it would have too."""
_NEARBY_SEATS = 200
_LEAST_GAMES, _TOLD_GAMES, _MOST_GAMES = 8, 20, 150
_LEAST_PLAYERS = 20
_HINDSIGHT = 50
"""Everyone in a match is taken to have been as good as their rating said this many games later."""
_LEARNING = 80
"""In so many games a learner gains about two thirds of what they ever will."""
_FITTED = np.array(
    [
        [0.0, 0.3, -np.inf, 0.0],  # The mean level that honest newcomers reach, at best that of the established.
        [1.0, 0.1, 0.3, np.inf],  # Its spread.
        [0.5, 0.7, 0.0, np.inf],  # How far below it they start.
        [1.75, 0.25, 1.5, np.inf],  # The mean level of smurfs, which is first that of the best tenth.
        [-5.0, 1.5, -np.inf, np.inf],  # The log odds that a newcomer is one: low, so that a clean game shows none.
    ]
)
"""The first guess, its doubt and the bounds of each. Levels are in standard deviations of the established players."""
_SMURF_SPREAD = 0.35
_OUTLIERS = 0.05
"""This share of smurfs is far better than the rest of them."""


def smurfs(records: Records) -> Iterator[Finding]:
    games = _with_arrivals(records.games).with_columns(level=pl.col("after") - pl.col("tide"))
    players = games.filter(pl.col("game") >= _LEAST_GAMES).unique("player", keep="last", maintain_order=True)
    if players.height < _LEAST_PLAYERS or not players["new"].any():
        return
    established = players.filter(pl.col("game") >= pl.col("game").median())["level"].to_numpy()
    accounts = _accounts(_with_readings(games), float(established.mean()), max(float(established.std()), 1.0))
    accounts = accounts.with_columns(honest=_chance_of_honesty(accounts)).sort("honest", "player")
    accounts = accounts.with_columns(
        # The sum is how many honest accounts are expected among those that look at least as suspect.
        chance=pl.col("honest").cum_sum() / players.height,
        beaten=players["level"].sort().search_sorted(accounts["level"]) / players.height,
    )
    for account in accounts.filter(
        pl.col("chance") < _FALSE_FLAGS, pl.col("honest") < 1 - _LEAST_CHANCE, pl.col("beaten") >= _STRONG
    ).iter_rows(named=True):
        told = (
            f"A new account, first seen in {records.label(account['debut'])}. It scored {account['scored']:.0%} in "
            f"its first {min(account['games'], _TOLD_GAMES)} games, and played at {account['start']:+.0f} Elo points "
            f"from the average established player. After {account['games']} games it was rated above "
            f"{min(99, int(100 * account['beaten']))}% of players."
        )
        yield Finding(account["player"], "smurf", account["chance"], told)


def _with_arrivals(games: pl.DataFrame) -> pl.DataFrame:
    """Adds who is `new`, and the `tide`, by which all ratings may rise or sink together over the years."""
    experienced = (pl.col("game") > _EXPERIENCED).cast(pl.Float64)
    around = experienced.rolling_mean(_NEARBY_SEATS, min_samples=1).shift(fill_value=0.0)
    stretch = max(20 * games["player"].n_unique(), 10_000)
    tide = pl.col("after").rolling_mean(stretch, min_samples=1, center=True) if games.height > stretch else 0.0
    # Someone who seldom plays may have been there from the start, and merely not have had a game yet.
    early = pl.col("match").head(_MOST_GAMES).cast(pl.Float64)
    missed = early.first() * (early.len() - 1) / (early.last() - early.first() + 1)
    new = (pl.col("around").first() > 0.5) & (missed > _EXPERIENCED)
    return games.with_columns(around=around, tide=tide).with_columns(new=new.over("player"))


def _with_readings(games: pl.DataFrame) -> pl.DataFrame:
    """Adds the rating that each game alone suggests, as its `reading`, and the `precision` of that.

    A reading is one step of Newton's method from the rating in hindsight, on the result and the player's statistics.
    """
    after, before, later, score = map(pl.col, ("after", "before", "later", "score"))
    expected, revised, leverage, size, field = map(pl.col, ("expected", "revised", "leverage", "size", "field"))
    own, everyone = (later - before).sum().over("match", "side"), (later - before).sum().over("match")
    shift = leverage * (own - (everyone - own) * size / (field - size))
    games = games.with_columns(later=after.shift(-_HINDSIGHT).fill_null(after.last()).over("player"))
    games = games.with_columns(revised=1 / (1 + (1 / expected - 1) * (-shift.clip(-10, 10)).exp()))
    # Scores vary less than coin tosses where there are draws or many sides, and so say more.
    noise = (((score - expected) ** 2).sum() / (expected * (1 - expected)).sum()).clip(0.25, 1.0)
    precision, push = leverage**2 * revised * (1 - revised) / noise, leverage * (score - revised) / noise

    known = pl.col("worth").is_not_null()
    values = (pl.when(known).then(name) for name in ("worth", "before", "later"))
    edges = games.select((each - each.mean().over("match")).fill_null(0) for each in values)
    worth, lead, later_lead = edges.to_numpy().T
    if min(worth @ lead, later_lead @ lead) > 0:
        # Later ratings have learnt from these very figures, so the slope is found by way of the earlier ones.
        slope = (worth @ lead) / (later_lead @ lead)
        excess = worth - slope * later_lead
        scatter = np.mean(excess[worth != 0] ** 2) + 1e-12
        # A player is part of the mean that they are compared with.
        effect = pl.when(known).then(slope * (1 - 1 / known.sum().over("match"))).otherwise(0.0)
        precision, push = precision + effect**2 / scatter, push + effect * pl.Series(excess) / scatter
    return games.with_columns(precision=precision, reading=later + push / precision)


def _accounts(games: pl.DataFrame, middle: float, spread: float) -> pl.DataFrame:
    """A row per new account, with the weighted sums of its early readings that the two stories need."""
    reading, weight = (pl.col("reading") - pl.col("tide") - middle) / spread, pl.col("precision") * spread**2
    unlearnt = (-pl.col("game").cast(pl.Float64) / _LEARNING).exp()
    accounts = games.filter("new", pl.col("game") <= _MOST_GAMES).group_by("player", maintain_order=True)
    return accounts.agg(
        weight=weight.sum(),
        total=(weight * reading).sum(),
        unlearnt=(weight * unlearnt).sum(),
        squares=(weight * unlearnt**2).sum(),
        products=(weight * unlearnt * reading).sum(),
        games=pl.len(),
        debut=pl.col("match").first(),
        scored=pl.col("score").head(_TOLD_GAMES).mean(),
        start=spread * (weight * reading).head(_TOLD_GAMES).sum() / weight.head(_TOLD_GAMES).sum(),
        level=pl.col("level").last(),
    ).filter(pl.col("games") >= _LEAST_GAMES)


def _chance_of_honesty(accounts: pl.DataFrame) -> Floats:
    """For each account, by the mixture of the two stories that fits them all best."""
    weight, total, unlearnt, squares, products = (
        accounts["weight", "total", "unlearnt", "squares", "products"].to_numpy().T
    )
    guess, doubt, lowest, highest = _FITTED.T

    def likelihood(level: float, spread: float, gain: float = 0.0) -> Floats:
        """Its log, where a reading is a normally distributed level, less what is yet to be learnt of the gain."""
        fit = level * (total + gain * unlearnt - level * weight / 2) - gain * (products + gain * squares / 2)
        above, widening = total + gain * unlearnt - level * weight, 1 + weight * spread**2
        return np.asarray(fit + ((above * spread) ** 2 / widening - np.log(widening)) / 2)

    def stories(fitted: Floats) -> tuple[Floats, Floats]:
        level, spread, gain, top, odds = fitted
        smurf = np.logaddexp(
            likelihood(top, _SMURF_SPREAD) + log(1 - _OUTLIERS), likelihood(top + 1, 1.0) + log(_OUTLIERS)
        )
        return likelihood(level, spread, gain) + log_expit(-odds), smurf + log_expit(odds)

    def misfit(fitted: Floats) -> float:
        return float((((fitted - guess) / doubt) ** 2).sum() / 2 - np.logaddexp(*stories(fitted)).sum())

    best = minimize(misfit, guess, method="L-BFGS-B", bounds=[*zip(lowest, highest, strict=True)]).x
    honest, smurf = stories(best)
    return np.asarray(expit(honest - smurf))
