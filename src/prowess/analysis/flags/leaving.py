"""Habitual leaving: more matches left than even a bad connection explains."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.special import betainc

from prowess.analysis.flags.records import Finding, Records
from prowess.analysis.scoring import Floats

_FALSE_FLAGS = 0.0015
_RECENT_GAMES = 30
"""The latest games are also tested by themselves, so that a long clean record does not hide a new habit."""
_LEAST_LEAVES = 3
_LEAST_RATE = 0.05
_SUSPECT = 0.005
"""Players whose record is rarer than this have no say in what counts as usual."""
_SHAPES = (0.5, 10.0)
"""The bounds on how alike honest players' connections are taken to be, as the shape of a gamma distribution."""


def habitual_leavers(records: Records) -> Iterator[Finding]:
    if not records.seats["quit"].any():
        return
    counts = records.seats.group_by("player", maintain_order=True).agg(
        games=pl.len(),
        left=pl.col("quit").sum(),
        recent_games=pl.len().clip(upper_bound=_RECENT_GAMES),
        recent_left=pl.col("quit").tail(_RECENT_GAMES).sum(),
        latest=pl.col("match").filter("quit").last(),
    )
    games, left, recent_games, recent_left = counts[:, 1:5].cast(pl.Float64).to_numpy().T
    rate, shape = _usual(games, left)

    def chance_of(games: Floats, left: Floats) -> Floats:
        enough = (left >= _LEAST_LEAVES) & (left >= _LEAST_RATE * games)
        return np.where(enough, _at_least(left, games * rate, shape), 1.0)

    ever, lately = chance_of(games, left), chance_of(recent_games, recent_left)
    # The second test only adds a chance of error where it looks at other games than the first.
    chances = np.minimum(ever, 2 * lately)
    for row in np.flatnonzero(chances < _FALSE_FLAGS).tolist():
        told = f"Left {left[row]:.0f} of {games[row]:.0f} matches ({left[row] / games[row]:.0%})"
        if games[row] > _RECENT_GAMES:
            told += f", and {recent_left[row]:.0f} of the last {_RECENT_GAMES}"
        told += f". Most players leave about {rate:.1%}. The latest was {records.label(counts['latest'][row])}."
        yield Finding(counts["player"][row], "leaving", float(chances[row]), told)


def _usual(games: Floats, left: Floats) -> tuple[float, float]:
    """Honest players' mean rate of leaving and the shape of its spread, by the method of moments."""
    # It starts as if all were alike, since the leavers would otherwise pass for the tail of a wide spread.
    rate, shape = left.sum() / games.sum(), _SHAPES[1]
    for _ in range(5):
        honest = (left < _LEAST_LEAVES) | (_at_least(left, games * rate, shape) > _SUSPECT)
        rate = (left[honest].sum() + 1) / (games[honest].sum() + 2)
        expected = games[honest] * rate
        excess = ((left[honest] - expected) ** 2 - expected).sum() / max((expected**2).sum(), 1.0)
        shape = float(np.clip(1 / max(excess, 1e-9), *_SHAPES))
    return float(rate), shape


def _at_least(count: Floats, mean: Floats, shape: float) -> Floats:
    """The upper tail of a negative binomial distribution: counts whose rates differ as a gamma distribution says."""
    return np.where(count > 0, betainc(np.maximum(count, 1), shape, mean / (mean + shape)), 1.0)
