"""Matches of two sides: the forecast, and what is learnt from the result and the margin."""

from __future__ import annotations

from math import isnan, nan, sqrt
from typing import TYPE_CHECKING, NamedTuple

from prowess.kernel import Forecast, Outcome, Setting, Team, bounded, score_of, sigmoid
from prowess.rating import DEVIATION, GAMES, Row
from prowess.systems.adaptive import game
from prowess.systems.adaptive.player import LEAST_SHOWN, OPPOSITION, learn, show, strength
from prowess.systems.adaptive.sides import Side, alone, leverage, together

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
_OPPOSITION_RATE = 0.03


class Outlook(NamedTuple):
    """A match before it is played. The lead and its variance are in logits."""

    lead: float
    variance: float
    damping: float
    """How much doubt about the lead flattens the odds."""
    clues: tuple[float, ...]
    """What the forecast is corrected by, each times the prior deviation of its weight."""
    plain: float
    """The expected score without the corrections."""
    expected: float
    draw: float
    level: float
    """How far the two sides stand above the start."""


class Lesson(NamedTuple):
    """The evidence on the first side's mean, per rating point."""

    push: float
    information: float
    least_push: float


def _outlook(p: Adaptive, learnt: Row, a: Side, b: Side, home: float, lever: float) -> Outlook:
    gap = lever * (a.mean - b.mean)
    edge = p.slope * (home * learnt[game.ADVANTAGE] + (a.numbers - b.numbers) * learnt[game.NUMBERS])
    variance = lever * lever * (a.variance + b.variance)
    damping = 1.0 / sqrt(1.0 + _PI_OVER_8 * variance)
    odds, level = _clue(damping * gap), bounded(p.slope * ((a.mean + b.mean) / 2.0 - p.start), -20.0, 20.0)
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
    plain = damping * (gap + edge)
    expected = sigmoid(plain + steeper + shift)
    draw = game.draw_chance(learnt, expected, level)
    return Outlook(gap + edge, variance, damping, clues, sigmoid(plain), expected, draw, level)


def _clue(logits: float) -> float:
    return bounded(logits, -_LARGEST_CLUE, _LARGEST_CLUE)


def _correct(learnt: Row, seen: Outlook, score: float) -> None:
    """One step of logistic regression on the clues, by a Kalman filter with a diagonal covariance."""
    curvature, doubt = seen.expected * (1.0 - seen.expected), 0.0
    for index in range(game.CLUES):
        doubt += learnt[game.CORRECTIONS + 2 * index + 1] * seen.clues[index] * seen.clues[index]
    rate = 1.0 / (_noise(learnt) + doubt * curvature)
    for index in range(game.CLUES):
        weight = game.CORRECTIONS + 2 * index
        gain = learnt[weight + 1] * seen.clues[index]
        learnt[weight] += gain * rate * (score - seen.expected)
        learnt[weight + 1] = min(1.0, learnt[weight + 1] - gain * gain * rate * curvature + _CORRECTION_DRIFT)


def _noise(learnt: Row) -> float:
    """The variance of a score against a coin toss's: where many games are drawn, scores say more."""
    return max(1.0 - learnt[game.DRAW_RATE], _LEAST_NOISE)


def _lesson(p: Adaptive, learnt: Row, seen: Outlook, score: float, margin: float, lever: float) -> Lesson:
    # Ratings learn from the uncorrected odds, so that their scale stays Elo's.
    noise, information = _noise(learnt), seen.damping * seen.damping * seen.plain * (1.0 - seen.plain)
    sharpness = 1.0 / (noise + (1.0 - noise) * seen.variance * information)
    push, information = seen.damping * (score - seen.plain) * sharpness, information * sharpness
    least_push = LEAST_SHOWN * abs(push)
    if not isnan(margin):
        trust, margin_push, margin_information = game.margin_evidence(learnt, margin, seen.lead, seen.variance)
        push += trust * p.margin_weight * (margin_push - push)
        information += trust * p.margin_weight * (margin_information - information)
    return Lesson(lever * push, lever * lever * information, lever * least_push)


def _learn_game(
    p: Adaptive, learnt: Row, a: Side, b: Side, seen: Outlook, score: float, margin: float, home: float, lever: float
) -> Lesson:
    """Learns all that the match says about the game, and gives what it says about the sides."""
    lesson = _lesson(p, learnt, seen, score, margin, lever)
    evidence, unlevered = (lesson.push, lesson.information, 2.0), p.slope / lever
    # By all early games and not the first alone, whose nerves would drag the whole scale down.
    game.refine(learnt, game.START, a.novice**4 - b.novice**4, evidence, game.START_DRIFT)
    if home != 0.0:
        game.refine(learnt, game.ADVANTAGE, unlevered, evidence, game.ADVANTAGE_DRIFT)
    if a.numbers != b.numbers:
        game.refine(learnt, game.NUMBERS, unlevered * (a.numbers - b.numbers), evidence, game.ADVANTAGE_DRIFT)
    # The pace answers only for what the corrections leave unexplained.
    unexplained = lever * seen.damping * (score - seen.expected) / _noise(learnt)
    game.refine_pace(learnt, p.adaptivity, a.trend - b.trend, (unexplained, lesson.information, 2.0))
    _correct(learnt, seen, score)
    game.count_draw(learnt, seen.draw, seen.level, score)
    return lesson


def _teach(
    p: Adaptive, learnt: Row, row: Row, lesson: Lesson, share: float, score: float, rival: float, context: float
) -> None:
    """`share` is the player's weight in the first side's lead, and `score` and `rival` are their own."""
    rate = max(_OPPOSITION_RATE, 1.0 / (row[GAMES] + 2.0))
    row[OPPOSITION] += rate * (rival - strength(row) - row[OPPOSITION])
    least = abs(share) * lesson.least_push * row[DEVIATION] * row[DEVIATION]
    learn(p, learnt, row, context, share * lesson.push, share * share * lesson.information)
    show(row, score, least)


def duel(p: Adaptive, learnt: Row, a: Row, b: Row, score: float, margin: float, setting: Setting) -> Forecast:
    first, second = alone(p, a, setting.context), alone(p, b, setting.context)
    seen = _outlook(p, learnt, first, second, setting.home, p.slope)
    lesson = _learn_game(p, learnt, first, second, seen, score, margin, setting.home, p.slope)
    _teach(p, learnt, a, lesson, 1.0, score, second.mean, setting.context)
    _teach(p, learnt, b, lesson, -1.0, 1.0 - score, first.mean, setting.context)
    return seen.expected, seen.draw


def odds(p: Adaptive, learnt: Row, first: Team, second: Team, setting: Setting) -> Forecast:
    a, b = together(p, first, setting.context), together(p, second, setting.context)
    seen = _outlook(p, learnt, a, b, setting.home, leverage(p, len(first) + len(second), 2))
    return seen.expected, seen.draw


def rate_pair(p: Adaptive, learnt: Row, teams: list[Team], outcome: Outcome, setting: Setting) -> None:
    first, second = together(p, teams[0], setting.context), together(p, teams[1], setting.context)
    score, lever = score_of(outcome.places[0], outcome.places[1]), leverage(p, len(teams[0]) + len(teams[1]), 2)
    margin = outcome.points[0] - outcome.points[1] if len(outcome.points) > 0 else nan
    seen = _outlook(p, learnt, first, second, setting.home, lever)
    lesson = _learn_game(p, learnt, first, second, seen, score, margin, setting.home, lever)
    for team, sign, own_score, rival in (
        (teams[0], 1.0, score, second.mean),
        (teams[1], -1.0, 1.0 - score, first.mean),
    ):
        for row in team:
            _teach(p, learnt, row, lesson, sign / len(team), own_score, rival, setting.context)
