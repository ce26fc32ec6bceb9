"""Matches of three sides or more, in O(n log n): each side's place is read as a performance."""

from __future__ import annotations

from math import exp, log, sqrt
from typing import TYPE_CHECKING

from prowess.kernel import Outcome, Setting, Team, bounded, order
from prowess.rating import DEVIATION, GAMES, Row
from prowess.systems.adaptive import game
from prowess.systems.adaptive.player import HELD, PRACTICE, learn, show
from prowess.systems.adaptive.sides import Side, leverage, together
from prowess.systems.field import tie_end

if TYPE_CHECKING:
    from prowess.systems.adaptive import Adaptive

NOISE = 1.45
"""The variance of one performance, in logits: half of what makes a duel's odds logistic."""
_LOGISTIC_SCALE = 0.55
"""The scale of the logistic distribution whose variance is 1."""
_EFFICIENCY = 0.75
"""The share of a normal observation's information that a performance has, given its heavy tail."""
_BEST_DAY = 10.0
_POOLS = 16
_FARTHEST = 300.0
_PRACTICE_GAMES = 4.0
_PRACTICE_DRIFT = 0.09**2
_LEAST_SHOWN = 0.25


def entries(p: Adaptive, learnt: Row, sides: list[Side], home: float, lever: float) -> list[float]:
    """Each side's expected performance in logits, from that of the first."""
    numbers = p.slope * learnt[game.NUMBERS]
    means = [lever * (side.mean - sides[0].mean) + numbers * side.numbers for side in sides]
    means[0] += p.slope * home * learnt[game.ADVANTAGE]
    return means


def _beaten(places: list[float]) -> list[float]:
    """How many sides each finished above. A tie counts half, and each side ties with itself."""
    ranked, beaten, start = order(places), [0.0] * len(places), 0
    while start < len(ranked):
        stop = tie_end(ranked, places, start)
        for position in range(start, stop):
            beaten[ranked[position]] = len(ranked) - (start + stop) / 2.0
        start = stop
    return beaten


def _rivals(means: list[float]) -> list[tuple[float, float]]:
    """The field as (mean, how many): in a large one, sides of like strength are pooled."""
    if len(means) <= _POOLS:
        return [(mean, 1.0) for mean in means]
    low = min(means)
    width = (max(means) - low + 1e-6) / (_POOLS - 1e-3)
    totals, counts = [0.0] * _POOLS, [0.0] * _POOLS
    for mean in means:
        pool = int((mean - low) / width)
        totals[pool] += mean
        counts[pool] += 1.0
    return [(totals[pool] / counts[pool], counts[pool]) for pool in range(_POOLS) if counts[pool] > 0.0]


def _surprises(means: list[float], places: list[float], scale: float) -> list[float]:
    """How far above its mean each side must have performed to beat as many as it did.

    The log odds of beating a random rival are nearly linear in the performance, so one Newton step does.
    """
    size, middle = len(means), sum(means) / len(means)

    def power(mean: float) -> float:
        return exp(bounded((mean - middle) / scale, -_FARTHEST, _FARTHEST))

    rivals = [(power(mean), count) for mean, count in _rivals(means)]
    surprises = _beaten(places)
    for side, beaten in enumerate(surprises):
        own, expected, slope = power(means[side]), 0.0, 0.0
        for rival, count in rivals:
            chance = own / (own + rival)
            expected += count * chance
            slope += count * chance * (1.0 - chance)
        expected = bounded(expected, 0.25, size - 0.25)
        rise = log(beaten * (size - expected) / ((size - beaten) * expected))
        surprises[side] = rise * scale * expected * (size - expected) / (size * max(slope, 0.125))
    return surprises


def _evidence(
    p: Adaptive, means: list[float], variances: list[float], places: list[float]
) -> tuple[list[float], list[float]]:
    """Each side's push and information, in logits."""
    size = len(means)
    pushes = _surprises(means, places, _LOGISTIC_SCALE * sqrt(NOISE + sum(variances) / size))
    # Places tell performances apart the better, the more there are.
    resolution = _EFFICIENCY * (size - 1.0) / (size + 1.0)
    informations = [0.0] * size
    for side, surprise in enumerate(pushes):
        precision = 1.0 / (variances[side] + NOISE)
        limit = _BEST_DAY if surprise > 0.0 else p.bad_day
        pushes[side] = surprise * precision * limit / sqrt(limit * limit + surprise * surprise * precision)
        informations[side] = resolution * precision
    # Places say nothing of the field as a whole, so the pushes must cancel.
    bias = sum(pushes) / sum(informations)
    return [push - bias * informations[side] for side, push in enumerate(pushes)], informations


def _regress(
    learnt: Row,
    estimate: int,
    weights: list[float],
    pushes: list[float],
    informations: list[float],
    drift: float,
) -> None:
    """Refines an estimate that counts in each side's performance with the given weight."""
    middle, push, information = sum(weights) / len(weights), 0.0, 0.0
    for side, weight in enumerate(weights):
        push += (weight - middle) * pushes[side]
        information += (weight - middle) * (weight - middle) * informations[side]
    if information > 0.0:
        game.refine(learnt, estimate, 1.0, push, information, drift)


def rate_race(p: Adaptive, learnt: Row, teams: list[Team], outcome: Outcome, setting: Setting) -> None:
    size, lever, places = len(teams), leverage(p, teams), outcome.places
    sides = [together(p, team, setting.context) for team in teams]
    means = entries(p, learnt, sides, setting.home, lever)
    pushes, informations = _evidence(p, means, [lever * lever * side.variance for side in sides], places)

    best, worst = min(places), max(places)
    best_score = 1.0 if places.count(best) == 1 else 0.5
    worst_score = 0.0 if places.count(worst) == 1 else 0.5
    practices = [side.practice for side in sides]
    usual_practice = sum(practices) / size
    for side, team in enumerate(teams):
        share = lever / len(team)
        push, information = share * pushes[side], share * share * informations[side]
        score = best_score if places[side] == best else worst_score if places[side] == worst else 0.5
        for row in team:
            variance, practice = row[DEVIATION] * row[DEVIATION], 1.0 / (_PRACTICE_GAMES + row[GAMES])
            row[HELD] += practice * learnt[game.PRACTICE_GAIN]
            row[PRACTICE] += practice - variance * information * len(team) * (practices[side] - usual_practice)
            learn(p, row, setting.context, push, information)
            show(row, score, _LEAST_SHOWN * variance * abs(push))

    debutants = [lever * side.debutant for side in sides]
    _regress(learnt, game.START, debutants, pushes, informations, size * game.START_DRIFT)
    _regress(
        learnt,
        game.PRACTICE_GAIN,
        [lever * each for each in practices],
        pushes,
        informations,
        size * _PRACTICE_DRIFT,
    )
    _regress(
        learnt,
        game.NUMBERS,
        [p.slope * side.numbers for side in sides],
        pushes,
        informations,
        game.ADVANTAGE_DRIFT,
    )
    if setting.home != 0.0:
        _regress(learnt, game.ADVANTAGE, [p.slope] + [0.0] * (size - 1), pushes, informations, game.ADVANTAGE_DRIFT)
