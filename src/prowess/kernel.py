"""What a rating system's mathematics must offer, and the helpers that systems share.

Kernel functions run as they are in single calls, and compiled by Numba in bulk replays. So they
use only `math`, numbers, tuples, lists and other such functions. Each takes first `p`, the system,
of which it may read the numeric fields, and then `learnt`, the numbers shared by all players.
They change rows and `learnt` in place. The referee counts games and keeps the dates.
"""

from collections.abc import Callable
from math import erfc, exp, sqrt
from typing import Any, NamedTuple

from prowess.rating import VALUE, Row

Team = list[Row]
Forecast = tuple[float, float]
"""The first side's expected score (win + draw / 2), and the chance of a draw."""


class Setting(NamedTuple):
    """The circumstances of a match."""

    home: float
    """1 if the first side is at home, else 0."""
    context: float
    """A whole number that stands for the context's name in every run; 0 for none."""
    learning: bool = True
    """False where changes to `learnt` and the forecast of `duel` are thrown away, so a kernel may skip that work."""


class Outcome(NamedTuple):
    """How a match ended, for the sides that are rated, in listing order."""

    places: list[float]
    """Lower is better, and equal places tie."""
    points: list[float]
    """More is better. Empty where there are none, or they contradict the places."""
    best: float
    """The best and the worst place at the table, those of guests included."""
    worst: float


class Details(NamedTuple):
    """What a report may say beyond the result. `played` and `parties` have an entry per player, in listing order."""

    weight: float
    """How much the match counts; 1 is usual."""
    played: list[float]
    """The share of the match that each player was there for."""
    parties: list[float]
    """Team-mates who queued together have the same number. One who came alone has NaN."""
    figures: list[float]
    """A whole number for the name of each statistic, the same in every run."""
    stats: list[float]
    """The first player's value of each figure, then the second player's, and so on. A missing one is NaN."""


def keep(p: Any, learnt: Row, row: Row, days: float) -> None:
    """The `age` of a system in which time changes nothing."""


class Kernel(NamedTuple):
    """A system's mathematics."""

    debut: Callable[[Any, Row, Row], None]
    """debut(p, learnt, row): give a newcomer's row its value, deviation and own columns."""

    odds: Callable[[Any, Row, Team, Team, Setting], Forecast]
    """odds(p, learnt, first, second, setting): forecast a two-sided match, changing nothing."""

    rate: Callable[[Any, Row, list[Team], Outcome, Setting], None]
    """rate(p, learnt, teams, outcome, setting): learn from a match of any shape."""

    age: Callable[[Any, Row, Row, float], None] = keep
    """age(p, learnt, row, days): let idle days pass. Called only with days > 0.

    The deviation that it gives may not depend on `learnt`: a ladder indexes when each idle player turns provisional.
    """

    duel: Callable[[Any, Row, Row, Row, float, float, Setting], Forecast] | None = None
    """duel(p, learnt, a, b, score, margin, setting): `odds`, then `rate`, for one against one.

    An optional fast path. `margin` is a's points less b's, or NaN where they give no margin.
    """

    detailed_rate: Callable[[Any, Row, list[Team], Outcome, Setting, Details], None] | None = None
    """detailed_rate(p, learnt, teams, outcome, setting, details): `rate`, for a system that reads the details itself.

    Without it, weight and partial play scale what `rate` does, and parties and statistics have no effect.
    """

    detailed_odds: Callable[[Any, Row, Team, Team, Setting, list[float]], Forecast] | None = None
    """detailed_odds(p, learnt, first, second, setting, parties): `odds`, for a system to which parties matter."""


def sigmoid(x: float) -> float:
    # Past 700 plain exp raises, where compiled code would give infinity.
    return 1.0 / (1.0 + exp(700.0 if x < -700.0 else -x))


def normal_cdf(x: float) -> float:
    return 0.5 * erfc(x * -0.7071067811865476)


def bounded(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def widened(deviation: float, variance: float, limit: float) -> float:
    """The deviation with variance added, up to a limit. One past the limit already stays as it is."""
    return deviation if deviation >= limit else min(limit, sqrt(deviation * deviation + variance))


def float32(x: float) -> float:
    """The nearest 32-bit float, by Veltkamp's splitting."""
    scaled = x * 536870913.0
    return scaled - (scaled - x)


def order(values: list[float]) -> list[int]:
    """The positions of the values from the lowest up; equal values keep their order."""
    return sorted(range(len(values)), key=values.__getitem__)


def mean_value(team: Team) -> float:
    total = 0.0
    for row in team:
        total += row[VALUE]
    return total / len(team)


def score_of(place: float, other_place: float) -> float:
    return 1.0 if place < other_place else 0.0 if place > other_place else 0.5


def places_of(score: Any) -> tuple[Any, Any]:
    """Both sides' places, for the first side's score or a whole column of such scores."""
    return 1.0 + (score < 0.5), 1.0 + (score > 0.5)


def with_draws(expected: float, draw_rate: float) -> Forecast:
    """The forecast for an expected score, where equals draw at the given rate."""
    return expected, 4.0 * draw_rate * expected * (1.0 - expected)


def rao_kupper_draws(expected: Any, rate: Any) -> Any:
    """The chance of a draw where draws go as wins times losses, and equals draw at the given rate.

    This is Rao and Kupper's rule, solved for an expected score. It takes numbers or whole columns.
    """
    evenness, middle = 4.0 * expected * (1.0 - expected), 1.0 + rate * rate
    return 2.0 * rate * evenness / (middle + (middle * middle - 4.0 * rate * rate * evenness) ** 0.5)
