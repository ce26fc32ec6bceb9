"""Finds the settings under which a history is most likely, by Fisher scoring on their logs."""

import numpy as np

from prowess.fitting.arrays import Floats
from prowess.fitting.careers import Motion
from prowess.systems.elo import LOGITS_PER_POINT

# The settings of a usual game, which a history too short to tell falls back on. They are the fields of Motion and
# then the spread of contexts. Each has the deviation of its log, which says how much games differ in it.
_USUAL = np.array([180.0, 40.0, 3.0, 35.0, 150.0, 45.0])
_LOG_DEVIATIONS = np.array([0.7, 1.0, 1.0, 0.8, 1.0, 0.8])
_IN_POINTS = np.array([True, True, True, True, False, True])
_TEAMWORK = 0.25
"""A side is the mean of its members, so their ratings usually lie further apart, by its size to this power."""
_LONGEST_STEP = 0.5
_LEAST_GAIN = 0.01
"""Learning stops when a step is expected to add less than this to the log likelihood."""
_FULL_STEPS, _SHRINKING = 20, 0.85
"""After this many steps each is shorter than the last, so that learning ends even if the settings swing to and fro."""


class Learner:
    """The settings so far."""

    def __init__(self, side_size: float) -> None:
        self._usual = np.log(_USUAL * np.where(_IN_POINTS, LOGITS_PER_POINT * side_size**_TEAMWORK, 1.0))
        self._logs, self._steps = self._usual.copy(), 0
        self.settled = False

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
        information += np.diag(np.maximum(-2 * slope, 0.0) + _LOG_DEVIATIONS**-2)
        slope += (self._usual - self._logs) / _LOG_DEVIATIONS**2
        step = np.linalg.solve(information, slope) * _SHRINKING ** max(0, self._steps - _FULL_STEPS)
        self._logs += step / max(1.0, np.abs(step).max() / _LONGEST_STEP)
        self._steps += 1
        self.settled = bool(step @ slope / 2 < _LEAST_GAIN)
