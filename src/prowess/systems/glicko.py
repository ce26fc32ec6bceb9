"""Glickman's Glicko, and what Glicko-2 and the portal's scheme share with it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, pi, sqrt
from typing import Any, Self

from prowess.kernel import (
    Forecast,
    Kernel,
    Outcome,
    Setting,
    Team,
    bounded,
    mean_value,
    sigmoid,
    widened,
    with_draws,
)
from prowess.rating import DEVIATION, VALUE, Row
from prowess.systems.base import Classic
from prowess.systems.elo import LOGITS_PER_POINT
from prowess.systems.field import round_robin
from prowess.systems.parameters import derived, parameter, preset

_G_FACTOR = 3 / pi**2

Learn = Callable[[Any, Row, float, float], None]
"""learn(p, row, surprise, information): one update, from Σ g(score − E) and Σ g²E(1 − E)."""


def _weight(p: GlickoFamily, variance: float) -> float:
    """Glickman's g: how much a game against so uncertain a rating counts."""
    return 1.0 / sqrt(1.0 + _G_FACTOR * p.slope * p.slope * variance)


def _mean_variance(team: Team) -> float:
    total = 0.0
    for row in team:
        total += row[DEVIATION] * row[DEVIATION]
    return total / len(team)


def _forecast(p: GlickoFamily, lead: float, variance: float) -> Forecast:
    return with_draws(sigmoid(_weight(p, variance) * lead), p.draw_rate)


def _odds(p: GlickoFamily, learnt: Row, first: Team, second: Team, setting: Setting) -> Forecast:
    lead = (mean_value(first) - mean_value(second) + setting.home * p.advantage) * p.slope
    return _forecast(p, lead, _mean_variance(first) + _mean_variance(second))


def _evidence(p: GlickoFamily, lead: float, rival_variance: float, score: float) -> tuple[float, float]:
    """One game's surprise and information."""
    weight = _weight(p, rival_variance)
    expected = sigmoid(weight * lead)
    return weight * (score - expected), weight * weight * expected * (1.0 - expected)


def period_evidence(p: GlickoFamily, row: Row, results: list[tuple[Row, float]]) -> tuple[float, float]:
    games = [
        _evidence(p, (row[VALUE] - rival[VALUE]) * p.slope, rival[DEVIATION] ** 2, score) for rival, score in results
    ]
    return sum(surprise for surprise, _ in games), sum(information for _, information in games)


def update(p: GlickoFamily, row: Row, surprise: float, information: float) -> None:
    variance = row[DEVIATION] * row[DEVIATION]
    variance /= 1.0 + variance * p.slope * p.slope * information
    change = variance * p.slope * surprise
    if p.is_bounded:
        row[VALUE] = bounded(row[VALUE] + bounded(change, -p.max_change, p.max_change), p.lowest, p.highest)
    else:
        row[VALUE] += change
    deviation = sqrt(variance)
    row[DEVIATION] = deviation if deviation > p.min_deviation else p.min_deviation


def debut(p: GlickoFamily, learnt: Row, row: Row) -> None:
    row[VALUE], row[DEVIATION] = p.start, p.deviation


def _age(p: Glicko, learnt: Row, row: Row, days: float) -> None:
    row[DEVIATION] = widened(row[DEVIATION], p.growth * days, p.deviation)


def family_kernel(
    first: Callable[[Any, Row, Row], None], age: Callable[[Any, Row, Row, float], None], learn: Learn
) -> Kernel:
    def duel(p: GlickoFamily, learnt: Row, a: Row, b: Row, score: float, margin: float, setting: Setting) -> Forecast:
        lead = (a[VALUE] - b[VALUE] + setting.home * p.advantage) * p.slope
        variance_a, variance_b = a[DEVIATION] * a[DEVIATION], b[DEVIATION] * b[DEVIATION]
        surprise_a, information_a = _evidence(p, lead, variance_b, score)
        surprise_b, information_b = _evidence(p, -lead, variance_a, 1.0 - score)
        forecast = _forecast(p, lead, variance_a + variance_b)
        learn(p, a, surprise_a, information_a)
        learn(p, b, surprise_b, information_b)
        return forecast

    def rate(p: GlickoFamily, learnt: Row, teams: list[Team], outcome: Outcome, setting: Setting) -> None:
        strengths = [mean_value(team) * p.slope for team in teams]
        strengths[0] += setting.home * p.advantage * p.slope
        weights = [_weight(p, _mean_variance(team)) for team in teams]
        surprises, informations = round_robin(strengths, weights, outcome.places)
        # A side's results against its rivals all rest on one performance: together they count as two games at most.
        share = 2.0 / len(teams)
        for side, team in enumerate(teams):
            for row in team:
                learn(p, row, share * surprises[side], share * informations[side])

    return Kernel(first, _odds, rate, age, duel)


@dataclass(frozen=True, kw_only=True)
class GlickoFamily(Classic):
    start: float = derived(1500.0)
    deviation: float = derived(350.0)
    slope: float = derived(LOGITS_PER_POINT)
    is_bounded: bool = derived(False)
    max_change: float = derived(inf)


@dataclass(frozen=True, kw_only=True)
class OpenGlicko(GlickoFamily):
    """A member of the family whose scale and deviations are the user's to set."""

    start: float = parameter(1500.0, "A newcomer's rating.")
    deviation: float = parameter(
        350.0,
        "A newcomer's deviation, and the most that idleness brings. Higher lets newcomers move faster.",
        1e-3,
        tune=(30, 700),
    )
    min_deviation: float = parameter(
        30.0, "The least deviation. Higher keeps regulars' ratings moving.", 0, tune=(5, 150)
    )
    provisional_deviation: float = parameter(110.0, "A player with this deviation or more is provisional.", 0)
    provisional_games: int = preset(Classic, "provisional_games", 1)


@dataclass(frozen=True, kw_only=True)
class Glicko(OpenGlicko):
    """Glicko: Elo with a deviation, which shrinks with games and grows with idle time."""

    name = "glicko"
    kernel = family_kernel(debut, _age, update)

    growth: float = parameter(
        63.2, "The variance added per idle day: Glickman's c². Higher forgets faster.", 0, tune=(0.1, 2000)
    )

    def with_still_skills(self) -> Self:
        return self.replace(growth=0.0, min_deviation=0.0)

    def rate_period(self, row: Row, results: list[tuple[Row, float]], dated: bool) -> None:
        update(self, row, *period_evidence(self, row, results))
