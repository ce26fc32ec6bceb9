"""What results say about strengths that are themselves in doubt: the likelihoods of `smooth`.

Each likelihood is replaced by a normal curve that fits it where the strengths are believed to lie, as in Minka's
expectation propagation. Such a curve is given by its slope at the present mean, the push, and by its precision.
"""

import numpy as np
import polars as pl
from scipy.special import expit, ndtri

from prowess.fitting.arrays import Floats, Integers, dot, run_bounds, run_numbers, run_starts
from prowess.fitting.design import Design
from prowess.fitting.whole_history import loops

_LEAST_NOISE = 0.25
_PRIOR_MATCHES = 10.0
"""How many matches' worth of doubt holds back what is learnt about draws and margins."""
_FEWEST_MARGINS = 30
"""A context with this many margins has a scale of its own, as where modes of a game are played to different scores."""
_LEAST_MARGIN_VARIANCE, _MOST_MARGIN_PRECISION = 0.1, 0.5
"""A margin says at most twice what the result of an even match does. The results, after all, fix the scale."""
_RIVALS = 32


def damping(variance: Floats) -> Floats:
    """How much doubt about a lead flattens the logistic odds: MacKay's approximation, and Glicko's g."""
    return 1 / np.sqrt(1 + np.pi / 8 * variance)


class Pairs:
    """Matches of two sides. The first side's expected score is the logistic function of its lead."""

    def __init__(self, design: Design, contexts: Integers) -> None:
        self._score = design.score
        self._strength = np.minimum(design.weight[: design.pairs], 1.0)
        self._margins = Margins(design, contexts)
        self.expected = np.full(design.pairs, 0.5)
        """The expected score of each match, going by all the other matches."""

    def curves(self, lead: Floats, variance: Floats, push: Floats) -> tuple[Floats, Floats]:
        """Each match's new push and precision. `variance` leaves the match out, and `push` is what it gave so far."""
        without = lead - variance * push
        flattening = damping(variance)
        self.expected = expit(flattening * without)
        evenness = self.expected * (1 - self.expected)
        slope, information = flattening * (self._score - self.expected), flattening**2 * evenness
        left = 1 - variance * information
        # Where many matches are drawn, scores vary less than coin tosses do, and so each one says more.
        split = dot(self._strength * self._score, 1 - self._score)
        draw_rate = split / (dot(self._strength, evenness) + _PRIOR_MATCHES / 4)
        sharpness = self._strength / max(1 - draw_rate, _LEAST_NOISE)
        precision = sharpness * information / left
        push = sharpness * slope / left + precision * (without - lead)
        self._margins.add(push, precision, lead, without + variance * slope, variance * left)
        return push, precision


class Margins:
    """The width of a win, given who won: on a normal scale it rises in a straight line with the winner's lead.

    The line is learnt, so margins count for as much as they turn out to tell. Only their order is used, so neither
    their unit nor a freak score matters.
    """

    def __init__(self, design: Design, contexts: Integers) -> None:
        winner = np.sign(design.score - 0.5)
        self._rows = np.flatnonzero(winner * design.margin > 0)
        self._winner, self._strength = winner[self._rows], np.minimum(design.weight[self._rows], 1.0)
        margins = pl.DataFrame({"width": np.abs(design.margin[self._rows]), "context": contexts[self._rows]})
        scale = pl.when(pl.len().over("context") >= _FEWEST_MARGINS).then("context")
        # Rounding keeps margins tied that differ only by the error of a subtraction.
        share = (pl.col("width").round_sig_figs(9).rank() - 0.5) / pl.len()
        self._width = ndtri(margins.with_columns(scale=scale).select(share.over("scale")).to_series().to_numpy())

    def add(self, push: Floats, precision: Floats, lead: Floats, believed: Floats, doubt: Floats) -> None:
        """Adds the margins' curves in place. `believed` and `doubt` describe each lead given all but its margin."""
        if not len(self._rows):
            return
        weight, count = self._strength, self._strength.sum()
        ahead = self._winner * believed[self._rows]
        usual_lead = dot(weight, ahead) / count
        ahead, width = ahead - usual_lead, self._width - dot(weight, self._width) / count
        rise = max(0.0, dot(weight * ahead, width) / (dot(weight * ahead, ahead) + _PRIOR_MATCHES))
        unexplained = dot(weight, (width - rise * ahead) ** 2 - rise**2 * doubt[self._rows]) / count
        gain = weight * rise / max(unexplained, _LEAST_MARGIN_VARIANCE, rise**2 / _MOST_MARGIN_PRECISION)
        push[self._rows] += gain * self._winner * (width - rise * (self._winner * lead[self._rows] - usual_lead))
        precision[self._rows] += gain * rise


class Races:
    """Free-for-alls, each taken as a two-sided match between every pair of its sides.

    The pairs are not independent. Among n equals, the number that a side beats varies (n + 1) / 3 times as much as
    it would in separate matches, so each pair is given the inverse of that as its weight.
    """

    def __init__(self, design: Design, compiled: bool) -> None:
        starts = design.race_starts
        self._race, self._bounds, self._compiled = run_numbers(starts), run_bounds(starts), compiled
        self._size = np.diff(self._bounds)[self._race]
        ties = run_starts(self._race, design.place)
        tie_bounds, tie = run_bounds(ties), run_numbers(ties)
        self._beaten = self._bounds[self._race + 1] - (tie_bounds[tie] + tie_bounds[tie + 1]) / 2
        self._weight = 3 / (self._size + 1) * np.minimum(design.weight[design.pairs :], 1.0)

    def curves(self, strength: Floats, variance: Floats, precision: Floats) -> tuple[Floats, Floats]:
        """Each side's new push and precision. `variance` leaves the race out, and `precision` is its last one."""
        # One pair is a small part of a race, so it is judged by what is known with the race included.
        flattening = damping(2 * self._sum(variance / (1 + variance * precision)) / self._size)
        expected, slope = np.empty_like(strength), np.empty_like(strength)
        room = np.empty((2, _RIVALS))
        loops.run(loops.meet_rivals, self._compiled, self._bounds, flattening * strength, *room, expected, slope)
        precision = self._weight * flattening * np.maximum(slope - 0.25, 1e-9)
        # Pooling the rivals leaves a small error, and the pushes of a race must cancel.
        push = self._weight * (self._beaten - expected)
        return push - precision * self._sum(push) / self._sum(precision), precision

    def resistance(self, precision: Floats, change: Floats) -> Floats:
        """How far the pushes fall when the strengths change. Moving all the sides of a race alike changes nothing."""
        common = self._sum(precision * change) / self._sum(precision)
        return np.asarray(precision * (change - common) * (self._size / (self._size - 1)))

    def _sum(self, values: Floats) -> Floats:
        """For each side, the sum over its race."""
        return np.add.reduceat(values, self._bounds[:-1])[self._race]
