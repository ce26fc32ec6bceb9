"""The loops over a history. Like kernels, they run on lists as they are, and on arrays compiled."""

from collections.abc import Callable
from functools import cache
from math import isnan, nan
from typing import Any, NamedTuple

from prowess.kernel import Setting, Team, places_of
from prowess.rating import DEVIATION, VALUE, Row
from prowess.systems.conduct import RATED, count_game
from prowess.systems.referee import Referee, Report, duel_margin, overwrite

Column = Any
"""A list or an array. An optional one is empty where the history lacks it."""

Span = tuple[int, int]
"""The first match to rate, and the one to stop at."""

VERDICT, DRIFT, BEFORE, AFTER = range(4)
"""The columns of a trail. From AFTER on stands the start of the player's row after the match."""

_LOOK_AHEAD = 8


class Circumstances(NamedTuple):
    """Optional, per match."""

    time: Column
    home: Column
    context: Column
    duration: Column


class Duels(NamedTuple):
    """Per match; the lead in points is optional."""

    a: Column
    b: Column
    score: Column
    lead: Column


class Seats(NamedTuple):
    """Where each match's participants start, then per participant; points are optional."""

    starts: Column
    player: Column
    side: Column
    place: Column
    points: Column


class Record(NamedTuple):
    """What a replay writes: forecasts per match, and optionally a trail and `learnt` per match."""

    expected: Column
    draw: Column
    trail: Column
    learnt: Column


class Drivers(NamedTuple):
    duels: Callable[..., None]
    tables: Callable[..., None]
    deviations: Callable[..., None]


def prefetch(rows: Column, player: int) -> None:
    """Compiled, this asks the processor to fetch a row that is needed soon."""


def _optional(column: Column, index: int, absent: float) -> float:
    return float(column[index]) if len(column) > 0 else absent


def _setting(when: Circumstances, match: int) -> Setting:
    return Setting(_optional(when.home, match, 0.0), _optional(when.context, match, 0.0))


def _note_before(entry: Row, verdict: int, earlier: float, before: float) -> None:
    entry[VERDICT], entry[DRIFT], entry[BEFORE] = verdict, 0.0 if isnan(earlier) else before - earlier, before


def _note_after(entry: Row, row: Row) -> None:
    for column in range(AFTER, len(entry)):
        entry[column] = row[column - AFTER]


def _is_irregular(p: Any, marks: Column, first: int, end: int, duration: float) -> bool:
    marked = 0
    for seat in range(first, end):
        marked |= marks[seat]
    return bool(marked > 0 or duration < p.min_duration)


# In the drivers, `marks` holds each participant's LEFT and GUEST bits. It is None where no rule of conduct
# can apply, which spares compiling those rules. `+ 0` widens a compiled column's small integers, so that
# one compiled referee serves both layouts.
@cache
def drivers_for(referee: Referee) -> Drivers:
    arrive, duel, odds, play, settle = referee

    def seat_down(p: Any, learnt: Row, row: Row, time: float, out: Record, seat: int) -> None:
        earlier = row[VALUE]
        arrive(p, learnt, row, time)
        if len(out.trail) > 0:
            _note_before(out.trail[seat], RATED, earlier, row[VALUE])

    def judged(p: Any, learnt: Row, seated: list[Row], report: Report, out: Record, match: int, first: int) -> None:
        earlier = [row[VALUE] for row in seated]
        (out.expected[match], out.draw[match]), verdicts, before = settle(p, learnt, seated, report)
        if len(out.trail) > 0:
            for seat in range(len(seated)):
                _note_before(out.trail[first + seat], verdicts[seat], earlier[seat], before[seat])

    def duels(
        p: Any, learnt: Row, rows: Column, when: Circumstances, games: Duels, marks: Column, out: Record, span: Span
    ) -> None:
        start, stop = span
        for match in range(start, stop):
            if match + _LOOK_AHEAD < stop:
                prefetch(rows, games.a[match + _LOOK_AHEAD])
                prefetch(rows, games.b[match + _LOOK_AHEAD])
            a, b, score, first = rows[games.a[match]], rows[games.b[match]], games.score[match], 2 * match
            time, duration = _optional(when.time, match, nan), _optional(when.duration, match, nan)
            lead, setting = _optional(games.lead, match, nan), _setting(when, match)
            if marks is not None and _is_irregular(p, marks, first, first + 2, duration):
                pair, places = [marks[first] + 0, marks[first + 1] + 0], list(places_of(score))
                report = Report([0, 1], pair, places, [lead, 0.0], setting, time, duration)
                judged(p, learnt, [a, b], report, out, match, first)
            else:
                seat_down(p, learnt, a, time, out, first)
                seat_down(p, learnt, b, time, out, first + 1)
                margin = duel_margin(score, lead) if len(games.lead) > 0 else nan
                out.expected[match], out.draw[match] = duel(p, learnt, a, b, score, margin, setting)
                count_game(a, score, time, bool(p.uses_bombs))
                count_game(b, 1.0 - score, time, bool(p.uses_bombs))
            if len(out.trail) > 0:
                _note_after(out.trail[first], a)
                _note_after(out.trail[first + 1], b)
            if len(out.learnt) > 0:
                overwrite(out.learnt[match], learnt)

    def tables(
        p: Any, learnt: Row, rows: Column, when: Circumstances, seats: Seats, marks: Column, out: Record, span: Span
    ) -> None:
        for match in range(span[0], span[1]):
            first, end = seats.starts[match], seats.starts[match + 1]
            time, duration = _optional(when.time, match, nan), _optional(when.duration, match, nan)
            leaders = [seat for seat in range(first, end) if seat == first or seats.side[seat] != seats.side[seat - 1]]
            places = [float(seats.place[seat]) for seat in leaders]
            points = [float(seats.points[seat]) for seat in leaders if len(seats.points) > 0]
            setting = _setting(when, match)
            if marks is not None and _is_irregular(p, marks, first, end, duration):
                sides = [seats.side[seat] + 0 for seat in range(first, end)]
                report = Report(
                    sides, [marks[seat] + 0 for seat in range(first, end)], places, points, setting, time, duration
                )
                judged(p, learnt, [rows[seats.player[seat]] for seat in range(first, end)], report, out, match, first)
            else:
                teams: list[Team] = []
                for seat in range(first, end):
                    if seat + _LOOK_AHEAD < len(seats.player):
                        prefetch(rows, seats.player[seat + _LOOK_AHEAD])
                    row = rows[seats.player[seat]]
                    seat_down(p, learnt, row, time, out, seat)
                    if seats.side[seat] == len(teams):
                        teams.append([row])
                    else:
                        teams[-1].append(row)
                forecast = odds(p, learnt, teams[0], teams[1], setting) if len(teams) == 2 else (nan, nan)
                out.expected[match], out.draw[match] = forecast
                play(p, learnt, teams, places, points, setting, time)
            if len(out.trail) > 0:
                for seat in range(first, end):
                    _note_after(out.trail[seat], rows[seats.player[seat]])
            if len(out.learnt) > 0:
                overwrite(out.learnt[match], learnt)

    def deviations(p: Any, learnt: Row, rows: Column, time: float, out: Column) -> None:
        row = rows[0].copy()
        for player in range(len(rows)):
            overwrite(row, rows[player])
            arrive(p, learnt, row, time)
            out[player] = row[DEVIATION]

    return Drivers(duels, tables, deviations)
