"""The loops that NumPy cannot do. They run as plain Python on small histories, and compiled on large ones.

Most are the passes of a Kalman smoother over every career. A career is a run of nodes, whose bounds are in
`bounds`. The state at a node is a lasting skill and a fading form, and matches are evidence on their sum.
The backward passes are those of Durbin and Koopman, "Time Series Analysis by State Space Methods", section 4.4.
"""

from collections.abc import Callable
from math import exp
from typing import Any

import numpy as np

Vector = Any
"""An array where the loop is compiled, and otherwise a view of one."""


def run(loop: Callable[..., None], compiled: bool, *arguments: Any) -> None:
    if compiled:
        from prowess.engine import jit

        jit.compiled(loop)(*arguments)
    else:
        # A view gives Python's own floats, which are several times faster to work with than NumPy's.
        loop(*(each.data if isinstance(each, np.ndarray) else each for each in arguments))


def filter_variances(
    bounds: Vector,
    wander: Vector,
    kept: Vector,
    form_variance: float,
    precision: Vector,
    with_skill: Vector,
    with_form: Vector,
    doubt_left: Vector,
) -> None:
    """Finds how the sum covaries with skill and with form before each node, and the share of its variance left after.

    On the way to a node the skill gains the variance `wander`, and the share `kept` of the form remains.
    """
    for career in range(len(bounds) - 1):
        skill = both = form = 0.0
        for node in range(bounds[career], bounds[career + 1]):
            skill += wander[node]
            both *= kept[node]
            form = form_variance + kept[node] * kept[node] * (form - form_variance)
            skill_part, form_part = skill + both, form + both
            left = 1.0 / (1.0 + precision[node] * (skill_part + form_part))
            with_skill[node], with_form[node], doubt_left[node] = skill_part, form_part, left
            information = precision[node] * left
            skill -= information * skill_part * skill_part
            both -= information * skill_part * form_part
            form -= information * form_part * form_part


def filter_means(
    bounds: Vector,
    kept: Vector,
    precision: Vector,
    with_skill: Vector,
    with_form: Vector,
    doubt_left: Vector,
    evidence: Vector,
    means: Vector,
) -> None:
    """Finds the mean before each node. A node's `evidence` is what it observed, times its precision."""
    for career in range(len(bounds) - 1):
        skill = form = 0.0
        for node in range(bounds[career], bounds[career + 1]):
            form *= kept[node]
            means[node] = mean = skill + form
            push = (evidence[node] - precision[node] * mean) * doubt_left[node]
            skill += with_skill[node] * push
            form += with_form[node] * push


def smooth_means(
    bounds: Vector,
    kept: Vector,
    precision: Vector,
    with_skill: Vector,
    with_form: Vector,
    doubt_left: Vector,
    evidence: Vector,
    means: Vector,
) -> None:
    """Revises the filter's means, in place, by each node's own evidence and all that came later."""
    for career in range(len(bounds) - 1):
        skill_push = form_push = 0.0
        for node in range(bounds[career + 1] - 1, bounds[career] - 1, -1):
            mean = means[node] + with_skill[node] * skill_push + with_form[node] * form_push
            push = (evidence[node] - precision[node] * mean) * doubt_left[node]
            means[node] = mean + (with_skill[node] + with_form[node]) * push
            skill_push += push
            form_push = (form_push + push) * kept[node]


def smooth_variances(
    bounds: Vector,
    kept: Vector,
    precision: Vector,
    with_skill: Vector,
    with_form: Vector,
    doubt_left: Vector,
    variances: Vector,
) -> None:
    """Finds the variance at each node given the whole career. The running sums are the later nodes' information."""
    for career in range(len(bounds) - 1):
        skill = both = form = 0.0
        for node in range(bounds[career + 1] - 1, bounds[career] - 1, -1):
            on_skill = skill * with_skill[node] + both * with_form[node]
            on_form = both * with_skill[node] + form * with_form[node]
            explained, left = on_skill * with_skill[node] + on_form * with_form[node], doubt_left[node]
            variances[node] = left * (with_skill[node] + with_form[node] - left * explained)
            information = precision[node] * left
            gained = information * (1.0 + information * explained)
            skill += gained - 2.0 * information * on_skill
            both = (both + gained - information * (on_skill + on_form)) * kept[node]
            form = (form + gained - 2.0 * information * on_form) * kept[node] * kept[node]


def meet_rivals(
    bounds: Vector, strengths: Vector, powers: Vector, counts: Vector, expected: Vector, information: Vector
) -> None:
    """Finds how many of its race each side is expected to beat, and the slope of that, counting a tie with itself.

    This is `systems.field.round_robin` for many races at once. A race with more sides than `powers` has room
    for is spread over that many evenly spaced strengths, which keeps the work linear.
    """
    for race in range(len(bounds) - 1):
        start, stop = bounds[race], bounds[race + 1]
        low = high = strengths[start]
        for side in range(start, stop):
            low, high = min(low, strengths[side]), max(high, strengths[side])
        rivals = min(stop - start, len(powers))
        pooled, spacing = rivals < stop - start, (high - low + 1e-9) / (rivals - 1)
        for rival in range(rivals):
            strength = low + rival * spacing if pooled else strengths[start + rival]
            powers[rival], counts[rival] = _power(strength - high), 0.0 if pooled else 1.0
        if pooled:
            for side in range(start, stop):
                position = (strengths[side] - low) / spacing
                below = min(int(position), rivals - 2)
                counts[below] += 1.0 - (position - below)
                counts[below + 1] += position - below
        for side in range(start, stop):
            own, wins, slope = _power(strengths[side] - high), 0.0, 0.0
            for rival in range(rivals):
                chance = own / (own + powers[rival])
                wins += counts[rival] * chance
                slope += counts[rival] * chance * (1.0 - chance)
            expected[side], information[side] = wins, slope


def _power(strength: float) -> float:
    # Further down, the exponential would round to zero, and zero would be divided by zero.
    return exp(max(strength, -700.0))
