"""A side of a match as one competitor: the mean of its members."""

from __future__ import annotations

from math import sqrt
from typing import TYPE_CHECKING, NamedTuple

from prowess.kernel import Team
from prowess.rating import GAMES, Row
from prowess.systems.adaptive.player import ACTIVITY, CAREER, OPPOSITION, PRACTICE, TREND, belief, novice, strength

if TYPE_CHECKING:
    from prowess.systems.adaptive import Adaptive

_CAREER_DAYS = 4000.0

Side = tuple[float, float, float]
"""The mean and the variance of a side's strength, and its number of players."""


class Traits(NamedTuple):
    """What forecasts, and the learning about the game, use beside a side's strength."""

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


def side_of(p: Adaptive, team: Team, context: float) -> Side:
    if len(team) == 1:
        mean, variance = belief(p, team[0], context)
        return mean, variance, 1.0
    mean = variance = 0.0
    for row in team:
        own_mean, own_variance = belief(p, row, context)
        mean += own_mean
        variance += own_variance
    size = float(len(team))
    return mean / size, variance / (size * size), size


def side_as_played(p: Adaptive, team: Team, context: float, played: list[float], bonuses: list[float]) -> Side:
    """A side whose members count by the time that they played, each with a bonus to their strength."""
    shares = played if max(played) > 0.0 else [1.0] * len(team)
    mean = variance = 0.0
    for member, row in enumerate(team):
        own_mean, own_variance = belief(p, row, context)
        mean += shares[member] * (own_mean + bonuses[member])
        variance += shares[member] * shares[member] * own_variance
    total = sum(shares)
    return mean / total, variance / (total * total), total / max(shares)


def _traits(row: Row) -> tuple[float, float, float, float, float, float, float]:
    career = abs(row[CAREER])
    return (
        1.0 if row[GAMES] == 0.0 else 0.0,
        row[PRACTICE],
        row[TREND],
        novice(row),
        strength(row) + row[OPPOSITION],
        sqrt(abs(row[ACTIVITY])),
        career / (career + _CAREER_DAYS),
    )


def player_traits(row: Row) -> Traits:
    return Traits(*_traits(row))


def team_traits(team: Team) -> Traits:
    if len(team) == 1:
        return player_traits(team[0])
    debutant = practice = trend = novices = opposition = activity = career = 0.0
    for row in team:
        own = _traits(row)
        debutant += own[0]
        practice += own[1]
        trend += own[2]
        novices += own[3]
        opposition += own[4]
        activity += own[5]
        career += own[6]
    size = len(team)
    return Traits(
        debutant / size,
        practice / size,
        trend / size,
        novices / size,
        opposition / size,
        activity / size,
        career / size,
    )


def leverage(p: Adaptive, size: float) -> float:
    """The logits that a point of a side's mean is worth, where sides have so many players on average."""
    return float(p.slope * size**p.teamwork)


def repeated(weight: float, doubt_removed: float) -> float:
    """The factor on a match's evidence that makes it count as `weight` such matches: each further one tells less."""
    return weight / (1.0 + (weight - 1.0) * (doubt_removed if doubt_removed < 0.999 else 0.999))
