"""The forecast for two sides: the odds that their strengths give, and learnt corrections to those."""

from __future__ import annotations

from math import log, sqrt
from typing import TYPE_CHECKING, NamedTuple

from prowess.kernel import bounded, sigmoid
from prowess.rating import Row
from prowess.systems.adaptive import game
from prowess.systems.adaptive.sides import Side, Traits, leverage

if TYPE_CHECKING:
    from prowess.systems.adaptive import Adaptive

_PI_OVER_8 = 0.39269908169872414
_CORRECTION_DRIFT = 1.5e-5
_LEAST_SLOPE = 0.1
"""The corrections may flatten the odds, as in a game of pure luck, but never turn them round."""
_LARGEST_CLUE = 4.0
_SLOPE_CLUES = 3
"""The first clues steepen or flatten the odds, and the others shift them."""
_USUAL_DAMPING = 0.9
"""Taken off a clue so that it is nearly independent of the first, as the diagonal filter assumes."""
_LEAST_NOISE = 0.4


class Matchup(NamedTuple):
    """Two sides by their strengths alone. The gap, the lead and its variance are in logits."""

    first: Side
    second: Side
    lever: float
    gap: float
    lead: float
    """The gap, with what playing at home and having more players add."""
    variance: float
    damping: float
    """How much doubt about the lead flattens the odds."""
    plain: float
    """The expected score without the corrections."""


class Outlook(NamedTuple):
    """The corrected forecast."""

    expected: float
    draw: float
    clues: tuple[float, ...]
    """What the forecast is corrected by, each times the prior deviation of its weight."""
    level: float
    """How far the two sides stand above the start."""


def matchup_of(p: Adaptive, learnt: Row, first: Side, second: Side, home: float) -> Matchup:
    (mean_a, variance_a, size_a), (mean_b, variance_b, size_b) = first, second
    lever = p.slope if size_a + size_b == 2.0 else leverage(p, (size_a + size_b) / 2.0)
    gap = lever * (mean_a - mean_b)
    lead = gap + p.slope * home * learnt[game.ADVANTAGE]
    if size_a != size_b:
        lead += p.slope * log(size_a / size_b) * learnt[game.NUMBERS]
    variance = lever * lever * (variance_a + variance_b)
    damping = 1.0 / sqrt(1.0 + _PI_OVER_8 * variance)
    return Matchup(first, second, lever, gap, lead, variance, damping, sigmoid(damping * lead))


def outlook_of(p: Adaptive, learnt: Row, matchup: Matchup, a: Traits, b: Traits) -> Outlook:
    first, second, lever, gap, lead, _, damping, _ = matchup
    odds, level = _clue(damping * gap), bounded(p.slope * ((first[0] + second[0]) / 2.0 - p.start), -20.0, 20.0)
    scale, members = p.correction, p.correction * lever * p.points_per_logit
    clues = (
        scale * 0.12 * odds,
        scale * 0.9 * odds * (_USUAL_DAMPING - damping),
        scale * 0.055 * odds * _clue(level - learnt[game.USUAL_LEVEL]),
        scale * 0.42 * _clue(lever * (a.trend - b.trend)),
        scale * 0.18 * _clue(lever * (a.opposition - b.opposition)),
        members * 0.3 * (a.debutant - b.debutant),
        members * 0.4 * (a.novice - b.novice),
        members * 0.105 * _clue(a.activity - b.activity),
        members * 0.35 * (a.career - b.career),
    )
    steeper = shift = 0.0
    for index in range(_SLOPE_CLUES):
        steeper += learnt[game.CORRECTIONS + 2 * index] * clues[index]
    for index in range(_SLOPE_CLUES, game.CLUES):
        shift += learnt[game.CORRECTIONS + 2 * index] * clues[index]
    if steeper * odds < (_LEAST_SLOPE - 1.0) * odds * odds:
        steeper = (_LEAST_SLOPE - 1.0) * odds
    expected = sigmoid(damping * lead + steeper + shift)
    return Outlook(expected, game.draw_chance(learnt, expected, level), clues, level)


def _clue(logits: float) -> float:
    return -_LARGEST_CLUE if logits < -_LARGEST_CLUE else _LARGEST_CLUE if logits > _LARGEST_CLUE else logits


def learn_corrections(learnt: Row, outlook: Outlook, score: float, weight: float) -> None:
    """One step of logistic regression on the clues, by a Kalman filter with a diagonal covariance."""
    expected, clues = outlook.expected, outlook.clues
    curvature, doubt = expected * (1.0 - expected), 0.0
    for index in range(game.CLUES):
        doubt += learnt[game.CORRECTIONS + 2 * index + 1] * clues[index] * clues[index]
    rate = weight / (score_noise(learnt) + weight * doubt * curvature)
    for index in range(game.CLUES):
        estimate = game.CORRECTIONS + 2 * index
        gain = learnt[estimate + 1] * clues[index]
        learnt[estimate] += gain * rate * (score - expected)
        variance = learnt[estimate + 1] - gain * gain * rate * curvature + weight * _CORRECTION_DRIFT
        learnt[estimate + 1] = variance if variance < 1.0 else 1.0


def score_noise(learnt: Row) -> float:
    """The variance of a score against a coin toss's: where many games are drawn, scores say more."""
    noise = 1.0 - learnt[game.DRAW_RATE]
    return noise if noise > _LEAST_NOISE else _LEAST_NOISE
