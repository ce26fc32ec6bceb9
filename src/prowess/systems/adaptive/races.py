"""Matches of three sides or more, in O(n log n): each side's place is read as a performance."""

from __future__ import annotations

from math import exp, log, sqrt
from typing import TYPE_CHECKING

from prowess.kernel import Outcome, Setting, Team, bounded, order
from prowess.rating import DEVIATION, GAMES, Row
from prowess.systems.adaptive import game
from prowess.systems.adaptive.player import HELD, LEAST_SHOWN, PRACTICE, learn, show
from prowess.systems.adaptive.sides import Side, leverage, together
from prowess.systems.field import tie_end

if TYPE_CHECKING:
    from prowess.systems.adaptive import Adaptive

_NOISE = 1.45
"""The variance of one performance, in logits: half of what makes a duel's odds logistic."""
_LOGISTIC_SCALE = 0.55
"""The scale of the logistic distribution whose variance is 1."""
_EFFICIENCY = 0.8
"""The share of a normal observation's information that a performance has, given its heavy tail."""
_BEST_DAY = 10.0
_HIDDEN_ORDER = 0.75
_POOLS = 16
_FARTHEST = 300.0
_PRACTICE_GAMES, _PRACTISED_GAMES = 4.0, 100.0
"""Practice pays less with each game from about the first count, and hardly at all after the second."""
_FULL_FIELD = 100.0
"""The most sides' worth of evidence that one match gives on the game as a whole."""
_NUMBERS, _DEBUTANT, _PRACTICE, _TREND = map(Side._fields.index, ("numbers", "debutant", "practice", "trend"))


def entries(
    p: Adaptive, learnt: Row, teams: list[Team], setting: Setting
) -> tuple[list[Side], float, list[float], list[float]]:
    """The sides, their leverage, and the mean and variance of each one's performance in logits."""
    sides, players = [together(p, team, setting.context) for team in teams], 0
    for team in teams:
        players += len(team)
    lever, numbers = leverage(p, players, len(teams)), p.slope * learnt[game.NUMBERS]
    means, variances = [0.0] * len(sides), [0.0] * len(sides)
    for index, side in enumerate(sides):
        means[index] = lever * (side.mean - sides[0].mean) + numbers * side.numbers
        variances[index] = lever * lever * side.variance + _NOISE
    means[0] += p.slope * setting.home * learnt[game.ADVANTAGE]
    return sides, lever, means, variances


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
    ranked, surprises, start, stop = order(places), [0.0] * size, 0, 0
    for position, side in enumerate(ranked):
        if position == stop:
            start, stop = stop, tie_end(ranked, places, stop)
        own, expected, slope = power(means[side]), 0.0, 0.0
        for rival, count in rivals:
            chance = own / (own + rival)
            expected += count * chance
            slope += count * chance * (1.0 - chance)
        expected = bounded(expected, 0.25, size - 0.25)
        # Each side ties with itself, and a tie counts half. But a shared place, as among those who
        # did not finish, hides an order, which is likely to be near the expected one.
        beaten, hidden = size - (start + stop) / 2.0, (stop - start - 1) / 2.0
        beaten += _HIDDEN_ORDER * bounded(expected - beaten, -hidden, hidden)
        rise = log(beaten * (size - expected) / ((size - beaten) * expected))
        surprises[side] = rise * scale * expected * (size - expected) / (size * max(slope, 0.125))
    return surprises


def _evidence(
    p: Adaptive, means: list[float], variances: list[float], places: list[float]
) -> tuple[list[float], list[float]]:
    """Each side's push and information, in logits."""
    size = len(means)
    pushes = _surprises(means, places, _LOGISTIC_SCALE * sqrt(sum(variances) / size))
    # Places tell performances apart the better, the more there are.
    resolution = _EFFICIENCY * (size - 1.0) / (size + 1.0)
    informations = [0.0] * size
    for side, surprise in enumerate(pushes):
        precision = 1.0 / variances[side]
        limit = _BEST_DAY if surprise > 0.0 else p.bad_day
        pushes[side] = surprise * precision * limit / sqrt(limit * limit + surprise * surprise * precision)
        informations[side] = resolution * precision
    # Places say nothing of the field as a whole, so the pushes must cancel.
    bias = sum(pushes) / sum(informations)
    for side in range(size):
        pushes[side] -= bias * informations[side]
    return pushes, informations


def _regressed(sides: list[Side], trait: int, pushes: list[float], informations: list[float]) -> game.Evidence:
    """The evidence on what a trait of the sides, one of `Side`'s fields, adds to their performances."""
    middle = push = information = 0.0
    for side in sides:
        middle += side[trait] / len(sides)
    for index in range(len(sides)):
        above = sides[index][trait] - middle
        push += above * pushes[index]
        information += above * above * informations[index]
    # Each match has its own quirks, which no number of entrants averages out.
    worth = _FULL_FIELD / (_FULL_FIELD + len(sides))
    return worth * push, worth * information, worth * len(sides)


def rate_race(p: Adaptive, learnt: Row, teams: list[Team], outcome: Outcome, setting: Setting) -> None:
    places = outcome.places
    sides, lever, means, variances = entries(p, learnt, teams, setting)
    pushes, informations = _evidence(p, means, variances, places)

    best, worst, gain, usual_practice = min(places), max(places), game.practice_gain(learnt), 0.0
    best_score = 1.0 if places.count(best) == 1 else 0.5
    worst_score = 0.0 if places.count(worst) == 1 else 0.5
    for side in sides:
        usual_practice += side.practice / len(sides)
    for index, team in enumerate(teams):
        share, lead_in_practice = lever / len(team), sides[index].practice - usual_practice
        push, information = share * pushes[index], share * share * informations[index]
        score = best_score if places[index] == best else worst_score if places[index] == worst else 0.5
        for row in team:
            variance = row[DEVIATION] * row[DEVIATION]
            practice = _PRACTISED_GAMES / ((_PRACTICE_GAMES + row[GAMES]) * (_PRACTISED_GAMES + row[GAMES]))
            row[HELD] += practice * gain
            row[PRACTICE] += practice - variance * information * len(team) * lead_in_practice
            learn(p, learnt, row, setting.context, push, information)
            show(row, score, LEAST_SHOWN * variance * abs(push))

    for estimate, trait, weight, drift in (
        (game.START, _DEBUTANT, lever, game.START_DRIFT),
        (game.PRACTICE_GAIN, _PRACTICE, lever, game.PRACTICE_DRIFT),
        (game.NUMBERS, _NUMBERS, p.slope, game.ADVANTAGE_DRIFT),
    ):
        game.refine(learnt, estimate, weight, _regressed(sides, trait, pushes, informations), drift)
    game.refine_pace(learnt, p.adaptivity, lever, _regressed(sides, _TREND, pushes, informations))
    if setting.home != 0.0:
        game.refine(learnt, game.ADVANTAGE, p.slope, (pushes[0], informations[0], 2.0), game.ADVANTAGE_DRIFT)
