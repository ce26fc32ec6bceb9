"""Matches of two sides: what is learnt from the result and the margin.

When the same sides meet again and again, their games say little about anyone else, and two friends
could agree on any score. So a rematch's margin is passed over. After a few of them, rematches also
teach nothing about the game, their statistics are passed over, and their results count for less.
"""

from __future__ import annotations

from math import isnan, log, nan
from typing import TYPE_CHECKING

from prowess.kernel import Forecast, Outcome, Setting, Team, score_of
from prowess.rating import GAMES, Row
from prowess.systems.adaptive import game
from prowess.systems.adaptive.forecasts import Matchup, learn_corrections, matchup_of, outlook_of, score_noise
from prowess.systems.adaptive.margins import learn_scale, margin_evidence
from prowess.systems.adaptive.player import (
    LEAST_SHOWN,
    MEETING,
    OPPOSITION,
    REMATCHES,
    Lesson,
    belief,
    learn,
    strength,
)
from prowess.systems.adaptive.sides import Side, Traits, player_traits, repeated, team_traits

if TYPE_CHECKING:
    from prowess.systems.adaptive import Adaptive

_OPPOSITION_RATE = 0.03
_STALE_REMATCHES = 4.0
"""The first rematch's result counts in full. By this one, nothing is learnt about the game."""
_MOST_REMATCHES, _REMATCHES_KEPT = 20.0, 0.75
"""The count of rematches stops at the first number, and keeps the second share after a match against others."""


def duel(p: Adaptive, learnt: Row, a: Row, b: Row, score: float, margin: float, setting: Setting) -> Forecast:
    home, context, learning = setting
    (mean_a, variance_a), (mean_b, variance_b) = belief(p, a, context), belief(p, b, context)
    matchup = matchup_of(p, learnt, (mean_a, variance_a, 1.0), (mean_b, variance_b, 1.0), home)
    rematches = 1.0 + min(a[REMATCHES], b[REMATCHES]) if a[MEETING] == -b[MEETING] != 0.0 else 0.0
    freshness, meeting = _freshness(p, rematches), _mark(learnt, matchup, score)
    margin = _credible(p, margin, rematches)
    first, second = _lessons(p, learnt, matchup, score, margin, context, 1.0, freshness)
    forecast = nan, nan
    if learning:
        traits = player_traits(a), player_traits(b)
        forecast = _learn_game(p, learnt, matchup, traits, first, margin, setting, freshness)
    _note_rival(a, mean_b, meeting, rematches)
    _note_rival(b, mean_a, -meeting, rematches)
    learn(p, a, first, 1.0, 0.0)
    learn(p, b, second, 1.0, 0.0)
    return forecast


def pair_lessons(
    p: Adaptive, learnt: Row, teams: list[Team], sides: list[Side], outcome: Outcome, setting: Setting, weight: float
) -> list[Lesson]:
    """Learns what the match says about the game, and gives what it says about each side."""
    score = score_of(outcome.places[0], outcome.places[1])
    margin = outcome.points[0] - outcome.points[1] if len(outcome.points) > 0 else nan
    matchup, rematches = matchup_of(p, learnt, sides[0], sides[1], setting.home), _rematches(teams[0], teams[1])
    freshness, meeting = _freshness(p, rematches), _mark(learnt, matchup, score)
    margin = _credible(p, margin, rematches)
    first, second = _lessons(p, learnt, matchup, score, margin, setting.context, weight, freshness)
    if setting.learning:
        traits = team_traits(teams[0]), team_traits(teams[1])
        whole = (
            first if weight == 1.0 else _lessons(p, learnt, matchup, score, margin, setting.context, 1.0, freshness)[0]
        )
        _learn_game(p, learnt, matchup, traits, whole, margin, setting, min(weight, 1.0) * freshness)
    for row in teams[0]:
        _note_rival(row, sides[1][0], meeting, rematches)
    for row in teams[1]:
        _note_rival(row, sides[0][0], -meeting, rematches)
    return [first, second]


def _rematches(first: Team, second: Team) -> float:
    """Which rematch between these very sides this is, or 0 if they have not met of late."""
    meeting, count = first[0][MEETING], _MOST_REMATCHES
    for team, mark in ((second, -meeting), (first, meeting)):
        for row in team:
            if row[MEETING] != mark or mark == 0.0:
                return 0.0
            count = min(count, row[REMATCHES])
    return 1.0 + count


def _freshness(p: Adaptive, rematches: float) -> float:
    if rematches <= 1.0 or p.rematch_weight == 1.0:
        return 1.0
    return max(0.0, (_STALE_REMATCHES - rematches) / (_STALE_REMATCHES - 1.0))


def _credible(p: Adaptive, margin: float, rematches: float) -> float:
    return nan if rematches > 0.0 and p.rematch_weight < 1.0 else margin


def _mark(learnt: Row, matchup: Matchup, score: float) -> float:
    """The first side's mark of this meeting. Rows have no names, so it is a number that few other matches share."""
    mark = 1.0 + learnt[game.TWO_SIDED] + matchup.damping + abs(matchup.gap) / (1.0 + abs(matchup.gap))
    return mark if score >= 0.5 else -mark


def _note_rival(row: Row, rival: float, meeting: float, rematches: float) -> None:
    rate = 1.0 / (row[GAMES] + 2.0)
    gap = rival - strength(row)
    row[OPPOSITION] += (rate if rate > _OPPOSITION_RATE else _OPPOSITION_RATE) * (gap - row[OPPOSITION])
    if rematches > 0.0 or row[REMATCHES] < 1.0:
        row[MEETING], row[REMATCHES] = meeting, rematches if rematches < _MOST_REMATCHES else _MOST_REMATCHES
    else:
        # A steady rival is remembered through a few matches against others.
        row[REMATCHES] *= _REMATCHES_KEPT


def _lessons(
    p: Adaptive,
    learnt: Row,
    matchup: Matchup,
    score: float,
    margin: float,
    context: float,
    weight: float,
    freshness: float,
) -> tuple[Lesson, Lesson]:
    first, second, lever, _, lead, variance, damping, plain = matchup
    # Ratings learn from the uncorrected odds, so that their scale stays Elo's.
    noise, information = score_noise(learnt), damping * damping * plain * (1.0 - plain)
    sharpness = 1.0 / (noise + (1.0 - noise) * variance * information)
    push, information = damping * (score - plain) * sharpness, information * sharpness
    least_push = LEAST_SHOWN * abs(push)
    if not isnan(margin):
        trust, margin_push, margin_information = margin_evidence(learnt, margin, lead, variance)
        share = trust * p.margin_weight
        push += share * (margin_push - push)
        information += share * (margin_information - information)
    weight *= 1.0 - (1.0 - freshness) * (1.0 - p.rematch_weight)
    scale = lever if weight == 1.0 else lever * repeated(weight, variance * information)
    push, information, least_push = scale * push, scale * lever * information, scale * least_push
    counted = weight if weight < 1.0 else 1.0
    # The larger the team, the longer its results take to single out one member.
    haste = freshness * p.fast_track * ((first[2] + second[2]) / 2.0) ** 0.5
    terms = context, counted, freshness, learnt[game.PACE], haste
    return (push, information, least_push, score, terms), (-push, information, least_push, 1.0 - score, terms)


def _learn_game(
    p: Adaptive,
    learnt: Row,
    matchup: Matchup,
    traits: tuple[Traits, Traits],
    lesson: Lesson,
    margin: float,
    setting: Setting,
    weight: float,
) -> Forecast:
    """Learns all that the match says about the game, and gives the forecast that had been made of it."""
    (a, b), (push, information, _, score, _) = traits, lesson
    first, second, lever, _, lead, variance, damping, _ = matchup
    outlook = outlook_of(p, learnt, matchup, a, b)
    if setting.context != 0.0:
        game.note_context(learnt, setting.context)
    if weight > 0.0:
        evidence, unlevered = (weight * push, weight * information, 2.0 * weight), p.slope / lever
        # By all early games and not the first alone, whose nerves would drag the whole scale down.
        game.refine(learnt, game.START, a.novice**4 - b.novice**4, evidence, game.START_DRIFT)
        if setting.home != 0.0:
            game.refine(learnt, game.ADVANTAGE, unlevered, evidence, game.ADVANTAGE_DRIFT)
        if first[2] != second[2]:
            game.refine(learnt, game.NUMBERS, unlevered * log(first[2] / second[2]), evidence, game.ADVANTAGE_DRIFT)
        if not isnan(margin):
            learn_scale(learnt, margin, lead, variance, weight)
        # The pace answers only for what the corrections leave unexplained.
        unexplained = weight * lever * damping * (score - outlook.expected) / score_noise(learnt)
        game.refine_pace(learnt, p.adaptivity, a.trend - b.trend, (unexplained, evidence[1], evidence[2]))
        learn_corrections(learnt, outlook, score, weight)
        game.count_draw(learnt, outlook.draw, outlook.level, score, weight)
    return outlook.expected, outlook.draw
