"""A margin of victory as a second reading of the lead. Its scale is learnt, so its unit does not matter."""

from math import sqrt

from prowess.kernel import bounded
from prowess.rating import Row
from prowess.systems.adaptive.game import FIRST_MARGINS, MARGIN_SCALE, MARGINS, MEMORY, OPENING

_USUAL_ERROR = 1.27
"""The mean distance, in logits, between a margin and a known lead: this is what fixes the margins' scale."""
_VARIANCE = 1.55
_LARGEST_ERROR = 5.0
_FEWEST_MARGINS = 3
"""With fewer margins than this, one freak could be the median."""
_WIDE, _FREAK = 4.0, 15.0
"""Among the first margins, none counts as more than so many times their median, and a freak not at all."""


def margin_evidence(learnt: Row, margin: float, lead: float, variance: float) -> tuple[float, float, float]:
    """How far margins can be trusted yet, and this one's push and information on the lead, in logits."""
    if learnt[MARGIN_SCALE] <= 0.0:
        return 0.0, 0.0, 0.0
    information = 1.0 / (_VARIANCE + variance)
    return learnt[MARGINS] / (learnt[MARGINS] + 5.0), _error(learnt, margin, lead) * information, information


def learn_scale(learnt: Row, margin: float, lead: float, variance: float, weight: float) -> None:
    """The scale starts from the first margins, and then follows the size of the errors."""
    usual = sqrt(_USUAL_ERROR * _USUAL_ERROR + 0.64 * variance)
    if learnt[MARGINS] < OPENING:
        if margin != 0.0:
            _add_to_opening(learnt, abs(margin), usual)
    elif learnt[MARGIN_SCALE] > 0.0:
        learnt[MARGINS] = count = min(learnt[MARGINS] + weight, MEMORY)
        excess = abs(_error(learnt, margin, lead)) / usual - 1.0
        learnt[MARGIN_SCALE] *= 1.0 + 2.0 * weight * excess / (count + 4.0)


def _error(learnt: Row, margin: float, lead: float) -> float:
    return bounded(margin / learnt[MARGIN_SCALE] - lead, -_LARGEST_ERROR, _LARGEST_ERROR)


def _add_to_opening(learnt: Row, size: float, usual: float) -> None:
    """Sets the scale by the mean of the first margins, leaving out any that is far from their median."""
    count = 0
    for place in range(FIRST_MARGINS, FIRST_MARGINS + OPENING):
        if size > learnt[place]:
            size, learnt[place] = learnt[place], size
        count += learnt[place] > 0.0
    median, total, sane = learnt[FIRST_MARGINS + count // 2], 0.0, 0.0
    for place in range(FIRST_MARGINS, FIRST_MARGINS + count):
        if median / _FREAK <= learnt[place] <= median * _FREAK:
            total += min(learnt[place], _WIDE * median)
            sane += 1.0
    learnt[MARGINS] = float(count) if count == OPENING else sane
    if sane >= _FEWEST_MARGINS:
        learnt[MARGIN_SCALE] = total / (sane * usual)
