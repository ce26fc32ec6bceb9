"""What the two systems on the scale of 25 share: a normal belief per player, and teams as sums."""

from __future__ import annotations

from dataclasses import dataclass
from math import sqrt
from typing import Self

from prowess.kernel import Setting, Team, widened
from prowess.rating import DEVIATION, VALUE, Row
from prowess.systems.base import Classic
from prowess.systems.parameters import parameter, preset


def debut(p: Gaussian, learnt: Row, row: Row) -> None:
    row[VALUE], row[DEVIATION] = p.start, p.deviation


def age(p: Gaussian, learnt: Row, row: Row, days: float) -> None:
    row[DEVIATION] = widened(row[DEVIATION], p.growth * days, p.deviation)


def match_variance(p: Gaussian, row: Row) -> float:
    return row[DEVIATION] * row[DEVIATION] + p.tau * p.tau


def team_sums(p: Gaussian, teams: list[Team], setting: Setting) -> tuple[list[float], list[float], list[float]]:
    """Each team's skill, its variance, and the weight of a member in it.

    Uneven teams are weighted up or down to their mean size. Plain sums would favour the larger
    team by an amount that depends on where the scale's zero lies.
    """
    sides, players = len(teams), 0
    for team in teams:
        players += len(team)
    size, step = players / sides, p.tau * p.tau
    means, variances, weights = [0.0] * sides, [0.0] * sides, [0.0] * sides
    for side, team in enumerate(teams):
        mean = variance = 0.0
        for row in team:
            mean += row[VALUE]
            deviation = row[DEVIATION]
            variance += deviation * deviation + step
        weight = size / len(team)
        means[side], variances[side], weights[side] = weight * mean, weight * weight * variance, weight
    means[0] += setting.home * p.advantage
    return means, variances, weights


def learn(p: Gaussian, row: Row, push: float, shrink: float, least_share: float) -> None:
    """Moves a belief by the first and second derivatives of the log evidence: Weng and Lin's Ω and Δ."""
    deviation, tau = row[DEVIATION], p.tau
    variance = deviation * deviation + tau * tau
    share = 1.0 - variance * shrink
    row[VALUE] += variance * push
    row[DEVIATION] = sqrt(variance * (share if share > least_share else least_share))


def learn_all(
    p: Gaussian,
    teams: list[Team],
    weights: list[float],
    updates: list[tuple[float, float]],
    least_share: float,
) -> None:
    for side, (push, shrink) in enumerate(updates):
        weight = weights[side]
        for row in teams[side]:
            learn(p, row, weight * push, weight * weight * shrink, least_share)


@dataclass(frozen=True, kw_only=True)
class Gaussian(Classic):
    start: float = parameter(25.0, "A newcomer's rating.")
    deviation: float = parameter(
        25 / 3,
        "A newcomer's deviation, and the most that idleness brings. Higher lets newcomers move faster.",
        1e-3,
        tune=(0.5, 25),
    )
    beta: float = parameter(25 / 6, "How much one performance varies. Higher means a game of more luck.", 1e-3)
    tau: float = parameter(
        25 / 300,
        "The deviation added before each match. Higher keeps regulars' ratings moving.",
        0,
        tune=(0.005, 3),
    )
    growth: float = parameter(0.01, "The variance added per idle day. Higher forgets faster.", 0, tune=(1e-4, 2))
    advantage: float = preset(Classic, "advantage", 0.0, tune=(-6, 6))

    def with_still_skills(self) -> Self:
        return self.replace(tau=0.0, growth=0.0)
