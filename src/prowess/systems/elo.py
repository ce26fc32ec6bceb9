"""Classic Elo, with the functions of the Rust crate skill-rating."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import isnan, log, nan, trunc

from prowess.kernel import (
    Forecast,
    Kernel,
    Outcome,
    Setting,
    Team,
    bounded,
    float32,
    mean_value,
    score_of,
    sigmoid,
    with_draws,
)
from prowess.model.match import checked_games
from prowess.model.numbers import number
from prowess.rating import GAMES, VALUE, Row
from prowess.systems.base import Classic
from prowess.systems.field import round_robin
from prowess.systems.parameters import derived, parameter

WIN, DRAW, LOSS = 1.0, 0.5, 0.0
LOGITS_PER_POINT = log(10) / 400

K_RULES = ("fixed", "fide", "uscf", "icc")
_FIXED, _FIDE, _USCF, _ICC = range(4)
MARGIN_RULES = ("none", "fivethirtyeight", "world-football")
_NO_MARGIN, _FIVETHIRTYEIGHT, _WORLD_FOOTBALL = range(3)


def expected_score(a: float, b: float) -> float:
    """The score that a rating of `a` expects against one of `b`."""
    return _expected32(number(a, "a rating") - number(b, "a rating"))


def game(a: int, b: int, score: float, k_a: float, k_b: float) -> tuple[int, int]:
    """Both whole ratings after a game in which `a` scored `score`."""
    expected, score = expected_score(a, b), number(score, "a score", 0, 1)
    change_a = _whole_change(number(k_a, "K", 0), score, expected)
    change_b = _whole_change(number(k_b, "K", 0), 1.0 - score, 1.0 - expected)
    return a + int(change_a), b + int(change_b)


def series(rating: int, games: Iterable[tuple[int, float]], k: float) -> int:
    """The whole rating after several games, each an opponent's rating and the score, as one change."""
    scored = expected = 0.0
    number(rating, "a rating")
    for opponent, score in checked_games(games):
        scored = float32(scored + score)
        expected = float32(expected + expected_score(rating, opponent))
    return rating + int(_whole_change(number(k, "K", 0), scored, expected))


def power32(lead: float) -> float:
    """10^(−lead / 400), from an exponent in 32-bit floats as both founding schemes have it."""
    power: float = 10.0 ** bounded(float32(-lead / 400.0), -300.0, 38.0)
    return power


def _expected32(lead: float) -> float:
    return float32(1.0 / float32(1.0 + float32(power32(lead))))


def _whole_change(k: float, score: float, expected: float) -> float:
    return float(trunc(float32(k * float32(float32(score) - float32(expected)))))


def _k(p: Elo, row: Row) -> float:
    if p.k_code == _FIXED:
        return p.k
    if p.k_code == _FIDE:
        return 40.0 if row[GAMES] < 30.0 else 20.0 if row[VALUE] < 2400.0 else 10.0
    if p.k_code == _USCF:
        return 32.0 if row[VALUE] < 2100.0 else 24.0 if row[VALUE] < 2400.0 else 16.0
    return 32.0


def _margin_factor(p: Elo, margin: float, lead: float) -> float:
    if isnan(margin):
        return 1.0
    size = abs(margin)
    if p.margin_code == _WORLD_FOOTBALL:
        return 1.0 if size <= 1.0 else 1.5 if size < 3.0 else 1.75 + (size - 3.0) / 8.0
    # The published denominator reaches zero for a winner 2,200 points behind; it stops at a tenth.
    denominator = 1.0 if margin == 0.0 else max(0.22, 2.2 + 0.001 * (lead if margin > 0.0 else -lead))
    return log(max(size, 1.0) + 1.0) * 2.2 / denominator


def _learn(p: Elo, row: Row, factor: float, score: float, expected: float) -> None:
    k = _k(p, row) * factor
    row[VALUE] += _whole_change(k, score, expected) if p.whole else k * (score - expected)


def _expectation(p: Elo, lead: float, margin: float) -> tuple[float, float]:
    """The expected score and the factor on K, between two sides."""
    expected = _expected32(lead) if p.whole else sigmoid(lead * LOGITS_PER_POINT)
    return expected, 1.0 if p.margin_code == _NO_MARGIN else _margin_factor(p, margin, lead)


def _debut(p: Elo, learnt: Row, row: Row) -> None:
    row[VALUE] = p.start


def odds(p: Classic, learnt: Row, first: Team, second: Team, setting: Setting) -> Forecast:
    lead = mean_value(first) - mean_value(second) + setting.home * p.advantage
    return with_draws(sigmoid(lead * LOGITS_PER_POINT), p.draw_rate)


def _duel(p: Elo, learnt: Row, a: Row, b: Row, score: float, margin: float, setting: Setting) -> Forecast:
    lead = a[VALUE] - b[VALUE] + setting.home * p.advantage
    expected, factor = _expectation(p, lead, margin)
    _learn(p, a, factor, score, expected)
    _learn(p, b, factor, 1.0 - score, 1.0 - expected)
    return with_draws(sigmoid(lead * LOGITS_PER_POINT) if p.whole else expected, p.draw_rate)


def _rate(p: Elo, learnt: Row, teams: list[Team], outcome: Outcome, setting: Setting) -> None:
    values = [mean_value(team) for team in teams]
    values[0] += setting.home * p.advantage
    if len(teams) == 2:
        margin = outcome.points[0] - outcome.points[1] if len(outcome.points) > 0 else nan
        expected, factor = _expectation(p, values[0] - values[1], margin)
        score = score_of(outcome.places[0], outcome.places[1])
        for row in teams[0]:
            _learn(p, row, factor, score, expected)
        for row in teams[1]:
            _learn(p, row, factor, 1.0 - score, 1.0 - expected)
        return
    strengths = [value * LOGITS_PER_POINT for value in values]
    surprises, _ = round_robin(strengths, [1.0] * len(teams), outcome.places)
    for side, team in enumerate(teams):
        for row in team:
            _learn(p, row, 1.0, surprises[side] / (len(teams) - 1), 0.0)


@dataclass(frozen=True, kw_only=True)
class Elo(Classic):
    """Classic Elo: one number, which moves by K times the surprise."""

    name = "elo"
    kernel = Kernel(_debut, odds, _rate, duel=_duel)

    start: float = parameter(1500.0, "A newcomer's rating.")
    k: float = parameter(
        32.0,
        "The points per unit of surprise, unless k_rule sets them. Higher reacts faster and wanders more.",
        0,
        tune=(2, 200),
    )
    k_rule: str = parameter("fixed", "Where K comes from: k, or a federation's tiers.", choices=K_RULES)
    margin_rule: str = parameter("none", "How the margin of victory multiplies K.", choices=MARGIN_RULES)
    whole: bool = parameter(False, "Truncate each change to a whole number, exactly as elo.game does.")

    k_code: int = derived(_FIXED)
    margin_code: int = derived(_NO_MARGIN)

    def derive(self) -> dict[str, float]:
        return {"k_code": K_RULES.index(self.k_rule), "margin_code": MARGIN_RULES.index(self.margin_rule)}

    def rate_period(self, row: Row, results: list[tuple[Row, float]], dated: bool) -> None:
        k = _k(self, row)
        if self.whole:
            row[VALUE] = float(series(round(row[VALUE]), [(round(rival[VALUE]), score) for rival, score in results], k))
        else:
            row[VALUE] += k * sum(
                score - _expectation(self, row[VALUE] - rival[VALUE], nan)[0] for rival, score in results
            )
