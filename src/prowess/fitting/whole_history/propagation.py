"""Fits every career at once, by expectation propagation.

A round has three parts. The results are replaced by normal curves, which give the variances. The settings take a
step towards those under which the history is most likely. Then the means are solved for by conjugate gradients.
Passing messages would find the same means, but slowly, since whole eras and leagues have to move together.
"""

from math import sqrt

import numpy as np

from prowess.engine.run import Progress
from prowess.fitting.arrays import Floats, dot, totals
from prowess.fitting.design import Design
from prowess.fitting.whole_history.careers import Smoother, motion_evidence
from prowess.fitting.whole_history.contexts import Offsets
from prowess.fitting.whole_history.learning import Learner
from prowess.fitting.whole_history.outcomes import Pairs, Races
from prowess.fitting.whole_history.unknowns import Unknowns
from prowess.systems.elo import LOGITS_PER_POINT

_WORTH_COMPILING = 4_000
"""About as many nodes as plain Python fits in the time that loading Numba takes."""
_TOLERANCE = 0.05 * LOGITS_PER_POINT
"""The fit has converged when a round moves the ratings by less than this, in root mean square."""
_USUAL_ROUNDS, _MOST_ROUNDS = 20, 200
_ROUNDS_BEFORE_LEARNING = 2
_RESIDUAL_LEFT, _MOST_STEPS = 0.1, 200
"""A round's solving stops at this share of its first residual, since the next round changes the problem anyway."""
_SWING, _SLOWEST_PACE = 0.5, 0.05
"""A round that undoes this share of the one before is a swing."""
_FARTHEST_TOP = 20.0
_LEAST_PRECISION_LEFT = 0.05


class Fit:
    """The state of the fit. `means`, `pull` and `precision` have an entry for each unknown."""

    def __init__(self, design: Design, unknowns: Unknowns) -> None:
        self.design, self.unknowns = design, unknowns
        self.compiled = len(unknowns.timeline) + 2 * len(design.place) > _WORTH_COMPILING
        self.pairs, self._races = Pairs(design, unknowns.row_context), Races(design, self.compiled)
        self.learner = Learner(unknowns.timeline, len(design.seat_row) / (design.rows + design.pairs))
        self.means: Floats = np.zeros(unknowns.matrix.shape[1])
        self.precision = np.zeros_like(self.means)
        self.pull = np.zeros_like(self.means)
        """How hard the prior pulls each mean back, which is the prior's precision matrix times the means."""
        self.converged, self._pace = False, 1.0

        # A match of weight 3 is three copies of one match. The pushes and precisions here are those of one copy.
        # The copies come in only once the settings are learnt, since results that always agree would look like form.
        self._copies = np.ones(design.rows)
        self._row_push, self._row_precision = np.zeros((2, design.rows))
        self._seat_precision = np.zeros(len(design.seat_row))
        self._squared_coefficients = unknowns.matrix[:, unknowns.coefficients].power(2).T
        self._condition()

    @property
    def evidence(self) -> Floats:
        """What the matches observed of each unknown, times its precision."""
        return self.pull + self.precision * self.means

    def run(self, progress: Progress | None = None) -> None:
        last_change = np.zeros_like(self.means)
        for done in range(_MOST_ROUNDS):
            if progress and self.compiled:
                progress(done, max(_USUAL_ROUNDS, done + 2))
            before, rows = self.means, self.unknowns.matrix @ self.means
            learnt = self.learner.settled
            if learnt:
                self._copies = np.maximum(self.design.weight, 1.0)
            self._weigh_results(rows)
            if done >= _ROUNDS_BEFORE_LEARNING and not learnt:
                self._learn()
            self._condition()
            self._solve(rows)
            change = self.means - before
            size = dot(change, change)
            if learnt and sqrt(size / len(change)) < self._pace * _TOLERANCE:
                self.converged = True
                break
            # Where results are all one way, the fit can swing to and fro. Then the curves are renewed only in part.
            swinging = dot(change, last_change) < -_SWING * dot(last_change, last_change)
            self._pace = max(self._pace / 2, _SLOWEST_PACE) if swinging else min(self._pace * 1.1, 1.0)
            last_change = change
        if progress:
            progress(_USUAL_ROUNDS, _USUAL_ROUNDS)

    def _weigh_results(self, rows: Floats) -> None:
        """Fits the normal curves anew, and finds from them how precisely each unknown is observed."""
        design, unknowns, pairs = self.design, self.unknowns, self.design.pairs
        variance = self.smoother.variances()[unknowns.seat_node]
        if len(unknowns.seat_offset):
            variance += self.offsets.variances()[unknowns.seat_offset]
        # Each match is judged by what is known without it.
        variance *= design.seat_share**2 / np.maximum(1 - self._seat_precision * variance, _LEAST_PRECISION_LEFT)
        row_variance = totals(design.seat_row, variance)
        of_pairs = self.pairs.curves(rows[:pairs], row_variance[:pairs], self._row_push[:pairs])
        of_races = self._races.curves(rows[pairs:], row_variance[pairs:], self._row_precision[pairs:])
        push, precision = map(np.concatenate, zip(of_pairs, of_races, strict=True))
        # A curve fitted far out in a tail is nearly flat, and its top lies much further off than the likelihood's.
        precision = np.maximum(precision, np.abs(push) / _FARTHEST_TOP)
        self._row_push += self._pace * (push - self._row_push)
        self._row_precision += self._pace * (precision - self._row_precision)

        # Doubt about the other players blurs what a match says of this one. Constant partners count as one player.
        partners, precision = unknowns.partners[design.seat_player], self._row_precision[design.seat_row]
        others = np.maximum(row_variance[design.seat_row] - partners * variance, 0.0)
        self._seat_precision = partners * design.seat_share**2 * precision / (1 + precision * others)
        in_all = self._seat_precision * self._copies[design.seat_row]
        self.precision[unknowns.nodes] = totals(unknowns.seat_node, in_all)
        if len(unknowns.seat_offset):
            self.precision[unknowns.offsets] = totals(unknowns.seat_offset, in_all)
        self.precision[unknowns.coefficients] = self._squared_coefficients @ (self._copies * self._row_precision)

    def _learn(self) -> None:
        unknowns, timeline = self.unknowns, self.unknowns.timeline
        # Constant partners share one estimate, which is the mean of their strengths. So they count once between
        # them, and it has to be scaled up to vary as much as one player's strength does.
        partners = unknowns.partners[timeline.player]
        precision, evidence = self.precision[unknowns.nodes], np.sqrt(partners) * self.evidence[unknowns.nodes]
        self.learner.step(
            motion_evidence(timeline, self.learner.motion, precision, evidence, 1 / partners, self.compiled),
            self.offsets.spread_evidence(self.means[unknowns.offsets], unknowns.partners[unknowns.offset_player]),
        )

    def _condition(self) -> None:
        """Brings the smoothers and the means up to date with the settings and the precisions."""
        unknowns, learner, evidence = self.unknowns, self.learner, self.evidence
        self.smoother = Smoother(unknowns.timeline, learner.motion, self.precision[unknowns.nodes], self.compiled)
        self.offsets = Offsets(
            unknowns.offset_player, unknowns.offset_matches, learner.context_spread, self.precision[unknowns.offsets]
        )
        self.means = self._separate_means(evidence)
        self.pull = evidence - self.precision * self.means

    def _separate_means(self, evidence: Floats) -> Floats:
        """The means if each player were fitted alone, with everyone else held still."""
        unknowns, shared = self.unknowns, self.unknowns.coefficients
        coefficients = evidence[shared] / (self.precision[shared] + 1 / unknowns.coefficient_variance)
        nodes, offsets = self.smoother.means(evidence[unknowns.nodes]), self.offsets.means(evidence[unknowns.offsets])
        return np.concatenate([nodes, offsets, coefficients])

    def _resistance(self, change: Floats) -> Floats:
        """How far the rows' pushes fall when the rows change."""
        pairs, resistance = self.design.pairs, self._row_precision * change
        resistance[pairs:] = self._races.resistance(self._row_precision[pairs:], change[pairs:])
        return resistance

    def _solve(self, rows: Floats) -> None:
        """Moves the means to where the prior's pull balances the pushes, which were found at `rows`.

        These are conjugate gradients, with `_separate_means` as the preconditioner. SciPy's would need the prior's
        precision matrix, which is infinite where no time passes. Here its products come from the preconditioner's.
        """
        matrix, transposed = self.unknowns.matrix, self.unknowns.matrix.T
        self._row_push -= self._resistance(matrix @ self.means - rows)
        residual = transposed @ (self._copies * self._row_push) - self.pull
        direction = self._separate_means(residual)
        direction_pull = residual - self.precision * direction
        size = dot(direction, residual)
        small_enough = max(size * _RESIDUAL_LEFT**2, 1e-14)
        for _ in range(_MOST_STEPS):
            if size <= small_enough:
                break
            resistance = self._resistance(matrix @ direction)
            response = direction_pull + transposed @ (self._copies * resistance)
            length = size / dot(direction, response)
            self.means += length * direction
            self.pull += length * direction_pull
            self._row_push -= length * resistance
            residual -= length * response
            descent = self._separate_means(residual)
            size, last_size = dot(descent, residual), size
            direction = descent + size / last_size * direction
            direction_pull = residual - self.precision * descent + size / last_size * direction_pull
