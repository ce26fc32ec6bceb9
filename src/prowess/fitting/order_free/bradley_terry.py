"""The likelihood of `rank`: Bradley-Terry for two sides, and its extension by Plackett and Luce for more.

A draw is half a win and half a loss. A race is a run of choices: the winner from all, the second from the rest, and
so on. Sides that share a place are each chosen from the same field, which is Breslow's rule. Those who share last
place are not chosen at all, so a race in which only the first few places are known is treated exactly.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit

from prowess.fitting.arrays import Floats, dot, run_bounds, run_numbers, run_starts
from prowess.fitting.design import Design

_FARTHEST = 300.0
"""A side counts as at most this far behind the best of its race, so that its exponential cannot round to zero."""
_CELLS_AT_ONCE = 2_000_000
_LEAST_DISPERSION = 0.01


class Fields:
    """The races of a design, with running sums within each. The values summed have a line for each side."""

    def __init__(self, design: Design) -> None:
        starts = design.race_starts
        self.race, self.bounds = run_numbers(starts), run_bounds(starts)
        ties = run_starts(self.race, design.place)
        tie, tie_bounds = run_numbers(ties), run_bounds(ties)
        self.first_tied, self.last_tied = tie_bounds[tie], tie_bounds[tie + 1] - 1
        self.placed_first = self.first_tied == self.bounds[self.race]
        self.placed_last = self.last_tied == self.bounds[self.race + 1] - 1
        self.chosen = self.placed_first | ~self.placed_last
        # One running sum over all races would lose the small values of a race among the totals of those before it.
        sizes = np.diff(self.bounds)
        self._by_size = [self.bounds[:-1][sizes == size, None] + np.arange(size) for size in np.unique(sizes)]

    def above(self, values: Floats) -> Floats:
        """For each side, the sum over those listed before it."""
        sums = np.zeros_like(values)
        for sides in self._by_size:
            sums[sides[:, 1:]] = np.cumsum(values[sides[:, :-1]], axis=1)
        return sums

    def below(self, values: Floats) -> Floats:
        """For each side, the sum over those listed after it."""
        sums = np.zeros_like(values)
        for sides in self._by_size:
            sums[sides[:, -2::-1]] = np.cumsum(values[sides[:, :0:-1]], axis=1)
        return sums


class Likelihood:
    """The log likelihood at given values of the design's rows, with its slope and its curvature there.

    The curvature is R'R for a matrix R that is never formed. R scales a two-sided match by the root of its
    information. In a race it contrasts each side with the weighted mean of those below it, as Helmert's contrasts do.
    """

    def __init__(self, design: Design, fields: Fields, rows: Floats) -> None:
        self._design, self._fields, pairs = design, fields, design.pairs
        lead, weight = rows[:pairs], design.weight[:pairs]
        expected = expit(lead)
        self.value = dot(weight, design.score * lead - np.logaddexp(0.0, lead))
        pair_information = weight * expected * (1 - expected)

        best = np.maximum.reduceat(rows[pairs:], fields.bounds[:-1])[fields.race]
        strength, chosen = np.maximum(rows[pairs:] - best, -_FARTHEST), design.weight[pairs:] * fields.chosen
        self._power = np.exp(strength)
        power_below = fields.below(self._power)
        field = (self._power + power_below)[fields.first_tied]
        exposure = (chosen / field + fields.above(chosen / field))[fields.last_tied] * self._power
        self.value += dot(chosen, strength - np.log(field))
        self._per_power_below = np.divide(1, power_below, out=np.zeros_like(field), where=power_below > 0)

        self.push = np.concatenate([weight * (design.score - expected), chosen - exposure])
        """The slope in each row."""
        self.information = np.concatenate([pair_information, exposure * power_below / (self._power + power_below)])
        """The square of the scale of each line of R."""

    def allow_for_draws(self, split: Floats) -> None:
        """Makes the curvature the precision of the estimates, since draws and fractions vary less than coin tosses.

        They vary less by their `split`, which is the product of the two sides' scores.
        """
        pairs = self._design.pairs
        saved = dot(self._design.weight[:pairs], split) / (self.information[:pairs].sum() + 1)
        dispersion = max(1 - saved, _LEAST_DISPERSION)
        self.push[:pairs] /= dispersion
        self.information[:pairs] /= dispersion

    def diagonal(self) -> Floats:
        """The curvature in each row alone."""
        pairs, diagonal = self._design.pairs, self.information.copy()
        diagonal[pairs:] += self._power**2 * self._fields.above(diagonal[pairs:] * self._per_power_below**2)
        return diagonal

    def resistance(self, changes: Floats) -> Floats:
        """The curvature times each column of changes to the rows, which it overwrites."""
        races = changes[self._design.pairs :]
        races[:] = self._contrasts(races)
        changes *= self.information[:, None]
        races[:] = self._uncontrasted(races)
        return changes

    def noise(self, random: np.random.Generator, count: int) -> Floats:
        """Columns of random pushes whose covariance is the curvature."""
        pushes = random.standard_normal((self._design.rows, count))
        pushes *= np.sqrt(self.information)[:, None]
        pushes[self._design.pairs :] = self._uncontrasted(pushes[self._design.pairs :])
        return pushes

    def dense_curvature(self, matrix: sparse.csr_array) -> Floats:
        """The curvature in the unknowns that the matrix turns into rows."""
        pairs, unknowns = self._design.pairs, matrix.shape[1]
        of_pairs, of_races = matrix[:pairs], matrix[pairs:].tocsc()
        curvature: Floats = (of_pairs.T @ (sparse.diags_array(self.information[:pairs]) @ of_pairs)).toarray()
        if len(self._power):
            width = max(1, _CELLS_AT_ONCE // len(self._power))
            for start in range(0, unknowns, width):
                contrasts = self._contrasts(of_races[:, start : start + width].toarray(order="C"))
                pushes = self._uncontrasted(self.information[pairs:, None] * contrasts)
                curvature[:, start : start + width] += of_races.T @ pushes
        return curvature

    def _contrasts(self, values: Floats) -> Floats:
        return values - self._fields.below(self._power[:, None] * values) * self._per_power_below[:, None]

    def _uncontrasted(self, values: Floats) -> Floats:
        """The transpose of `_contrasts`."""
        return values - self._power[:, None] * self._fields.above(values * self._per_power_below[:, None])
