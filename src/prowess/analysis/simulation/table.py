"""A league table: points, tie-breaks and places, for many runs at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess.analysis.scoring import Floats
from prowess.model.errors import InvalidInputError, nearest
from prowess.model.match import listed
from prowess.model.numbers import finite_numbers

Integers = NDArray[np.int64]

TIE_BREAKS = ("difference", "scored", "wins", "head-to-head")
NEED_SCORES = ("difference", "scored")


class Results(NamedTuple):
    """Matches between numbered teams. The scores and goals have a row for each run, or one row for all."""

    first: Integers
    second: Integers
    score: Floats
    """1, 0.5 or 0 for the first team."""
    first_goals: Floats
    second_goals: Floats


@dataclass(frozen=True)
class LeagueRules:
    win: float
    draw: float
    loss: float
    tie_breaks: tuple[str, ...]

    @classmethod
    def checked(cls, points: Sequence[float], tie_breaks: Sequence[str] | None, scored: bool) -> "LeagueRules":
        """`scored` says that the history has goals, or whatever the game counts."""
        rule = finite_numbers(listed(points, "points"), "points")
        if len(rule) != 3 or not rule[0] >= rule[1] >= rule[2] or rule[0] == rule[2]:
            raise InvalidInputError(f"points are those of a win, a draw and a loss, such as 3,1,0, not {points!r}")
        if tie_breaks is None:
            tie_breaks = NEED_SCORES if scored else ()
        for name in listed(tie_breaks, "tie_breaks"):
            if name not in TIE_BREAKS:
                raise InvalidInputError(f"there is no tie-break {name!r}.{nearest(str(name), TIE_BREAKS)}")
            if name in NEED_SCORES and not scored:
                raise InvalidInputError(f"the tie-break {name!r} needs a history with each side's goals or points")
        return cls(rule[0], rule[1], rule[2], tuple(tie_breaks))

    def earned(self, score: Floats) -> Floats:
        return np.where(score == 1.0, self.win, np.where(score == 0.0, self.loss, self.draw))


def league_points(rules: LeagueRules, parts: Sequence[Results], teams: int) -> Floats:
    """Each team's points, in each run."""
    return _summed([(part, rules.earned(part.score), rules.earned(1.0 - part.score)) for part in parts], teams)


def finishing_order(
    rules: LeagueRules, parts: Sequence[Results], points: Floats, random: np.random.Generator
) -> Integers:
    """The teams of each run from first to last. Those who are level on every tie-break draw lots."""
    keys = [points]
    for name in rules.tie_breaks:
        gains = [(part, *_gains(name, rules, part, keys)) for part in parts]
        keys.append(_summed(gains, points.shape[1]))
    return np.lexsort([random.random(points.shape), *(-key for key in reversed(keys))])


def _gains(tie_break: str, rules: LeagueRules, part: Results, keys: list[Floats]) -> tuple[Floats, Floats]:
    """What each match adds to the tie-break of its first and of its second team."""
    if tie_break == "difference":
        return part.first_goals - part.second_goals, part.second_goals - part.first_goals
    if tie_break == "scored":
        return part.first_goals, part.second_goals
    if tie_break == "wins":
        return np.floor(part.score), np.floor(1.0 - part.score)
    level = np.all([key[:, part.first] == key[:, part.second] for key in keys], axis=0)
    return rules.earned(part.score) * level, rules.earned(1.0 - part.score) * level


def _summed(gains: list[tuple[Results, Floats, Floats]], teams: int) -> Floats:
    total = np.zeros((1, teams))
    for part, first, second in gains:
        runs = len(first)
        rows = np.arange(runs)[:, None] * teams
        for team, gain in ((part.first, first), (part.second, second)):
            total = total + np.bincount((rows + team).ravel(), gain.ravel(), runs * teams).reshape(runs, teams)
    # Points such as 0.1 add up to slightly different sums in different orders, and must still tie.
    return total.round(9)
