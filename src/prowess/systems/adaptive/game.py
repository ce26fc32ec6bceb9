"""What the adaptive system learns about a game as a whole: the layout of `learnt`, and its filters.

Each estimate is followed by its variance. Strengths are in rating points.
"""

from math import exp, sqrt

from prowess.kernel import bounded
from prowess.rating import Row

ADVANTAGE, NUMBERS, START, PRACTICE_GAIN = 0, 2, 4, 6
"""What a side gains at home, and per log of its size; where newcomers start; what practice brings."""
PACE = 8
"""The factor on the variance that time adds to a strength. Its own variance is that of its log."""
DRAWS_BY_LEVEL = 10
"""How the log of the draw rate rises with the level of a match."""
DRAW_RATE, USUAL_LEVEL, TWO_SIDED = 12, 13, 14
"""The share of draws between equals of the usual level, that level in logits above the start, and their count."""
MARGIN_SCALE, MARGINS = 15, 16
"""The points that a logit is worth, and the count of margins."""
CORRECTIONS, CLUES = 17, 9
"""Where the weights of the forecast's clues start, in units of their prior deviations, and how many there are."""

UNLEARNT = (
    *(0.0, 25.0**2, 0.0, 100.0**2, 0.0, 40.0**2, 0.0, 87.0**2, 1.0, 0.75**2, 0.0, 0.2**2),
    *(0.1, 0.0, 0.0, 0.0, 0.0),
    *(0.0, 1.0) * CLUES,
)

# The variance that each side in a match adds to an estimate, so that none of them freezes.
ADVANTAGE_DRIFT, START_DRIFT, PRACTICE_DRIFT = 0.09**2, 0.2**2, 0.03**2
_PACE_DRIFT, _DRAWS_DRIFT = 0.003**2, 0.0005**2

_SLOWEST_PACE, _FASTEST_PACE = 1 / 16, 16.0
_MEMORY = 1000.0
"""About how many matches the draw rate, the level and the scale of margins are averaged over."""
_FEWEST_DRAWS, _MOST_DRAWS = 1e-4, 0.95
_MARGIN_ERROR = 1.27
"""The mean distance, in logits, between a margin and a known lead: this is what fixes the margins' scale."""
_MARGIN_VARIANCE = 1.55
_MARGIN_CLIP = 5.0

Evidence = tuple[float, float, float]
"""The slope and the curvature of a match's log likelihood, and how many sides' worth they come from."""


def _step(learnt: Row, estimate: int, weight: float, evidence: Evidence, drift: float) -> float:
    """The Kalman step of an estimate, from evidence on a sum in which it has the given weight."""
    push, information, sides = evidence
    variance = learnt[estimate + 1]
    variance /= 1.0 + variance * weight * weight * information
    learnt[estimate + 1] = min(variance + sides * drift, UNLEARNT[estimate + 1])
    return variance * weight * push


def refine(learnt: Row, estimate: int, weight: float, evidence: Evidence, drift: float) -> None:
    learnt[estimate] += _step(learnt, estimate, weight, evidence, drift)


def refine_pace(learnt: Row, adaptivity: float, weight: float, evidence: Evidence) -> None:
    """Speeds up where results carry on the ratings' recent trends, and slows down where they undo them."""
    change = adaptivity * _step(learnt, PACE, adaptivity * weight, evidence, _PACE_DRIFT)
    learnt[PACE] = bounded(learnt[PACE] * (1.0 + bounded(change, -0.5, 0.5)), _SLOWEST_PACE, _FASTEST_PACE)


def practice_gain(learnt: Row) -> float:
    """The estimate, shrunk while it is in doubt: noise in it would lift or sink a whole closed group."""
    gain = learnt[PRACTICE_GAIN]
    return gain**3 / (gain * gain + 4.0 * learnt[PRACTICE_GAIN + 1])


def draw_chance(learnt: Row, expected: float, level: float) -> float:
    """Rao and Kupper's rule, that draws go as wins times losses, solved for a given expected score."""
    rise = bounded(learnt[DRAWS_BY_LEVEL] * (level - learnt[USUAL_LEVEL]), -2.0, 2.0)
    rate, evenness = min(learnt[DRAW_RATE] * exp(rise), _MOST_DRAWS), 4.0 * expected * (1.0 - expected)
    middle = 1.0 + rate * rate
    return 2.0 * rate * evenness / (middle + sqrt(middle * middle - 4.0 * rate * rate * evenness))


def count_draw(learnt: Row, chance: float, level: float, score: float) -> None:
    learnt[TWO_SIDED] = count = min(learnt[TWO_SIDED] + 1.0, _MEMORY)
    surprise = (1.0 if score == 0.5 else 0.0) - chance
    share, above = 1.0 / (count + 4.0), level - learnt[USUAL_LEVEL]
    learnt[DRAW_RATE] = bounded(learnt[DRAW_RATE] + share * surprise, _FEWEST_DRAWS, _MOST_DRAWS)
    learnt[USUAL_LEVEL] += share * above
    refine(learnt, DRAWS_BY_LEVEL, above, (surprise, chance, 2.0), _DRAWS_DRIFT)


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
