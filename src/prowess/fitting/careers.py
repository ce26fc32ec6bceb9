"""How strength moves through a career, and how that is learnt from the history.

Strength is a skill that wanders at random plus a form that strays and returns, as in the `adaptive` system.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from prowess.fitting import loops
from prowess.fitting.arrays import Floats, Integers, run_bounds, run_starts

YEAR = 365.25
_NOVICE_MATCHES = 11.0
_NUDGE = 1e-5
"""The change in the log of a setting by which derivatives are measured."""


class Motion(NamedTuple):
    """The settings that say how strengths differ and move."""

    spread: float
    """The deviation of newcomers' skills."""
    drift: float
    """How far skill wanders in a year."""
    step: float
    """How far skill wanders in a match."""
    form: float
    """How far form strays from skill."""
    form_days: float
    """The time in which half of the form fades."""


@dataclass(frozen=True)
class Timeline:
    """The nodes of all careers, sorted by player and time. A node is a moment at which a strength is estimated."""

    player: Integers
    day: Floats
    experience: Floats
    """How many matches the player has behind them."""

    def __len__(self) -> int:
        return len(self.player)

    @cached_property
    def bounds(self) -> Integers:
        return run_bounds(run_starts(self.player))

    @cached_property
    def gaps(self) -> tuple[Floats, Floats]:
        """The days and the matches since the career's node before."""
        days, matches = np.diff(self.day, prepend=0.0), np.diff(self.experience, prepend=0.0)
        days[self.bounds[:-1]] = matches[self.bounds[:-1]] = 0.0
        return days, matches


def practice(experience: Floats) -> Floats:
    """How much of the gain that players make with practice has been made: none at a debut, and later nearly all."""
    return experience / (experience + _NOVICE_MATCHES)


class Smoother:
    """A Kalman smoother for every career, given how precisely each node is observed."""

    def __init__(self, timeline: Timeline, motion: Motion, precision: Floats, compiled: bool) -> None:
        days, matches = timeline.gaps
        wander, kept = motion.drift**2 / YEAR * days + motion.step**2 * matches, np.exp2(days / -motion.form_days)
        wander[timeline.bounds[:-1]], kept[timeline.bounds[:-1]] = motion.spread**2, 0.0
        with_skill, with_form, doubt_left = np.empty((3, len(timeline)))
        gains = (precision, with_skill, with_form, doubt_left)
        loops.run(loops.filter_variances, compiled, timeline.bounds, wander, kept, motion.form**2, *gains)
        self._filter, self._compiled = (timeline.bounds, kept, *gains), compiled
        self._with_skill, self._with_form = with_skill, with_form

    def forecasts(self, evidence: Floats) -> tuple[Floats, Floats]:
        """The mean and variance at each node, given only the nodes before it."""
        means = np.empty_like(evidence)
        loops.run(loops.filter_means, self._compiled, *self._filter, evidence, means)
        return means, self._with_skill + self._with_form

    def means(self, evidence: Floats) -> Floats:
        """The mean at each node given the whole career. A node's evidence is what it observed, times its precision."""
        means = np.empty_like(evidence)
        loops.run(loops.filter_means, self._compiled, *self._filter, evidence, means)
        loops.run(loops.smooth_means, self._compiled, *self._filter, evidence, means)
        return means

    def variances(self) -> Floats:
        variances = np.empty_like(self._with_skill)
        loops.run(loops.smooth_variances, self._compiled, *self._filter, variances)
        return variances


def motion_evidence(
    timeline: Timeline, motion: Motion, precision: Floats, evidence: Floats, weight: Floats, compiled: bool
) -> tuple[Floats, Floats]:
    """The slope of the log marginal likelihood in the log of each setting, and its Fisher information.

    The likelihood is that of each node's observation under the forecast from the nodes before it. The formulas are
    from Harvey, "Forecasting, Structural Time Series Models and the Kalman Filter", section 3.4.
    """
    means, variances = Smoother(timeline, motion, precision, compiled).forecasts(evidence)
    mean_slopes, variance_slopes = np.empty((2, len(motion), len(timeline)))
    for index, name in enumerate(motion._fields):
        nudged = motion._replace(**{name: motion[index] * (1 + _NUDGE)})
        other_means, other_variances = Smoother(timeline, nudged, precision, compiled).forecasts(evidence)
        mean_slopes[index] = (other_means - means) / _NUDGE
        variance_slopes[index] = (other_variances - variances) / _NUDGE
    left = 1 / (1 + precision * variances)
    push, information = (evidence - precision * means) * left, precision * left
    slope = np.einsum("in,n", mean_slopes, weight * push)
    slope += np.einsum("in,n", variance_slopes, weight * (push * push - information) / 2)
    mean_slopes *= np.sqrt(weight * information)
    variance_slopes *= np.sqrt(weight / 2) * information
    return slope, np.einsum("in,jn", mean_slopes, mean_slopes) + np.einsum("in,jn", variance_slopes, variance_slopes)
