"""Matches of three sides or more, in O(n log n): each side's place is read as a performance."""

from __future__ import annotations

from math import exp, log, sqrt
from typing import TYPE_CHECKING

from prowess.kernel import Outcome, Setting, Team, bounded, order
from prowess.rating import DEVIATION, GAMES, Row
from prowess.systems.adaptive import game
from prowess.systems.adaptive.player import HELD, LEAST_SHOWN, PRACTICE, Lesson
from prowess.systems.adaptive.sides import Side, leverage, repeated, team_traits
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


def performances(p: Adaptive, learnt: Row, sides: list[Side], home: float) -> tuple[float, list[float], list[float]]:
    """The sides' leverage, and the mean and variance of each one's performance in logits."""
    lever = leverage(p, sum([size for _, _, size in sides]) / len(sides))
    numbers, origin = p.slope * learnt[game.NUMBERS], sides[0][0]
    means = [lever * (mean - origin) + (0.0 if size == 1.0 else numbers * log(size)) for mean, _, size in sides]
    means[0] += p.slope * home * learnt[game.ADVANTAGE]
    return lever, means, [lever * lever * variance + _NOISE for _, variance, _ in sides]


def _pools(means: list[float]) -> tuple[list[float], list[float]]:
    """A large field with sides of like strength pooled: the mean and the size of each pool."""
    low = min(means)
    width = (max(means) - low + 1e-6) / (_POOLS - 1e-3)
    totals, counts = [0.0] * _POOLS, [0.0] * _POOLS
    for mean in means:
        pool = int((mean - low) / width)
        totals[pool] += mean
        counts[pool] += 1.0
    filled = [pool for pool in range(_POOLS) if counts[pool] > 0.0]
    return [totals[pool] / counts[pool] for pool in filled], [counts[pool] for pool in filled]


def _powers(means: list[float], middle: float, scale: float) -> list[float]:
    if max(means) - min(means) > _FARTHEST * scale:
        means = [bounded(mean, middle - _FARTHEST * scale, middle + _FARTHEST * scale) for mean in means]
    return [exp((mean - middle) / scale) for mean in means]


def _expected_wins(means: list[float], scale: float) -> tuple[list[float], list[float]]:
    """How many sides each is expected to beat, a tie with itself counting half, and the slope of that number."""
    size, middle = len(means), sum(means) / len(means)
    powers, wins, slopes = _powers(means, middle, scale), [0.0] * size, [0.0] * size
    if size <= _POOLS:
        for side, own in enumerate(powers):
            expected, slope = 0.5, 0.25
            for rival in range(side):
                chance = own / (own + powers[rival])
                upset = 1.0 - chance
                evenness = chance * upset
                expected += chance
                slope += evenness
                wins[rival] += upset
                slopes[rival] += evenness
            wins[side], slopes[side] = expected, slope
        return wins, slopes
    pooled_means, counts = _pools(means)
    rivals = _powers(pooled_means, middle, scale)
    for side, own in enumerate(powers):
        expected = slope = 0.0
        for pool, rival_power in enumerate(rivals):
            chance = own / (own + rival_power)
            expected += counts[pool] * chance
            slope += counts[pool] * chance * (1.0 - chance)
        wins[side], slopes[side] = bounded(expected, 0.25, size - 0.25), slope
    return wins, slopes


def _surprises(means: list[float], places: list[float], scale: float) -> list[float]:
    """How far above its mean each side must have performed to beat as many as it did.

    The log odds of beating a random rival are nearly linear in the performance, so one Newton step does.
    """
    wins, slopes = _expected_wins(means, scale)
    ranked, size, surprises, start, stop = order(places), float(len(means)), [0.0] * len(means), 0, 0
    has_ties = len(set(places)) < len(places)
    for position, side in enumerate(ranked):
        expected, slope, beaten = wins[side], slopes[side], size - 0.5 - position
        if has_ties:
            if position == stop:
                start, stop = stop, tie_end(ranked, places, stop)
            # A tie counts half. But a shared place, as among those who did not finish, hides an
            # order, which is likely to be near the expected one.
            beaten, hidden = size - 0.5 * (start + stop), (stop - start - 1) / 2.0
            beaten += _HIDDEN_ORDER * bounded(expected - beaten, -hidden, hidden)
        rise = log(beaten * (size - expected) / ((size - beaten) * expected))
        surprises[side] = rise * scale * expected * (size - expected) / (size * (slope if slope > 0.125 else 0.125))
    return surprises


def _evidence(
    p: Adaptive, means: list[float], variances: list[float], places: list[float]
) -> tuple[list[float], list[float]]:
    """Each side's push and information, in logits."""
    size = len(means)
    pushes = _surprises(means, places, _LOGISTIC_SCALE * sqrt(sum(variances) / size))
    # Places tell performances apart the better, the more there are.
    resolution = _EFFICIENCY * (size - 1.0) / (size + 1.0)
    informations, bad_day = [0.0] * size, p.bad_day
    for side, surprise in enumerate(pushes):
        precision = 1.0 / variances[side]
        limit = _BEST_DAY if surprise > 0.0 else bad_day
        pushes[side] = surprise * precision * limit / sqrt(limit * limit + surprise * surprise * precision)
        informations[side] = resolution * precision
    # Places say nothing of the field as a whole, so the pushes must cancel.
    bias = sum(pushes) / sum(informations)
    for side, information in enumerate(informations):
        pushes[side] -= bias * information
    return pushes, informations


def _regressed(trait: list[float], pushes: list[float], informations: list[float], weight: float) -> game.Evidence:
    """The evidence on what a trait of the sides adds to their performances."""
    middle, push, information = sum(trait) / len(trait), 0.0, 0.0
    for side, value in enumerate(trait):
        push += (value - middle) * pushes[side]
        information += (value - middle) * (value - middle) * informations[side]
    worth = weight * field_worth(len(trait))
    return worth * push, worth * information, worth * len(trait)


def field_worth(sides: int) -> float:
    """How much each side counts for the game as a whole. A match has quirks that no number of entrants averages out."""
    return _FULL_FIELD / (_FULL_FIELD + sides)


def race_lessons(
    p: Adaptive, learnt: Row, teams: list[Team], sides: list[Side], outcome: Outcome, setting: Setting, weight: float
) -> list[Lesson]:
    """Learns what the match says about the game, and gives what it says about each side."""
    places, counted, gain = outcome.places, min(weight, 1.0), game.practice_gain(learnt)
    terms = setting.context, counted, 1.0, learnt[game.PACE], 0.0
    lever, means, variances = performances(p, learnt, sides, setting.home)
    pushes, informations = _evidence(p, means, variances, places)
    if setting.learning:
        _learn_game(p, learnt, teams, sides, lever, pushes, informations, setting, counted)

    best, worst = min(places), max(places)
    best_score = 1.0 if places.count(best) == 1 else 0.5
    worst_score = 0.0 if places.count(worst) == 1 else 0.5
    practised = _practise(teams, gain, counted)
    usual, lessons = sum(practised) / len(practised), []
    for side, place in enumerate(places):
        scale = lever if weight == 1.0 else lever * repeated(weight, (variances[side] - _NOISE) * informations[side])
        push, information = scale * pushes[side], scale * lever * informations[side]
        score = best_score if place == best else worst_score if place == worst else 0.5
        lessons.append((push, information, LEAST_SHOWN * abs(push), score, terms))
        # The result replaces some of what the strength owed to practice.
        replaced = information * (practised[side] - usual) / sides[side][2]
        for row in teams[side]:
            row[PRACTICE] -= row[DEVIATION] * row[DEVIATION] * replaced
    return lessons


def _practise(teams: list[Team], gain: float, weight: float) -> list[float]:
    """Adds what the match is expected to teach each player, and gives each side's mean practice before it."""
    practised = []
    for team in teams:
        total = 0.0
        for row in team:
            games = row[GAMES]
            practice = weight * _PRACTISED_GAMES / ((_PRACTICE_GAMES + games) * (_PRACTISED_GAMES + games))
            total += row[PRACTICE]
            row[PRACTICE] += practice
            row[HELD] += practice * gain
        practised.append(total / len(team))
    return practised


def _learn_game(
    p: Adaptive,
    learnt: Row,
    teams: list[Team],
    sides: list[Side],
    lever: float,
    pushes: list[float],
    informations: list[float],
    setting: Setting,
    weight: float,
) -> None:
    traits = [team_traits(team) for team in teams]
    for estimate, trait, scale, drift in (
        (game.START, [each.debutant for each in traits], lever, game.START_DRIFT),
        (game.PRACTICE_GAIN, [each.practice for each in traits], lever, game.PRACTICE_DRIFT),
        (game.NUMBERS, [log(size) for _, _, size in sides], p.slope, game.ADVANTAGE_DRIFT),
    ):
        game.refine(learnt, estimate, scale, _regressed(trait, pushes, informations, weight), drift)
    trends = [each.trend for each in traits]
    game.refine_pace(learnt, p.adaptivity, lever, _regressed(trends, pushes, informations, weight))
    if setting.home != 0.0:
        evidence = weight * pushes[0], weight * informations[0], 2.0 * weight
        game.refine(learnt, game.ADVANTAGE, p.slope, evidence, game.ADVANTAGE_DRIFT)
    if setting.context != 0.0:
        game.note_context(learnt, setting.context)
