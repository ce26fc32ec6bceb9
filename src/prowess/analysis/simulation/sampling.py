"""Results drawn at random, in a way that carries the doubt in the ratings from match to match.

A team that is better than its rating is better in all its matches. So each run draws one error for each team, and a
match is decided by the two teams' errors plus its own luck. The sum is scaled to a standard normal and cut at the
forecast's odds (a Gaussian copula). Over many runs every match therefore ends exactly as often as `forecast` says.
"""

from collections.abc import Sequence
from datetime import datetime
from math import hypot, log, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from prowess.analysis.scale import untrained
from prowess.analysis.scoring import Floats
from prowess.kernel import bounded
from prowess.rating import Rating
from prowess.systems.base import System

_NORMAL = NormalDist()
_STEP = 1.0
"""The change of rating by which a system is asked what a point is worth."""
_MOST_DRAWS = 0.95


def probit(chance: float) -> float:
    return _NORMAL.inv_cdf(bounded(chance, 1e-12, 1.0 - 1e-12))


class Doubt:
    """How far a team's true strength may lie from its rating, with a match's own luck as the unit."""

    def __init__(self, system: System, team: Sequence[Rating]) -> None:
        self._system, self._team = system, team
        certain = [player.replace(deviation=0) for player in team]
        stronger = [player.replace(value=player.value + _STEP) for player in certain]
        # The doubt is about true strength, so a point is taken at its face value. A trained system's forecasts may
        # trust a gap in ratings less than that, which is no reason to doubt the ratings less.
        expected = bounded(untrained(system).predict(stronger, certain).expected, 0.5, 1.0 - 1e-12)
        # A shift in performance changes the result only of matches at the edge of a draw. The wider the band of
        # draws, the fewer lie at its edges, and the larger the shift that earns the same expected score.
        edge = probit(0.5 + min(system.predict(team, team).draw, _MOST_DRAWS) / 2)
        self._per_point = (expected - 0.5) / _NORMAL.pdf(edge) / _STEP
        self._logits_per_point = log(expected / (1.0 - expected)) / _STEP

    def at(self, date: datetime | None) -> float:
        return self._per_point * hypot(*(self._deviation(player, date) for player in self._team)) / len(self._team)

    def _deviation(self, player: Rating, date: datetime | None) -> float:
        if player.deviation > 0 or self._logits_per_point == 0:
            return (player if date is None else self._system.current(player, date)).deviation
        # Elo keeps no deviation. A rating that moves by K times the surprise wanders about the truth with a variance
        # of K / 2, in logits, and K / 2 is what a win over an equal pays.
        gain = self._system.duel(player, player, 1)[0].value - player.value
        return sqrt(max(gain, 0.0) / self._logits_per_point)


def performances(
    random: np.random.Generator, first: Floats, first_doubt: Floats, second: Floats, second_doubt: Floats
) -> NDArray[np.float64]:
    """How each match goes for its first side, as a standard normal, given the errors of its two teams."""
    luck = random.standard_normal(first.shape)
    total: Floats = (first * first_doubt - second * second_doubt + luck) / np.sqrt(1 + first_doubt**2 + second_doubt**2)
    return total
