"""Smurfs: new accounts that play far better from the start than other new accounts do.

A gifted beginner, or someone who learnt the game elsewhere, leaves the same record. Only a moderator can tell.
"""

from collections.abc import Iterator
from math import log
from statistics import NormalDist

import numpy as np
import polars as pl
from scipy.special import expit

from prowess.analysis.flags.records import Finding, Records

_FALSE_FLAGS = 0.005
"""As a share of all who have played a few games. Where few are newcomers, each can be looked at more closely."""
_MOST_NEWCOMERS = 0.03
"""But never more than this share of honest newcomers."""
_EXPERIENCED = 5
"""An account is new if most of those who played around its first match had this many games behind them."""
_NEARBY_SEATS = 200
_LEAST_GAMES, _USUAL_GAMES, _MOST_GAMES = 8, 15, 100
_SETTLED = 0.5
"""Newcomers are judged once their deviation has typically shrunk to this share of its first value."""
_LEAST_PEERS = 20
_FIRST_GUESS, _MOST_SMURFS = 0.1, 0.3
"""The share of newcomers who are smurfs, as the fit starts and at most."""
_SMURFS_FROM, _SMURF_SPREAD = 2.2, 0.45
"""The least mean of the smurfs' levels and their spread, in standard deviations of honest newcomers."""
_STRONG = 0.75
"""A smurf also stands above this share of the established players."""


def smurfs(records: Records) -> Iterator[Finding]:
    games = _with_arrivals(records.games)
    early = games.filter(pl.col("game").is_between(_LEAST_GAMES, _MOST_GAMES))
    if not early["new"].any():
        return
    horizon = _horizon(games)
    judged = early.filter("new", pl.col("game") <= horizon).unique("player", keep="last", maintain_order=True)
    if judged.is_empty():
        return
    allowed = min(_MOST_NEWCOMERS, _FALSE_FLAGS * early["player"].n_unique() / judged.height)
    bar = NormalDist().inv_cdf(1 - allowed)
    established = games.filter(pl.col("game") >= _LEAST_GAMES).group_by("player").agg(pl.col("level").last())
    levels = established["level"].sort().to_numpy()

    for (count,), accounts in judged.group_by("game", maintain_order=True):
        everyone = early.filter(game=count)
        peers = everyone.filter("new") if everyone["new"].sum() >= _LEAST_PEERS else everyone
        if peers.height < _LEAST_PEERS:
            continue
        middle, spread = _usual(peers["level"].to_numpy())
        for account in accounts.filter(pl.col("level") > middle + bar * spread).iter_rows(named=True):
            beaten = float(np.searchsorted(levels, account["level"])) / len(levels)
            if beaten >= _STRONG:
                told = (
                    f"A new account, first seen in {records.label(account['debut'])}. It scored "
                    f"{account['scored'] / count:.0%} in its first {count} games, and by then played better than "
                    f"{min(99, int(100 * beaten))}% of established players: "
                    f"{account['level'] - middle:.0f} Elo points above a typical newcomer with as many games."
                )
                yield Finding(account["player"], "smurf", NormalDist().cdf((middle - account["level"]) / spread), told)


def _with_arrivals(games: pl.DataFrame) -> pl.DataFrame:
    """Adds who is `new`, their `debut`, what they have `scored` so far, and their `level` among those playing then."""
    experienced = (pl.col("game") > _EXPERIENCED).cast(pl.Float64)
    around = experienced.rolling_mean(_NEARBY_SEATS, min_samples=1).shift(fill_value=0.0)
    # Ratings may rise or sink together over the years, so each is taken from the mean of a long stretch around it.
    stretch = max(20 * games["player"].n_unique(), 10_000)
    mean = pl.col("after").rolling_mean(stretch, min_samples=1, center=True) if games.height > stretch else 0.0
    return games.with_columns(around=around, level=pl.col("after") - mean).with_columns(
        new=(pl.col("around").first() > 0.5).over("player"),
        debut=pl.col("match").first().over("player"),
        scored=pl.col("score").cum_sum().over("player"),
    )


def _horizon(games: pl.DataFrame) -> int:
    """After how many games a newcomer is judged: late enough to be known, and before they can have improved much."""
    typical = games.filter("new", pl.col("game") <= _MOST_GAMES).group_by("game").agg(pl.col("deviation").median())
    first = typical.filter(game=1)["deviation"][0]
    settled = typical.filter(pl.col("deviation") <= _SETTLED * first)["game"].to_list()
    return max(_USUAL_GAMES, min(settled, default=_MOST_GAMES))


def _usual(levels: np.ndarray) -> tuple[float, float]:
    """The mean and the standard deviation of honest newcomers' levels.

    The smurfs among them would raise both, and so hide each other. So the levels are fitted as a mixture of two
    normal distributions, by expectation maximisation, with a narrow one for the smurfs at the top.
    """
    # Each level's weight is the chance that it is an honest player's.
    weights = (levels <= np.quantile(levels, 1 - _FIRST_GUESS)).astype(float)
    for _ in range(30):
        middle = float(np.average(levels, weights=weights))
        spread = max(float(np.sqrt(np.average((levels - middle) ** 2, weights=weights))), 1.0)
        share = float(np.clip(1 - weights.mean(), 1e-6, _MOST_SMURFS))
        scores = (levels - middle) / spread
        top = max(_SMURFS_FROM, float(np.average(scores, weights=1 - weights + 1e-12)))
        # Beyond the smurfs' mean, a level only becomes less like an honest one.
        as_smurf = -(np.minimum(scores - top, 0) ** 2) / (2 * _SMURF_SPREAD**2) + log(share / _SMURF_SPREAD)
        weights = expit(log(1 - share) - scores**2 / 2 - as_smurf)
    return middle, spread
