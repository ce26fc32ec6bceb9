"""The multi-player Elo of Three Rings' Parlor library, in its 32-bit arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, nan

from prowess.kernel import (
    Forecast,
    Kernel,
    Outcome,
    Setting,
    Team,
    bounded,
    float32,
    order,
    sigmoid,
    with_draws,
)
from prowess.model.errors import InvalidInputError
from prowess.model.match import listed
from prowess.model.numbers import number
from prowess.rating import GAMES, VALUE, Rating, Row
from prowess.systems import elo
from prowess.systems.base import Classic
from prowess.systems.field import EXACT_FIELD
from prowess.systems.parameters import derived, preset

START, LOWEST, HIGHEST = 1200.0, 1000.0, 3000.0
PROVISIONAL_GAMES = 20


def compute_adjustment(score: float, opponent_value: float, rating: Rating) -> float:
    """What a game against one opponent is worth to the rating, before rounding."""
    row = _row(rating)
    return _adjustment(row, number(score, "a score", 0, 1), row[VALUE] - number(opponent_value, "a rating"))


def compute_rating(seats: Sequence[Rating | None], index: int, score: float) -> int | None:
    """The new rating of the player in seat `index`, or None if every other seat is empty."""
    seats = listed(seats, "seats")
    if index not in range(len(seats)) or seats[index] is None:
        raise InvalidInputError(f"there is no player in seat {index!r}")
    score = number(score, "a score", 0, 1)
    rows = [_row(seat) for seat in seats if seat is not None]
    if len(rows) < 2:
        return None
    player = sum(seat is not None for seat in seats[:index])
    return int(_new_value(rows, [0.0] * len(rows), player, score))


def _row(rating: Rating) -> Row:
    if not isinstance(rating, Rating):
        raise InvalidInputError(f"{rating!r} is not a rating: see system.rating()")
    return rating.to_row()


def _adjustment(row: Row, score: float, lead: float) -> float:
    value = row[VALUE]
    k = 64.0 if row[GAMES] < PROVISIONAL_GAMES else 32.0 if value < 2100.0 else 24.0 if value < 2400.0 else 16.0
    return float32(k * float32(float32(score) - float32(1.0 / float32(elo.power32(lead) + 1.0))))


def _lead(row: Row, rival: Row) -> float:
    capped = row[GAMES] >= PROVISIONAL_GAMES > rival[GAMES]
    return row[VALUE] - (min(rival[VALUE], START) if capped else rival[VALUE])


def _adjusted(row: Row, adjustment: float) -> float:
    return bounded(float(floor(float32(row[VALUE] + adjustment) + 0.5)), LOWEST, HIGHEST)


def _new_value(rows: list[Row], bonuses: list[float], player: int, score: float) -> float:
    row = rows[player]
    total = adjustment = 0.0
    last_lead = nan
    for seat, rival in enumerate(rows):
        if seat != player:
            lead = _lead(row, rival) + bonuses[player] - bonuses[seat]
            if lead != last_lead:
                last_lead, adjustment = lead, _adjustment(row, score, lead)
            total = float32(total + adjustment)
    return _adjusted(row, float32(total / (len(rows) - 1)))


def _debut(p: Parlor, learnt: Row, row: Row) -> None:
    row[VALUE] = START


def _duel(p: Parlor, learnt: Row, a: Row, b: Row, score: float, margin: float, setting: Setting) -> Forecast:
    bonus = setting.home * p.advantage
    forecast = with_draws(sigmoid((a[VALUE] - b[VALUE] + bonus) * elo.LOGITS_PER_POINT), p.draw_rate)
    change_a, change_b = (
        _adjustment(a, score, _lead(a, b) + bonus),
        _adjustment(b, 1.0 - score, _lead(b, a) - bonus),
    )
    a[VALUE], b[VALUE] = _adjusted(a, change_a), _adjusted(b, change_b)
    return forecast


def _rate(p: Parlor, learnt: Row, teams: list[Team], outcome: Outcome, setting: Setting) -> None:
    seats = [(side, row) for side in range(len(teams)) for row in teams[side]]
    if len(seats) > EXACT_FIELD:
        # Sorting brings equal players together, so that each kind is worked out once.
        kinds = [row[VALUE] + 0.5 * (row[GAMES] < PROVISIONAL_GAMES) for _, row in seats]
        seats = [seats[seat] for seat in order(kinds)]
    rows = [row for _, row in seats]
    bonuses = [setting.home * p.advantage if side == 0 else 0.0 for side, _ in seats]
    values = [0.0] * len(rows)
    last_kind = (nan, False, nan, nan)
    for seat, (side, row) in enumerate(seats):
        score = 0.5 if outcome.best == outcome.worst else 1.0 if outcome.places[side] == outcome.best else 0.0
        kind = (row[VALUE], row[GAMES] < PROVISIONAL_GAMES, score, bonuses[seat])
        values[seat] = values[seat - 1] if kind == last_kind else _new_value(rows, bonuses, seat, score)
        last_kind = kind
    for seat, row in enumerate(rows):
        row[VALUE] = values[seat]


@dataclass(frozen=True, kw_only=True)
class Parlor(Classic):
    """Parlor's multi-player Elo: whole ratings from 1000 to 3000, wary of provisional players."""

    name = "parlor"
    kernel = Kernel(_debut, elo.odds, _rate, duel=_duel)

    provisional_games: int = preset(Classic, "provisional_games", PROVISIONAL_GAMES)
    whole: bool = derived(True)
    lowest: float = derived(LOWEST)
    highest: float = derived(HIGHEST)
    rates_team_mates: bool = derived(True)
