"""The loops over a history. Like kernels, they run on lists as they are, and on arrays compiled."""

from collections.abc import Callable
from functools import cache
from math import isnan, nan
from typing import Any, NamedTuple

from prowess.conduct import RATED, count_game
from prowess.kernel import Setting
from prowess.rating import DEVIATION, VALUE, Row
from prowess.referee import Referee, Report, duel_margin, overwrite

Column = Any
"""A list or an array. An optional one is empty where the history lacks it."""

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
    """Where each match's participants start, then per participant; points and marks are optional."""

    starts: Column
    player: Column
    side: Column
    place: Column
    points: Column
    marks: Column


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


def _note(entry: Row, verdict: int, earlier: float, before: float, row: Row) -> None:
    entry[VERDICT], entry[DRIFT], entry[BEFORE] = verdict, 0.0 if isnan(earlier) else before - earlier, before
    for column in range(AFTER, len(entry)):
        entry[column] = row[column - AFTER]


# Below, `+ 0` widens a compiled column's small integers, so that one compiled referee serves both layouts.
@cache
def drivers_for(referee: Referee) -> Drivers:
    arrive, duel, settle = referee

    def table(p: Any, learnt: Row, seated: list[Row], report: Report, out: Record, match: int, first_seat: int) -> None:
        earlier = [row[VALUE] for row in seated]
        (out.expected[match], out.draw[match]), verdicts, before = settle(p, learnt, seated, report)
        if len(out.trail) > 0:
            for seat, row in enumerate(seated):
                _note(out.trail[first_seat + seat], verdicts[seat], earlier[seat], before[seat], row)

    def duels(
        p: Any,
        learnt: Row,
        rows: Column,
        when: Circumstances,
        games: Duels,
        marks: Column,
        out: Record,
        start: int,
        stop: int,
    ) -> None:
        """`marks` is None where all play to the end, which spares compiling the rules of conduct."""
        for match in range(start, stop):
            if match + _LOOK_AHEAD < stop:
                prefetch(rows, games.a[match + _LOOK_AHEAD])
                prefetch(rows, games.b[match + _LOOK_AHEAD])
            a, b, score = rows[games.a[match]], rows[games.b[match]], games.score[match]
            time, lead, setting = (
                _optional(when.time, match, nan),
                _optional(games.lead, match, nan),
                _setting(when, match),
            )
            duration = _optional(when.duration, match, nan)
            if marks is not None and (marks[2 * match] or marks[2 * match + 1] or duration < p.min_duration):
                pair = [marks[2 * match] + 0, marks[2 * match + 1] + 0]
                places = [1.0 + (score < 0.5), 1.0 + (score > 0.5)]
                table(
                    p,
                    learnt,
                    [a, b],
                    Report([0, 1], pair, places, [lead, 0.0], setting, time, duration),
                    out,
                    match,
                    2 * match,
                )
            else:
                earlier_a, earlier_b = a[VALUE], b[VALUE]
                arrive(p, learnt, a, time)
                arrive(p, learnt, b, time)
                before_a, before_b = a[VALUE], b[VALUE]
                margin = duel_margin(score, lead) if len(games.lead) > 0 else nan
                out.expected[match], out.draw[match] = duel(p, learnt, a, b, score, margin, setting)
                count_game(a, score, time, bool(p.uses_bombs))
                count_game(b, 1.0 - score, time, bool(p.uses_bombs))
                if len(out.trail) > 0:
                    _note(out.trail[2 * match], RATED, earlier_a, before_a, a)
                    _note(out.trail[2 * match + 1], RATED, earlier_b, before_b, b)
            if len(out.learnt) > 0:
                overwrite(out.learnt[match], learnt)

    def tables(
        p: Any,
        learnt: Row,
        rows: Column,
        when: Circumstances,
        seats: Seats,
        out: Record,
        start: int,
        stop: int,
    ) -> None:
        for match in range(start, stop):
            first, end = seats.starts[match], seats.starts[match + 1]
            leaders = [seat for seat in range(first, end) if seat == first or seats.side[seat] != seats.side[seat - 1]]
            report = Report(
                [seats.side[seat] + 0 for seat in range(first, end)],
                [int(_optional(seats.marks, seat, 0.0)) for seat in range(first, end)],
                [float(seats.place[seat]) for seat in leaders],
                [float(seats.points[seat]) for seat in leaders if len(seats.points) > 0],
                _setting(when, match),
                _optional(when.time, match, nan),
                _optional(when.duration, match, nan),
            )
            table(p, learnt, [rows[seats.player[seat]] for seat in range(first, end)], report, out, match, first)
            if len(out.learnt) > 0:
                overwrite(out.learnt[match], learnt)

    def deviations(p: Any, learnt: Row, rows: Column, time: float, out: Column) -> None:
        row = rows[0].copy()
        for player in range(len(rows)):
            overwrite(row, rows[player])
            arrive(p, learnt, row, time)
            out[player] = row[DEVIATION]

    return Drivers(duels, tables, deviations)
