"""What the adaptive system believes about one player, and how time and evidence change that.

A player's strength is a lasting skill plus a form that fades. The row holds one normal belief about
their sum, and the form given that sum. A match is evidence on the sum alone, so learning from it is
a scalar Kalman step; only the passing of time has to take the two apart. All is in rating points.

These functions run for every player of every match, so they compare numbers themselves where `min`
or `max` would do: uncompiled, each such call costs as much as a whole line of arithmetic.
"""

from __future__ import annotations

from math import isnan, sqrt
from typing import TYPE_CHECKING

from prowess.kernel import bounded
from prowess.rating import DEVIATION, GAMES, LAST_PLAYED, OWN, VALUE, Rating, Row
from prowess.systems.adaptive import game

if TYPE_CHECKING:
    from prowess.systems.adaptive import Adaptive

CONTEXTS = 12
HELD, FORM, FORM_SHARE, FORM_VARIANCE, PACE, TREND, OPPOSITION, ACTIVITY, CAREER, PRACTICE = range(OWN, OWN + 10)
CLIMB, AHEAD, MEETING, REMATCHES = range(OWN + 10, OWN + 14)
# The columns that most games leave at zero come last, where a ladder need not store them.
PARTY_HABIT, CREDITED, USUAL_BOND, FIRST_EXCESS = range(OWN + 14, OWN + 18)
FIRST_SLOT = FIRST_EXCESS + game.FIGURES
_OFFSET, _KNOWN, _SLOT_WIDTH = 1, 2, 3
"""A context's slot holds its code, the player's offset there, and the share of the doubt that is gone."""
_END = FIRST_SLOT + CONTEXTS * _SLOT_WIDTH

Terms = tuple[float, float, float, float, float]
"""What is the same for everyone in a match: its context; its weight, up to 1; its freshness, which falls from 1 to 0
over a run of rematches; the game's pace; and how fast a climbing newcomer's value runs ahead."""
Lesson = tuple[float, float, float, float, Terms]
"""What a match says of one side: the push, the information and the least push to show, each per rating point of the
side's mean; and its score."""

_UNDATED_DAYS = 7.0
"""The time taken to lie between two games of a player where there are no dates."""
LEAST_SHOWN = 0.25
"""The share of what the bare result earns that the value shows, whatever else the match says."""
_CATCH_UP = 0.75
"""The most that evidence held from earlier matches adds to a match's own change, as a share of that."""
_CONTEXT_MEMORY = 0.997
"""What is known of an offset fades by this factor with each game, so that it never freezes."""
_RUST_DAYS = 150.0
_FORGOTTEN_DAYS = 3650.0
"""After this long a break a player is as unknown as a newcomer, however slow the game's pace."""
_ACTIVITY_DAYS = 22.0
"""The break that halves a player's count of recent games."""
_NOVICE_GAMES = 11.0
_NEWCOMER_GAMES, _AHEAD_LOST = 40.0, 0.05
"""For so many games a value may run ahead of the strength. Each game takes the second share of that lead away."""
_ONE_WIN = 120.0
"""A little more than a newcomer gains by winning a duel. A climb is notable from there."""
_LEAST_VARIANCE = 1e-9


class AdaptiveRating(Rating):
    __slots__ = ()
    own = (
        "held", "form", "form_share", "form_variance", "pace", "trend", "opposition", "activity", "career", "practice",
        "climb", "ahead", "meeting", "rematches",
        "party_habit", "credited", "usual_bond",
        *(f"figure_{slot + 1}_excess" for slot in range(game.FIGURES)),
        *(f"context_{slot + 1}{part}" for slot in range(CONTEXTS) for part in ("", "_offset", "_known")),
    )  # fmt: skip

    held: float
    """What forecasts add to the value: evidence that a win could not show as a fall, or a loss as a rise."""
    form: float
    """The part of the value that will fade."""
    form_share: float
    """The share of the next change that is put down to form."""
    form_variance: float
    """The doubt about the form that would be left if the value were certain."""
    pace: float
    """The game's pace at the last match, so that an idle player's deviation owes nothing to others' matches."""
    trend: float
    """The recent changes: about how far the value would move per log of the game's pace."""
    opposition: float
    """How far recent opponents stood above the player."""
    activity: float
    """The count of games, in which older ones fade."""
    career: float
    """The days since the first game."""
    practice: float
    """How much of the value is owed to the gain that free-for-all players are expected to make."""
    climb: float
    """How far results have moved the player in their first games."""
    ahead: float
    """How far the value has been let run ahead of the strength, since the player is new and winning."""
    meeting: float
    """A number that marks a recent match. Those who were on its other side hold its negative."""
    rematches: float
    """How often that match has been played again of late."""
    party_habit: float
    """How much of a party's bonus the results would have put into the strength, were parties not allowed for."""
    credited: float
    """What statistics and parties had added to the strength at the last match, by what they were then worth."""
    usual_bond: float
    """How much of a party's bonus the player has usually had in matches with statistics."""


def debut(p: Adaptive, learnt: Row, row: Row) -> None:
    row[VALUE], row[DEVIATION], row[PACE] = p.start + learnt[game.START], p.deviation, learnt[game.PACE]
    row[FORM_SHARE] = (p.form / p.deviation) ** 2
    row[FORM_VARIANCE] = p.form * p.form * (1.0 - row[FORM_SHARE])


def age(p: Adaptive, learnt: Row, row: Row, days: float) -> None:
    variance = _let_pass(p, row, row[DEVIATION] * row[DEVIATION], days)
    gone = days * days * (1.0 / _FORGOTTEN_DAYS**2)
    variance += p.variance * gone * gone
    if row[DEVIATION] < p.deviation:
        row[DEVIATION] = sqrt(variance) if variance < p.variance else p.deviation
    if p.rust > 0.0:
        absence = days / (days + _RUST_DAYS)
        row[VALUE] -= p.rust * absence * absence * (row[VALUE] - p.start - learnt[game.START])


def _let_pass(p: Adaptive, row: Row, variance: float, days: float) -> float:
    """Fades the form, and gives the variance of the strength once skill and form have wandered."""
    row[CAREER] += days
    row[ACTIVITY] *= _ACTIVITY_DAYS / (_ACTIVITY_DAYS + days)
    lost = days / (days + p.form_days)
    kept, form, share, pace = 1.0 - lost, row[FORM], row[FORM_SHARE], row[PACE]
    row[VALUE] -= lost * form
    row[FORM] = kept * form

    covariance = share * variance
    form_variance = row[FORM_VARIANCE] + share * covariance
    fresh = pace * p.form * p.form * (1.0 - kept * kept)
    grown = variance + lost * (lost * form_variance - 2.0 * covariance) + fresh + pace * p.daily_variance * days
    if grown > p.variance:
        grown = p.variance
    if grown < variance + _LEAST_VARIANCE:
        grown = variance + _LEAST_VARIANCE
    covariance = kept * (covariance - lost * form_variance) + fresh
    row[FORM_SHARE] = share = 0.0 if covariance < 0.0 else 1.0 if covariance > grown else covariance / grown
    form_variance = kept * kept * form_variance + fresh - share * covariance
    row[FORM_VARIANCE] = form_variance if form_variance > 0.0 else 0.0
    return grown


def strength(row: Row) -> float:
    return row[VALUE] + row[HELD] - row[AHEAD]


def novice(row: Row) -> float:
    """1 for a newcomer, falling over some tens of games."""
    return _NOVICE_GAMES / (_NOVICE_GAMES + row[GAMES])


def _slot(row: Row, context: float) -> int:
    """The context's slot, or else the one that it would take: the first that is free, or the least known."""
    spare = FIRST_SLOT
    for slot in range(FIRST_SLOT, _END, _SLOT_WIDTH):
        if row[slot] == context or row[slot] == 0.0:
            return slot
        if row[slot + _KNOWN] < row[spare + _KNOWN]:
            spare = slot
    return spare


def has_played_in(row: Row, context: float) -> bool:
    return row[_slot(row, context)] == context


def belief(p: Adaptive, row: Row, context: float) -> tuple[float, float]:
    """The mean and the variance of the player's strength in a context."""
    mean, variance = row[VALUE] + row[HELD] - row[AHEAD], row[DEVIATION] * row[DEVIATION]
    if context == 0.0:
        return mean, variance
    slot, doubt = _slot(row, context), p.context_spread * p.context_spread
    if row[slot] != context:
        return mean, variance + doubt
    return mean + row[slot + _OFFSET], variance + doubt * (1.0 - bounded(row[slot + _KNOWN], 0.0, 1.0))


def _learn_context(p: Adaptive, row: Row, context: float, push: float, information: float) -> None:
    slot = _slot(row, context)
    if row[slot] != context:
        row[slot], row[slot + _OFFSET], row[slot + _KNOWN] = context, 0.0, 0.0
    unknown = 1.0 - bounded(row[slot + _KNOWN], 0.0, 1.0)
    variance = p.context_spread * p.context_spread * unknown
    row[slot + _OFFSET] += variance * push
    row[slot + _KNOWN] = _CONTEXT_MEMORY * (1.0 - unknown * (1.0 - variance * information))


def learn(p: Adaptive, row: Row, lesson: Lesson, share: float, from_stats: float) -> None:
    """Takes a Kalman step. `share` is the player's weight in their side, and `from_stats` a further change."""
    push, information, least_push, score, (context, weight, freshness, pace, haste) = lesson
    push, information = share * push, share * share * information
    if context != 0.0:
        _learn_context(p, row, context, push, information)
    deviation, games = row[DEVIATION], row[GAMES]
    variance, newness = deviation * deviation, _NOVICE_GAMES / (_NOVICE_GAMES + games)
    change = variance * push
    if row[AHEAD] > 0.0:
        _fall_back(row)
    run = _run_ahead(p, row, change, haste, share) if haste > 0.0 and games < _NEWCOMER_GAMES else 0.0
    change += from_stats
    row[FORM] += row[FORM_SHARE] * change
    row[OPPOSITION] -= change
    row[ACTIVITY] += 1.0
    row[PACE] = pace
    doubt_left = 1.0 - variance * information
    # A novice's changes are owed to the prior, and a regular's go as the root of the pace.
    row[TREND] = doubt_left * row[TREND] + 0.5 * (1.0 - newness) * change
    _show(row, change + run, score, variance * share * least_push)
    variance *= doubt_left
    if games > 0.0 and isnan(row[LAST_PLAYED]):
        shown = row[VALUE]
        variance = _let_pass(p, row, variance, freshness * _UNDATED_DAYS)
        row[VALUE], row[HELD] = shown, row[HELD] + row[VALUE] - shown
    if variance < p.variance:
        variance += weight * p.step_variance
        variance = p.variance if variance > p.variance else variance if variance > 0.0 else 0.0
    row[DEVIATION] = sqrt(variance)


def _run_ahead(p: Adaptive, row: Row, change: float, haste: float, share: float) -> float:
    """How much further than their strength a climbing newcomer's value moves.

    Some newcomers are old hands on a new account, and each match that one spends too low spoils it for the others. So
    the value errs on the high side for a while, by one deviation at most. Forecasts leave that part out.
    """
    row[CLIMB] += change
    notable = row[CLIMB] - _ONE_WIN * sqrt(share)
    if notable <= 0.0 and notable <= change:
        return 0.0
    deviation, ahead = row[DEVIATION], row[AHEAD]
    risen = (notable if notable > 0.0 else 0.0) - (notable - change if notable > change else 0.0)
    run = haste * (1.0 - row[GAMES] / _NEWCOMER_GAMES) * deviation * deviation / p.variance * risen
    run = bounded(run, -ahead, deviation - ahead if deviation > ahead else 0.0)
    row[AHEAD] += run
    return run


def _fall_back(row: Row) -> None:
    lost = _AHEAD_LOST * row[AHEAD] if row[AHEAD] > 0.01 else row[AHEAD]
    row[AHEAD] -= lost
    row[HELD] -= lost


def _show(row: Row, change: float, score: float, least: float) -> None:
    """Moves the value toward the strength, which has just changed. What cannot be shown yet is held.

    A win shows a rise of `least` or more, and a loss such a fall. What was held before adds only so
    much that the move stays in proportion to this match.
    """
    if score == 1.0:
        low, high = least, (1.0 + _CATCH_UP) * (change if change > least else least)
    elif score == 0.0:
        low, high = (1.0 + _CATCH_UP) * (change if change < -least else -least), -least
    else:
        room = _CATCH_UP * abs(change)
        low, high = change - room, change + room
    owed = row[HELD] + change
    shown = low if owed < low else high if owed > high else owed
    row[VALUE] += shown
    row[HELD] = owed - shown
