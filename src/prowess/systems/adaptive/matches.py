"""A match of any shape, with or without details: weight, partial play, parties and statistics.

What a party or a figure is worth is learnt from results, while the ratings learn from the same results. So each row
notes how far its strength would move for each point of such a worth, as in Friedland's two-stage Kalman filter. That
keeps the ratings from hiding the worth, and lets them catch up when it is revised.
"""

from __future__ import annotations

from math import isnan
from typing import TYPE_CHECKING

from prowess.kernel import Details, Forecast, Outcome, Setting, Team, order
from prowess.rating import DEVIATION, Row
from prowess.systems.adaptive import game
from prowess.systems.adaptive.figures import follow_new, read_figures, slot_at, usable_figures, worths
from prowess.systems.adaptive.forecasts import matchup_of, outlook_of
from prowess.systems.adaptive.pairs import pair_lessons
from prowess.systems.adaptive.player import CREDITED, FIRST_EXCESS, HELD, OPPOSITION, PARTY_HABIT, Lesson, learn
from prowess.systems.adaptive.races import field_worth, race_lessons
from prowess.systems.adaptive.sides import Side, side_as_played, side_of, team_traits
from prowess.systems.field import tie_end

if TYPE_CHECKING:
    from prowess.systems.adaptive import Adaptive

_PARTY_DRIFT, _WORTH_DRIFT = 0.05**2, 0.2**2


def odds(p: Adaptive, learnt: Row, first: Team, second: Team, setting: Setting) -> Forecast:
    sides = [side_of(p, first, setting.context), side_of(p, second, setting.context)]
    return _forecast(p, learnt, first, second, sides, setting)


def detailed_odds(
    p: Adaptive, learnt: Row, first: Team, second: Team, setting: Setting, parties: list[float]
) -> Forecast:
    sides = sides_of(p, learnt, [first, second], setting, [1.0] * len(parties), bonds_of(parties))
    return _forecast(p, learnt, first, second, sides, setting)


def _forecast(p: Adaptive, learnt: Row, first: Team, second: Team, sides: list[Side], setting: Setting) -> Forecast:
    matchup = matchup_of(p, learnt, sides[0], sides[1], setting.home)
    outlook = outlook_of(p, learnt, matchup, team_traits(first), team_traits(second))
    return outlook.expected, outlook.draw


def rate(p: Adaptive, learnt: Row, teams: list[Team], outcome: Outcome, setting: Setting) -> None:
    context = setting.context
    lessons = _lessons(p, learnt, teams, [side_of(p, team, context) for team in teams], outcome, setting, 1.0)
    for side, team in enumerate(teams):
        lesson, share = lessons[side], 1.0 / len(team)
        for row in team:
            learn(p, row, lesson, share, 0.0)


def detailed_rate(
    p: Adaptive, learnt: Row, teams: list[Team], outcome: Outcome, setting: Setting, details: Details
) -> None:
    rows, side_at = [row for team in teams for row in team], [side for side in range(len(teams)) for _ in teams[side]]
    bonds, figures = bonds_of(details.parties), usable_figures(details)
    is_informed = len(figures) > 0 or max(bonds) > 0.0
    if len(figures) > 0:
        follow_new(learnt, [details.figures[figure] for figure in figures])
    worth, bonus = worths(learnt), learnt[game.PARTY]
    if is_informed:
        for row in rows:
            revision = _credit(row, worth, bonus) - row[CREDITED]
            row[HELD] += revision
            row[OPPOSITION] -= revision

    sides = sides_of(p, learnt, teams, setting, details.played, bonds)
    lessons = _lessons(p, learnt, teams, sides, outcome, setting, details.weight)
    shares = [details.played[seat] / sides[side][2] for seat, side in enumerate(side_at)]
    from_stats = [0.0] * len(rows)
    if is_informed:
        _, _, _, _, (_, _, freshness, _, _) = lessons[0]
        # The lessons hold the match's weight already, and the game learns at most one match's worth.
        _learn_worths(learnt, rows, side_at, shares, bonds, lessons, worth, freshness / max(details.weight, 1.0))
        from_stats = read_figures(learnt, rows, details, bonds, worth, freshness * details.weight)
    for seat, row in enumerate(rows):
        learn(p, row, lessons[side_at[seat]], shares[seat], from_stats[seat])
        if is_informed:
            row[CREDITED] = _credit(row, worth, bonus)


def _lessons(
    p: Adaptive, learnt: Row, teams: list[Team], sides: list[Side], outcome: Outcome, setting: Setting, weight: float
) -> list[Lesson]:
    if len(teams) == 2:
        return pair_lessons(p, learnt, teams, sides, outcome, setting, weight)
    return race_lessons(p, learnt, teams, sides, outcome, setting, weight)


def bonds_of(parties: list[float]) -> list[float]:
    """How much of a party's bonus each player has: 0 alone, 1 in a pair, and up to 2 in a larger party."""
    bonds, numbers = [0.0] * len(parties), [-1.0 if isnan(party) else party for party in parties]
    ranked, start = order(numbers), 0
    while start < len(ranked):
        stop = tie_end(ranked, numbers, start)
        if numbers[ranked[start]] >= 0.0:
            for position in range(start, stop):
                bonds[ranked[position]] = 2.0 - 2.0 / (stop - start)
        start = stop
    return bonds


def sides_of(
    p: Adaptive, learnt: Row, teams: list[Team], setting: Setting, played: list[float], bonds: list[float]
) -> list[Side]:
    sides, first = [], 0
    for team in teams:
        end = first + len(team)
        bonuses = [learnt[game.PARTY] * bonds[seat] for seat in range(first, end)]
        sides.append(side_as_played(p, team, setting.context, played[first:end], bonuses))
        first = end
    return sides


def _credit(row: Row, worth: list[float], bonus: float) -> float:
    credit = -bonus * row[PARTY_HABIT]
    for index in range(len(worth)):
        credit += worth[index] * row[FIRST_EXCESS + index]
    return credit


def _learn_worths(
    learnt: Row,
    rows: list[Row],
    side_at: list[int],
    shares: list[float],
    bonds: list[float],
    lessons: list[Lesson],
    worth: list[float],
    weight: float,
) -> None:
    """Regresses the result on each side's lead in parties, and in each figure's excess in earlier matches."""
    sides = len(lessons)
    # Each of two sides' lessons holds the whole information on the gap, which is twice a side's lead over the mean.
    informations = [lesson[1] * (2.0 if sides == 2 else 1.0) for lesson in lessons]
    pushes = [lesson[0] for lesson in lessons]
    leads = [_leads([bonds[seat] - rows[seat][PARTY_HABIT] for seat in range(len(rows))], side_at, shares, sides)]
    for seat, row in enumerate(rows):
        side = side_at[seat]
        row[PARTY_HABIT] += row[DEVIATION] * row[DEVIATION] * shares[seat] * informations[side] * leads[0][side]
    for index in range(len(worth)):
        leads.append(_leads([row[FIRST_EXCESS + index] for row in rows], side_at, shares, sides))
        # The ratings used only the sure part of the worth, but the estimate answers for all of itself.
        unused = learnt[slot_at(index) + game.WORTH] - worth[index]
        for side in range(sides):
            pushes[side] -= informations[side] * unused * leads[-1][side]

    weight *= field_worth(sides)
    for index, lead in enumerate(leads):
        estimate, drift = (game.PARTY, _PARTY_DRIFT) if index == 0 else (slot_at(index - 1) + game.WORTH, _WORTH_DRIFT)
        push = information = 0.0
        for side in range(sides):
            push += weight * lead[side] * pushes[side]
            information += weight * lead[side] * lead[side] * informations[side]
        earlier = learnt[estimate]
        game.refine(learnt, estimate, 1.0, (push, information, weight * sides), drift)
        # Figures that say the same thing must not each take all of the surprise.
        for side in range(sides):
            pushes[side] -= informations[side] * (learnt[estimate] - earlier) * lead[side]


def _leads(values: list[float], side_at: list[int], shares: list[float], sides: int) -> list[float]:
    """How far each side's mean of its players' values stands above the mean of the sides."""
    means = [0.0] * sides
    for seat, side in enumerate(side_at):
        means[side] += shares[seat] * values[seat]
    middle = sum(means) / sides
    return [mean - middle for mean in means]
