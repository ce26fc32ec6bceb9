"""The loops that NumPy cannot do. They run as plain Python on small histories, and compiled on large ones.

Most are the passes of a Kalman smoother over every career. A player at a node has a lasting skill and a fading
form, and matches are evidence on their sum. `states` has a line for each player, which starts as zeros and carries
the pass from one of their nodes to the next.
The backward passes carry pushes and information, as the Bryson-Frazier smoother does, so they invert no matrix.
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
    player: Vector,
    kept: Vector,
    precision: Vector,
    with_skill: Vector,
    with_form: Vector,
    doubt_left: Vector,
    wander: Vector,
    form_variance: float,
    states: Vector,
) -> None:
    """Finds how the sum covaries with skill and with form before each node, and the share of its variance left after.

    On the way to a node the skill gains the variance `wander`, and the share `kept` of the form remains.
    """
    for node in range(len(player)):
        who, keep = player[node], kept[node]
        skill, both = states[who, 0] + wander[node], states[who, 1] * keep
        form = form_variance + keep * keep * (states[who, 2] - form_variance)
        skill_part, form_part = skill + both, form + both
        left = 1.0 / (1.0 + precision[node] * (skill_part + form_part))
        with_skill[node], with_form[node], doubt_left[node] = skill_part, form_part, left
        information = precision[node] * left
        states[who, 0] = skill - information * skill_part * skill_part
        states[who, 1] = both - information * skill_part * form_part
        states[who, 2] = form - information * form_part * form_part


def filter_means(
    player: Vector,
    kept: Vector,
    precision: Vector,
    with_skill: Vector,
    with_form: Vector,
    doubt_left: Vector,
    evidence: Vector,
    means: Vector,
    states: Vector,
) -> None:
    """Finds the mean before each node. A node's `evidence` is what it observed, times its precision."""
    for node in range(len(player)):
        who = player[node]
        skill, form = states[who, 0], states[who, 1] * kept[node]
        means[node] = mean = skill + form
        push = (evidence[node] - precision[node] * mean) * doubt_left[node]
        states[who, 0], states[who, 1] = skill + with_skill[node] * push, form + with_form[node] * push


def smooth_means(
    player: Vector,
    kept: Vector,
    precision: Vector,
    with_skill: Vector,
    with_form: Vector,
    doubt_left: Vector,
    evidence: Vector,
    means: Vector,
    states: Vector,
) -> None:
    """Revises the filter's means, in place, by each node's own evidence and all that came later."""
    for node in range(len(player) - 1, -1, -1):
        who = player[node]
        skill_push, form_push = states[who, 0], states[who, 1]
        mean = means[node] + with_skill[node] * skill_push + with_form[node] * form_push
        push = (evidence[node] - precision[node] * mean) * doubt_left[node]
        means[node] = mean + (with_skill[node] + with_form[node]) * push
        states[who, 0], states[who, 1] = skill_push + push, (form_push + push) * kept[node]


def smooth_variances(
    player: Vector,
    kept: Vector,
    precision: Vector,
    with_skill: Vector,
    with_form: Vector,
    doubt_left: Vector,
    variances: Vector,
    states: Vector,
) -> None:
    """Finds the variance at each node given the whole career. A state is the information from the later nodes."""
    for node in range(len(player) - 1, -1, -1):
        who, keep = player[node], kept[node]
        skill, both, form = states[who, 0], states[who, 1], states[who, 2]
        on_skill = skill * with_skill[node] + both * with_form[node]
        on_form = both * with_skill[node] + form * with_form[node]
        explained, left = on_skill * with_skill[node] + on_form * with_form[node], doubt_left[node]
        variances[node] = left * (with_skill[node] + with_form[node] - left * explained)
        information = precision[node] * left
        gained = information * (1.0 + information * explained)
        states[who, 0] = skill + gained - 2.0 * information * on_skill
        states[who, 1] = (both + gained - information * (on_skill + on_form)) * keep
        states[who, 2] = (form + gained - 2.0 * information * on_form) * keep * keep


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
