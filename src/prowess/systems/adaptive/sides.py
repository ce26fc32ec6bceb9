"""A side of a match as one competitor: the mean of its members."""

from __future__ import annotations

from math import log, sqrt
from typing import TYPE_CHECKING, NamedTuple

from prowess.kernel import Team
from prowess.rating import GAMES, Row
from prowess.systems.adaptive.player import ACTIVITY, CAREER, OPPOSITION, PRACTICE, TREND, belief, novice, strength

if TYPE_CHECKING:
    from prowess.systems.adaptive import Adaptive

_CAREER_DAYS = 4000.0


class Side(NamedTuple):
    mean: float
    variance: float
    numbers: float
    """The log of the side's size."""
    debutant: float
    """1 in a first game, else 0."""
    practice: float
    trend: float
    novice: float
    opposition: float
    """The strength of recent opponents."""
    activity: float
    career: float
    """0 at the first game, and a half after eleven years."""


def alone(p: Adaptive, row: Row, context: float) -> Side:
    mean, variance = belief(p, row, context)
    career = abs(row[CAREER])
    return Side(
        mean,
        variance,
        0.0,
        1.0 if row[GAMES] == 0.0 else 0.0,
        row[PRACTICE],
        row[TREND],
        novice(row),
        strength(row) + row[OPPOSITION],
        sqrt(abs(row[ACTIVITY])),
        career / (career + _CAREER_DAYS),
    )


def together(p: Adaptive, team: Team, context: float) -> Side:
    if len(team) == 1:
        return alone(p, team[0], context)
    mean = variance = debutant = practice = trend = novices = opposition = activity = career = 0.0
    for row in team:
        member = alone(p, row, context)
        mean += member.mean
        variance += member.variance
        debutant += member.debutant
        practice += member.practice
        trend += member.trend
        novices += member.novice
        opposition += member.opposition
        activity += member.activity
        career += member.career
    size = len(team)
    return Side(
        mean / size, variance / (size * size), log(size), debutant / size, practice / size,
        trend / size, novices / size, opposition / size, activity / size, career / size,
    )  # fmt: skip


def leverage(p: Adaptive, players: int, sides: int) -> float:
    """The logits that a point of a side's mean is worth."""
    return float(p.slope * (players / sides) ** p.teamwork)
