"""What the adaptive system learns about a game as a whole: the layout of `learnt`, and its filters.

Each estimate is followed by its variance. Strengths are in rating points.
"""

from math import sqrt

from prowess.kernel import bounded
from prowess.rating import Row

ADVANTAGE, NUMBERS, START, PRACTICE_GAIN = 0, 2, 4, 6
"""What a side gains at home, and per log of its size; where newcomers start; what practice brings."""
DRAW_RATE, TWO_SIDED, MARGIN_SCALE, MARGINS = 8, 9, 10, 11
"""The share of draws between equals and the points that a logit is worth, each with its count of matches."""
CORRECTIONS = 12
"""Where the weights of the forecast's corrections start, in units of their prior deviations."""

UNLEARNT = (0.0, 30.0**2, 0.0, 100.0**2, 0.0, 50.0**2, 0.0, 87.0**2, 0.1, 0.0, 0.0, 0.0) + (0.0, 1.0) * 5

ADVANTAGE_DRIFT = 0.14**2
"""The variance added per home match."""
START_DRIFT = 0.25**2
"""The variance added per side in a match."""

_MEMORY = 1000.0
"""About how many matches the draw rate and the scale of margins are averaged over."""
_FEWEST_DRAWS, _MOST_DRAWS = 1e-4, 0.95
_MARGIN_ERROR = 1.27
"""The mean distance, in logits, between a margin and a known lead: this is what fixes the margins' scale."""
_MARGIN_VARIANCE = 1.75
_MARGIN_CLIP = 5.0


def refine(learnt: Row, estimate: int, weight: float, push: float, information: float, drift: float) -> None:
    """One Kalman step of an estimate, from evidence on a sum in which it has the given weight."""
    variance = learnt[estimate + 1]
    variance /= 1.0 + variance * weight * weight * information
    learnt[estimate] += variance * weight * push
    learnt[estimate + 1] = min(variance + drift, UNLEARNT[estimate + 1])


def draw_chance(learnt: Row, expected: float) -> float:
    """Rao and Kupper's rule, that draws go as wins times losses, solved for a given expected score."""
    rate, evenness = learnt[DRAW_RATE], 4.0 * expected * (1.0 - expected)
    middle = 1.0 + rate * rate
    return 2.0 * rate * evenness / (middle + sqrt(middle * middle - 4.0 * rate * rate * evenness))


def count_draw(learnt: Row, chance: float, score: float) -> None:
    learnt[TWO_SIDED] = count = min(learnt[TWO_SIDED] + 1.0, _MEMORY)
    surprise = (1.0 if score == 0.5 else 0.0) - chance
    learnt[DRAW_RATE] = bounded(learnt[DRAW_RATE] + surprise / (count + 4.0), _FEWEST_DRAWS, _MOST_DRAWS)


def margin_evidence(learnt: Row, margin: float, lead: float, variance: float) -> tuple[float, float, float]:
    """How far margins can be trusted yet, and this one's push and information on the lead, in logits.

    The scale is learnt from the margins themselves, so their unit does not matter.
    """
    if learnt[MARGIN_SCALE] <= 0.0:
        learnt[MARGIN_SCALE], learnt[MARGINS] = abs(margin) / _MARGIN_ERROR, 0.0
        return 0.0, 0.0, 0.0
    learnt[MARGINS] = count = min(learnt[MARGINS] + 1.0, _MEMORY)
    error = bounded(margin / learnt[MARGIN_SCALE] - lead, -_MARGIN_CLIP, _MARGIN_CLIP)
    usual = sqrt(_MARGIN_ERROR * _MARGIN_ERROR + 0.64 * variance)
    learnt[MARGIN_SCALE] *= 1.0 + 2.0 * (abs(error) - usual) / (usual * (count + 4.0))
    information = 1.0 / (_MARGIN_VARIANCE + variance)
    return count / (count + 5.0), error * information, information
