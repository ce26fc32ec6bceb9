"""Finds the settings under which a history is most likely, by Fisher scoring on their logs."""

import numpy as np

from prowess.fitting.arrays import Floats
from prowess.fitting.whole_history.careers import Motion, Timeline
from prowess.systems.elo import LOGITS_PER_POINT

# The settings of a usual game, which a history too short to tell falls back on. They are the fields of Motion and
# then the spread of contexts. Each has the deviation of its log, which says how much games differ in it.
_USUAL = np.array([180.0, 40.0, 2.0, 18.0, 250.0, 45.0])
_LOG_DEVIATIONS = np.array([0.7, 1.0, 1.0, 0.8, 0.7, 0.8])
_FORM_DAYS = Motion._fields.index("form_days")
_TAIL = 0.7
"""Beyond this distance below the usual log the prior pulls no harder, since some games have no drift or form at all."""
_TEAMWORK = 0.25
"""A side is the mean of its members, so their ratings usually lie further apart, by its size to this power."""
_SHORTEST_FORM = 4.0
"""Form lasts for at least this many of the usual gaps between matches. Anything briefer cannot be told from luck."""
_LONGEST_STEP, _MOST_STEPS = 0.5, 50
_LEAST_GAIN, _LEAST_GAIN_PER_NODE = 0.01, 2e-6
"""Learning stops when a step is expected to add less than either of these to the log likelihood."""


class Learner:
    """The settings so far."""

    def __init__(self, timeline: Timeline, side_size: float) -> None:
        gaps = timeline.days_since[timeline.days_since > 0]
        self._lowest = np.full(len(_USUAL), -np.inf)
        self._lowest[_FORM_DAYS] = np.log(_SHORTEST_FORM * np.median(gaps)) if len(gaps) else -np.inf
        self._usual = np.log(_USUAL * LOGITS_PER_POINT * side_size**_TEAMWORK)
        self._usual[_FORM_DAYS] = max(np.log(_USUAL[_FORM_DAYS]), self._lowest[_FORM_DAYS] + 1)
        self._logs, self._last_step, self._pace = self._usual.copy(), np.zeros(len(_USUAL)), np.ones(len(_USUAL))
        self._least_gain = max(_LEAST_GAIN, _LEAST_GAIN_PER_NODE * len(timeline))
        self._steps, self.settled = 0, False

    @property
    def motion(self) -> Motion:
        return Motion(*np.exp(self._logs[:-1]).tolist())

    @property
    def context_spread(self) -> float:
        return float(np.exp(self._logs[-1]))

    def step(self, on_motion: tuple[Floats, Floats], on_contexts: tuple[float, float]) -> None:
        """Takes the slope of the log likelihood and its information, for the motion and for the contexts' spread."""
        slope, information = np.append(on_motion[0], on_contexts[0]), np.pad(on_motion[1], (0, 1))
        information[-1, -1] = on_contexts[1]
        # Where the history wants none of a variance, the likelihood bends in its log by twice the slope.
        # Fisher's information leaves that out, and the steps would overshoot.
        information += np.diag(np.maximum(-2 * slope, 0.0))
        away = self._logs - self._usual
        firmness = 1 / (_LOG_DEVIATIONS**2 * np.hypot(1, np.minimum(away, 0.0) / _TAIL))
        slope -= firmness * away
        information += np.diag(firmness)

        free, step = (self._logs > self._lowest) | (slope > 0), np.zeros_like(slope)
        step[free] = np.linalg.solve(information[free][:, free], slope[free])
        # A setting that swings to and fro is slowed down.
        self._pace = np.where(step * self._last_step < 0, self._pace / 2, np.minimum(self._pace * 1.25, 1.0))
        self._last_step = self._pace * step / max(1.0, np.abs(step).max() / _LONGEST_STEP)
        self._logs = np.maximum(self._logs + self._last_step, self._lowest)
        self._steps += 1
        self.settled = bool(abs(self._pace * step @ slope) / 2 < self._least_gain) or self._steps == _MOST_STEPS
