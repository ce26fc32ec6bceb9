"""Weight and partial play for any system, by scaling what its kernel does with a whole, ordinary match."""

from collections.abc import Callable
from math import sqrt
from typing import Any

from prowess.kernel import Details, Outcome, Setting, Team
from prowess.rating import DEVIATION, OWN, VALUE, Row
from prowess.systems.conduct import move


def weighted(rate: Callable[..., None]) -> Callable[[Any, Row, list[Team], Outcome, Setting, Details], None]:
    """The `detailed_rate` of a kernel that has only `rate`."""

    def detailed_rate(
        p: Any, learnt: Row, teams: list[Team], outcome: Outcome, setting: Setting, details: Details
    ) -> None:
        rows = [row for team in teams for row in team]
        before, learnt_before = [row.copy() for row in rows], learnt.copy()
        first = 0
        for team in teams:
            _count_as_played(p, team, details.played[first : first + len(team)])
            first += len(team)
        counted_as = [row[VALUE] for row in rows]
        rate(p, learnt, teams, outcome, setting)
        for seat in range(len(rows)):
            weight = details.weight * details.played[seat]
            if weight != 1.0 or counted_as[seat] != before[seat][VALUE]:
                _scale_change(p, rows[seat], before[seat], rows[seat][VALUE] - counted_as[seat], weight)
        _scale_back(learnt, learnt_before, 0, details.weight)

    return detailed_rate


def _count_as_played(p: Any, team: Team, played: list[float]) -> None:
    """For the time that they were away, a player counts as an average member of their team.

    The plain mean of the team's values then equals the mean that is weighted by the time played.
    """
    total, present = 0.0, sum(played)
    for member in range(len(team)):
        total += played[member] * team[member][VALUE]
    for member in range(len(team)):
        if played[member] < 1.0 and present > 0.0:
            move(p, team[member], (1.0 - played[member]) * (total / present - team[member][VALUE]))


def _scale_change(p: Any, row: Row, before: Row, change: float, weight: float) -> None:
    """Makes a match count as `weight` such matches that are rated at once.

    Without a deviation the change is simply multiplied. With one, the evidence is multiplied, as in
    a period of Glicko: each further match tells less, since the player is better known by then.
    """
    old, new = before[DEVIATION], row[DEVIATION]
    if 0.0 < new < old:
        doubt_removed = min(1.0 - (new / old) ** 2, 1.0 - 1e-12)
        damping = 1.0 + (weight - 1.0) * doubt_removed
        change /= damping
        row[DEVIATION] = max(new / sqrt(damping), min(new, p.min_deviation))
    else:
        row[DEVIATION] = old + min(weight, 1.0) * (new - old)
    row[VALUE] = before[VALUE]
    move(p, row, weight * change)
    _scale_back(row, before, OWN, weight)


def _scale_back(numbers: Row, before: Row, first: int, weight: float) -> None:
    """A system's other numbers take the share of their change that a light match earns, and never more than all."""
    if weight < 1.0:
        for column in range(first, len(numbers)):
            numbers[column] = before[column] + weight * (numbers[column] - before[column])
