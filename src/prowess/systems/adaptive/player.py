"""What the adaptive system believes about one player, and how time and evidence change that.

A player's strength is a lasting skill plus a form that fades. The row holds one normal belief about
their sum, and the form given that sum. A match is evidence on the sum alone, so learning from it is
a scalar Kalman step; only the passing of time has to take the two apart. All is in rating points.
"""

from __future__ import annotations

from math import isnan, sqrt
from typing import TYPE_CHECKING

from prowess.kernel import bounded
from prowess.rating import DEVIATION, GAMES, LAST_PLAYED, OWN, VALUE, Rating, Row
from prowess.systems.adaptive import game

if TYPE_CHECKING:
    from prowess.systems.adaptive import Adaptive

CONTEXTS = 4
HELD, FORM, FORM_SHARE, FORM_VARIANCE, PACE, TREND, OPPOSITION, ACTIVITY, CAREER, PRACTICE = range(OWN, OWN + 10)
FIRST_SLOT = OWN + 10
_OFFSET, _KNOWN, _SLOT_WIDTH = 1, 2, 3
"""A context's slot holds its code, the player's offset there, and the share of the doubt that is gone."""
_END = FIRST_SLOT + CONTEXTS * _SLOT_WIDTH

LEAST_SHOWN = 0.25
"""The share of what the bare result earns that the value shows, whatever else the match says."""

_CONTEXT_MEMORY = 0.997
"""What is known of an offset fades by this factor with each game, so that it never freezes."""
_RUST_DAYS = 150.0
_FORGOTTEN_DAYS = 3650.0
"""After this long a break a player is as unknown as a newcomer, however slow the game's pace."""
_ACTIVITY_DAYS = 22.0
"""The break that halves a player's count of recent games."""
_NOVICE_GAMES = 11.0
_UNDATED_DAYS = 7.0
"""The time taken to lie between two games of a player where there are no dates."""
_LEAST_VARIANCE = 1e-9


class AdaptiveRating(Rating):
    __slots__ = ()
    own = (
        "held", "form", "form_share", "form_variance", "pace", "trend", "opposition", "activity", "career", "practice",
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


def debut(p: Adaptive, learnt: Row, row: Row) -> None:
    row[VALUE], row[DEVIATION], row[PACE] = p.start + learnt[game.START], p.deviation, learnt[game.PACE]
    row[FORM_SHARE] = (p.form / p.deviation) ** 2
    row[FORM_VARIANCE] = p.form * p.form * (1.0 - row[FORM_SHARE])


def age(p: Adaptive, learnt: Row, row: Row, days: float) -> None:
    variance = _let_pass(p, row, row[DEVIATION] * row[DEVIATION], days)
    gone = min(days * (1.0 / _FORGOTTEN_DAYS), 1.0)
    variance += (p.deviation * gone * gone) ** 2
    row[DEVIATION] = max(row[DEVIATION], min(p.deviation, sqrt(variance)))
    if p.rust > 0.0:
        absence = days / (days + _RUST_DAYS)
        row[VALUE] -= p.rust * absence * absence * (row[VALUE] - p.start - learnt[game.START])


def _let_pass(p: Adaptive, row: Row, variance: float, days: float) -> float:
    """Fades the form, and gives the variance of the strength once skill and form have wandered."""
    row[CAREER] += days
    row[ACTIVITY] *= _ACTIVITY_DAYS / (_ACTIVITY_DAYS + days)
    lost = days / (days + p.form_days)
    kept = 1.0 - lost
    row[VALUE] -= lost * row[FORM]
    row[FORM] *= kept

    covariance = row[FORM_SHARE] * variance
    form_variance = row[FORM_VARIANCE] + row[FORM_SHARE] * covariance
    fresh = row[PACE] * p.form * p.form * (1.0 - kept * kept)
    grown = variance + lost * (lost * form_variance - 2.0 * covariance) + fresh + row[PACE] * p.daily_variance * days
    grown = max(variance, min(grown, p.deviation * p.deviation), _LEAST_VARIANCE)
    covariance = kept * (covariance - lost * form_variance) + fresh
    row[FORM_SHARE] = bounded(covariance / grown, 0.0, 1.0)
    row[FORM_VARIANCE] = max(0.0, kept * kept * form_variance + fresh - row[FORM_SHARE] * covariance)
    return grown


def strength(row: Row) -> float:
    return row[VALUE] + row[HELD]


def novice(row: Row) -> float:
    """1 for a newcomer, falling over some tens of games."""
    return _NOVICE_GAMES / (_NOVICE_GAMES + row[GAMES])


def _slot(row: Row, context: float) -> int:
    """The context's slot, or else the least known one, which it would take over."""
    spare = FIRST_SLOT
    for slot in range(FIRST_SLOT, _END, _SLOT_WIDTH):
        if row[slot] == context:
            return slot
        if row[slot + _KNOWN] < row[spare + _KNOWN]:
            spare = slot
    return spare


def belief(p: Adaptive, row: Row, context: float) -> tuple[float, float]:
    """The mean and the variance of the player's strength in a context."""
    mean, variance = strength(row), row[DEVIATION] * row[DEVIATION]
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


def learn(p: Adaptive, learnt: Row, row: Row, context: float, push: float, information: float) -> None:
    """Moves the belief by the slope and the curvature of the log evidence. `show` then moves the value."""
    if context != 0.0:
        _learn_context(p, row, context, push, information)
    variance = row[DEVIATION] * row[DEVIATION]
    change = variance * push
    row[HELD] += change
    row[FORM] += row[FORM_SHARE] * change
    row[OPPOSITION] -= change
    row[ACTIVITY] += 1.0
    row[PACE] = learnt[game.PACE]
    doubt_left = 1.0 - variance * information
    # A novice's changes are owed to the prior, and a regular's go as the root of the pace.
    row[TREND] = doubt_left * row[TREND] + 0.5 * (1.0 - novice(row)) * change
    variance *= doubt_left
    if isnan(row[LAST_PLAYED]) and row[GAMES] > 0.0:
        shown = row[VALUE]
        variance = _let_pass(p, row, variance, _UNDATED_DAYS)
        row[VALUE], row[HELD] = shown, row[HELD] + row[VALUE] - shown
    row[DEVIATION] = sqrt(max(variance, min(variance + p.step * p.step, p.deviation * p.deviation), 0.0))


def show(row: Row, score: float, least: float) -> None:
    """Brings the value to the strength, but up by `least` or more after a win, and down after a loss."""
    change = row[HELD]
    change = max(change, least) if score == 1.0 else min(change, -least) if score == 0.0 else change
    row[VALUE] += change
    row[HELD] -= change
