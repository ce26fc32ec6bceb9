"""Each player's offsets in the contexts that they have played in, such as surfaces or maps."""

import numpy as np

from prowess.fitting.arrays import Floats, Integers, dot, totals


class Offsets:
    """The posterior of the offsets, given how precisely each is observed.

    A player's offsets average zero over their own matches. So their rating is their strength on their usual mix of
    contexts, and the doubt about it is nearly independent of the doubt about the offsets.
    """

    def __init__(self, player: Integers, matches: Floats, spread: float, precision: Floats) -> None:
        self._player, self._spread, self._precision = player, spread, precision
        self._free_variance = 1 / (precision + spread**-2)
        covariance = matches * self._free_variance
        self._with_average = covariance / np.sqrt(totals(player, matches * covariance))[player]

    def means(self, evidence: Floats) -> Floats:
        average = totals(self._player, self._with_average * evidence)[self._player]
        return self._free_variance * evidence - self._with_average * average

    def variances(self) -> Floats:
        return np.maximum(self._free_variance - self._with_average**2, 0.0)

    def spread_evidence(self, means: Floats, partners: Floats) -> tuple[float, float]:
        """The slope of the log marginal likelihood in the log of the spread, and its Fisher information.

        `partners` says how many players share each offset's evidence, because they always play together.
        """
        determined = self._precision * self.variances()
        slope = dot(means, means) / self._spread**2 - dot(determined, 1 / partners)
        return slope, 2 * dot(determined, determined / partners)
