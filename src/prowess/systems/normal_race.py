"""First-place chances where each side's performance is normally distributed."""

from itertools import pairwise
from math import exp, log

from prowess.kernel import normal_cdf

_STEPS = 200


def first_place_chances(means: list[float], deviations: list[float]) -> list[float]:
    """The chance that each performance is the highest, by slicing the range of the winning one."""
    sides = list(zip(means, deviations, strict=True))
    low = max(mean - 6 * deviation for mean, deviation in sides)
    high = max(mean + 6 * deviation for mean, deviation in sides)
    levels = (low + (high - low) * step / _STEPS for step in range(_STEPS + 1))
    below = (
        [log(max(normal_cdf((level - mean) / deviation), 1e-300)) for mean, deviation in sides] for level in levels
    )
    chances = [0.0] * len(sides)
    for lower, upper in pairwise(below):
        # The chance that the best performance lies in this slice, shared by each side's rate of landing there.
        rise = sum(upper) - sum(lower)
        if rise > 0.0:
            share = (exp(sum(upper)) - exp(sum(lower))) / rise
            chances = [chance + share * (b - a) for chance, a, b in zip(chances, lower, upper, strict=True)]
    return chances if any(chances) else [float(mean == max(means)) for mean in means]
