"""How strength moves through a career, and how that is learnt from the history.

Strength is a skill that wanders at random plus a form that strays and returns, as in the `adaptive` system.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from prowess.fitting.arrays import Floats, Integers, run_starts
from prowess.fitting.whole_history import loops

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


class Timeline:
    """The nodes of all careers. A node is a moment at which a player's strength is estimated.

    Careers may be interleaved, but each player's nodes are in order of time.
    """

    def __init__(self, player: Integers, day: Floats, experience: Floats) -> None:
        self.player, self.day, self.experience = player, day, experience
        """Per node. Experience is how many matches the player has behind them."""
        self.by_player = np.argsort(player, kind="stable")
        """The nodes, one career after another."""
        self.debuts = self.by_player[run_starts(player[self.by_player])]
        previous = np.empty_like(self.by_player)
        previous[self.by_player[1:]], previous[self.debuts] = self.by_player[:-1], self.debuts
        self.days_since, self.matches_since = day - day[previous], experience - experience[previous]
        """Per node, since the player's node before."""

    def __len__(self) -> int:
        return len(self.player)

    def take(self, nodes: Integers) -> "Timeline":
        return Timeline(self.player[nodes], self.day[nodes], self.experience[nodes])


def practice(experience: Floats) -> Floats:
    """How much of the gain that players make with practice has been made: none at a debut, and later nearly all."""
    return experience / (experience + _NOVICE_MATCHES)


class Smoother:
    """A Kalman smoother for every career, given how precisely each node is observed."""

    def __init__(self, timeline: Timeline, motion: Motion, precision: Floats, compiled: bool) -> None:
        wander = motion.drift**2 / YEAR * timeline.days_since + motion.step**2 * timeline.matches_since
        kept = np.exp2(timeline.days_since / -motion.form_days)
        wander[timeline.debuts], kept[timeline.debuts] = motion.spread**2, 0.0
        self._with_skill, self._with_form, doubt_left = np.empty((3, len(timeline)))
        self._nodes = (timeline.player, kept, precision, self._with_skill, self._with_form, doubt_left)
        self._players, self._compiled = timeline.player[timeline.debuts[-1]] + 1, compiled
        self._run(loops.filter_variances, wander, motion.form**2)

    def forecasts(self, evidence: Floats) -> tuple[Floats, Floats]:
        """The mean and variance at each node, given only the nodes before it."""
        means = np.empty_like(evidence)
        self._run(loops.filter_means, evidence, means)
        return means, self._with_skill + self._with_form

    def means(self, evidence: Floats) -> Floats:
        """The mean at each node given the whole career. A node's evidence is what it observed, times its precision."""
        means = np.empty_like(evidence)
        self._run(loops.filter_means, evidence, means)
        self._run(loops.smooth_means, evidence, means)
        return means

    def variances(self) -> Floats:
        variances = np.empty_like(self._with_skill)
        self._run(loops.smooth_variances, variances)
        return variances

    def _run(self, loop: Callable[..., None], *arguments: Floats | float) -> None:
        loops.run(loop, self._compiled, *self._nodes, *arguments, np.zeros((self._players, 3)))


def motion_evidence(
    timeline: Timeline, motion: Motion, precision: Floats, evidence: Floats, weight: Floats, compiled: bool
) -> tuple[Floats, Floats]:
    """The slope of the log marginal likelihood in the log of each setting, and its Fisher information.

    The likelihood is that of each node's observation under the forecast from the nodes before it. The settings act
    on it through that forecast's mean and variance. `weight` says how much each node counts.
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
