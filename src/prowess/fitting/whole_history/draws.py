"""How likely a draw is, which changes over the years and with the level of the players."""

import numpy as np

from prowess.fitting.arrays import Floats, dot, totals
from prowess.kernel import rao_kupper_draws

_ERA = 2000
"""The draw rate is estimated anew for about every so many matches."""
_PRIOR_DRAWS = 2.0
"""Each era is taken to have had this many draws more, at the rate of the whole history."""
_SLOPE_DEVIATION = 0.2
_MOST_DRAWS = 0.95
_ROUNDS = 10


class DrawRates:
    """The share of draws between equals. Its log rises in a straight line with a match's level within its era."""

    def __init__(self, day: Floats, level: Floats, expected: Floats, drawn: Floats, weight: Floats) -> None:
        """Takes the two-sided matches. `level` is the mean strength of the two sides."""
        self._slope, self._days, self._levels, self._rates = 0.0, np.zeros(1), np.zeros(1), np.zeros(1)
        draws = weight * drawn
        if not draws.any():
            return
        era = np.searchsorted(np.sort(day), day) * max(1, len(day) // _ERA) // len(day)
        _, era, sizes = np.unique(era, return_inverse=True, return_counts=True)
        self._days, self._levels = totals(era, day) / sizes, totals(era, level) / sizes
        # One undecided match more keeps the draw from being certain where a few matches were all drawn.
        usual = draws.sum() / (dot(weight, 4 * expected * (1 - expected)) + 1)
        self._rates = np.full(len(sizes), usual)
        above = self._above(day, level)
        for _ in range(_ROUNDS):
            due = weight * self._chances(self._rates[era], above, expected)
            ratio = (totals(era, draws) + _PRIOR_DRAWS) / (totals(era, due) + _PRIOR_DRAWS * self._rates / usual)
            self._rates = np.minimum(self._rates * ratio, _MOST_DRAWS)
            due *= ratio[era]
            push = dot(above, draws - due) - self._slope / _SLOPE_DEVIATION**2
            self._slope += push / (dot(above * above, due) + _SLOPE_DEVIATION**-2)

    def chances(self, day: Floats, level: Floats, expected: Floats) -> Floats:
        return self._chances(np.interp(day, self._days, self._rates), self._above(day, level), expected)

    def _above(self, day: Floats, level: Floats) -> Floats:
        return level - np.interp(day, self._days, self._levels)

    def _chances(self, rate: Floats, above: Floats, expected: Floats) -> Floats:
        at_level = np.minimum(rate * np.exp(np.clip(self._slope * above, -2.0, 2.0)), _MOST_DRAWS)
        return np.asarray(rao_kupper_draws(expected, at_level))
