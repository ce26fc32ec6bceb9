"""A side of a match as one competitor: the mean of its members."""

from __future__ import annotations

from math import log
from typing import TYPE_CHECKING, NamedTuple

from prowess.kernel import Team
from prowess.rating import GAMES, Row
from prowess.systems.adaptive.player import FORM, OPPOSITION, PRACTICE, belief

if TYPE_CHECKING:
    from prowess.systems.adaptive import Adaptive

_NOVICE_GAMES = 11.0


class Side(NamedTuple):
    mean: float
    variance: float
    form: float
    opposition: float
    practice: float
    novice: float
    """1 for newcomers, falling over some tens of games."""
    debutant: float
    """1 for newcomers, falling within a few games: about how much of the mean is still the start."""
    numbers: float
    """The log of the side's size."""


def alone(p: Adaptive, row: Row, context: float) -> Side:
    mean, variance = belief(p, row, context)
    novice = _NOVICE_GAMES / (_NOVICE_GAMES + row[GAMES])
    debutant = 1.0 / ((1.0 + row[GAMES]) * (1.0 + row[GAMES]))
    return Side(mean, variance, row[FORM], row[OPPOSITION], row[PRACTICE], novice, debutant, 0.0)


def together(p: Adaptive, team: Team, context: float) -> Side:
    mean = variance = form = opposition = practice = novice = debutant = 0.0
    share = 1.0 / len(team)
    for row in team:
        member = alone(p, row, context)
        mean += member.mean
        variance += share * share * member.variance
        form += share * member.form
        opposition += share * member.opposition
        practice += share * member.practice
        novice += share * member.novice
        debutant += share * member.debutant
    return Side(mean / len(team), variance, form, opposition, practice, novice, debutant, log(len(team)))


def leverage(p: Adaptive, teams: list[Team]) -> float:
    """The logits that a point of a side's mean is worth."""
    players = 0
    for team in teams:
        players += len(team)
    return float(p.slope * (players / len(teams)) ** p.teamwork)
