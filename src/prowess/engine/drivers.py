"""The loops over a history. Like kernels, they run on lists as they are, and on arrays compiled."""

from collections.abc import Callable
from functools import cache
from math import isnan, nan
from typing import Any, NamedTuple

from prowess.kernel import Details, Setting, Team, places_of
from prowess.rating import DEVIATION, VALUE, Row
from prowess.systems.conduct import RATED, Scorecard, count_game, duel_margin
from prowess.systems.referee import Referee, overwrite

Column = Any
"""A list or an array. An optional one is empty where the history lacks it."""

Span = tuple[int, int]
"""The first match to rate, and the one to stop at."""

VERDICT, DRIFT, BEFORE, AFTER = range(4)
"""The columns of a history. The player's row after the match, or its first columns, starts at AFTER."""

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


class Extras(NamedTuple):
    """What only some histories have. All but `marks` are optional."""

    marks: Column
    """Per participant, the bits LEFT and GUEST."""
    weight: Column
    """Per match."""
    played: Column
    party: Column
    """Per participant; NaN for one who came alone."""
    figures: Column
    """The code of each statistic."""
    stats: Column
    """Per participant and then figure; NaN where there is none."""


class Output(NamedTuple):
    """What a replay writes: forecasts per match, and two optional tables with a row per participant."""

    expected: Column
    draw: Column
    history: Column
    arrivals: Column
    """Per participant, their value and deviation as the match began, whether or not it was then rated."""


class Drivers(NamedTuple):
    duels: Callable[..., None]
    tables: Callable[..., None]
    deviations: Callable[..., None]


def prefetch(rows: Column, player: int) -> None:
    """Compiled, this asks the processor to fetch a row that is needed soon."""


def _optional(column: Column, index: int, absent: float) -> float:
    return float(column[index]) if len(column) > 0 else absent


def _setting(when: Circumstances, match: int) -> Setting:
    return Setting(_optional(when.home, match, 0.0), _optional(when.context, match, 0.0), True)


def _note_before(entry: Row, verdict: int, earlier: float, before: float) -> None:
    entry[VERDICT], entry[DRIFT], entry[BEFORE] = verdict, 0.0 if isnan(earlier) else before - earlier, before


def _note_after(entry: Row, row: Row) -> None:
    for column in range(AFTER, len(entry)):
        entry[column] = row[column - AFTER]


def _is_irregular(p: Any, extras: Extras, match: int, first: int, end: int, duration: float) -> bool:
    """Whether the match needs more than the quick way of rating."""
    for seat in range(first, end):
        if extras.marks[seat] > 0 or _optional(extras.played, seat, 1.0) != 1.0:
            return True
        if not isnan(_optional(extras.party, seat, nan)):
            return True
    for cell in range(first * len(extras.figures), end * len(extras.figures)):
        if not isnan(extras.stats[cell]):
            return True
    return bool(duration < p.min_duration or _optional(extras.weight, match, 1.0) != 1.0)


def _particulars(extras: Extras, match: int, first: int, end: int) -> tuple[list[int], Details]:
    """The marks and the details of one match."""
    width = len(extras.figures)
    return [extras.marks[seat] + 0 for seat in range(first, end)], Details(
        _optional(extras.weight, match, 1.0),
        [_optional(extras.played, seat, 1.0) for seat in range(first, end)],
        [_optional(extras.party, seat, nan) for seat in range(first, end)],
        [float(extras.figures[figure]) for figure in range(width)],
        [float(extras.stats[cell]) for cell in range(first * width, end * width)],
    )


# `extras` is None where a history has none, and Numba then leaves out all the code that reads them.
# Adding 0 widens a compiled column's small integers, so that one compiled referee serves both layouts.
@cache
def drivers_for(referee: Referee) -> Drivers:
    arrive, duel, odds, _, play, settle = referee

    def note_arrival(p: Any, learnt: Row, stored: Row, time: float, entry: Row) -> None:
        row = stored.copy()
        arrive(p, learnt, row, time)
        overwrite(entry, row)

    def seat_down(p: Any, learnt: Row, row: Row, time: float, out: Output, seat: int) -> None:
        earlier = row[VALUE]
        arrive(p, learnt, row, time)
        if len(out.history) > 0:
            _note_before(out.history[seat], RATED, earlier, row[VALUE])

    def judged(p: Any, learnt: Row, seated: list[Row], card: Scorecard, out: Output, match: int, first: int) -> None:
        earlier = [row[VALUE] for row in seated]
        (out.expected[match], out.draw[match]), verdicts, before = settle(p, learnt, seated, card)
        if len(out.history) > 0:
            for seat in range(len(seated)):
                _note_before(out.history[first + seat], verdicts[seat], earlier[seat], before[seat])

    def duels(
        p: Any, learnt: Row, rows: Column, when: Circumstances, games: Duels, extras: Any, out: Output, span: Span
    ) -> None:
        start, stop = span
        for match in range(start, stop):
            if match + _LOOK_AHEAD < stop:
                prefetch(rows, games.a[match + _LOOK_AHEAD])
                prefetch(rows, games.b[match + _LOOK_AHEAD])
            a, b, score, first = rows[games.a[match]], rows[games.b[match]], games.score[match], 2 * match
            time, duration = _optional(when.time, match, nan), _optional(when.duration, match, nan)
            lead, setting = _optional(games.lead, match, nan), _setting(when, match)
            if len(out.arrivals) > 0:
                note_arrival(p, learnt, a, time, out.arrivals[first])
                note_arrival(p, learnt, b, time, out.arrivals[first + 1])
            if extras is not None and _is_irregular(p, extras, match, first, first + 2, duration):
                marks, details = _particulars(extras, match, first, first + 2)
                card = Scorecard([0, 1], marks, list(places_of(score)), [lead, 0.0], setting, time, duration, details)
                judged(p, learnt, [a, b], card, out, match, first)
            else:
                seat_down(p, learnt, a, time, out, first)
                seat_down(p, learnt, b, time, out, first + 1)
                margin = duel_margin(score, lead) if len(games.lead) > 0 else nan
                out.expected[match], out.draw[match] = duel(p, learnt, a, b, score, margin, setting)
                count_game(a, score, time, bool(p.uses_bombs))
                count_game(b, 1.0 - score, time, bool(p.uses_bombs))
            if len(out.history) > 0:
                _note_after(out.history[first], a)
                _note_after(out.history[first + 1], b)

    def tables(
        p: Any, learnt: Row, rows: Column, when: Circumstances, seats: Seats, extras: Any, out: Output, span: Span
    ) -> None:
        for match in range(span[0], span[1]):
            first, end = seats.starts[match], seats.starts[match + 1]
            time, duration = _optional(when.time, match, nan), _optional(when.duration, match, nan)
            leaders = [seat for seat in range(first, end) if seat == first or seats.side[seat] != seats.side[seat - 1]]
            places = [float(seats.place[seat]) for seat in leaders]
            points = [float(seats.points[seat]) for seat in leaders if len(seats.points) > 0]
            setting = _setting(when, match)
            if len(out.arrivals) > 0:
                for seat in range(first, end):
                    note_arrival(p, learnt, rows[seats.player[seat]], time, out.arrivals[seat])
            if extras is not None and _is_irregular(p, extras, match, first, end, duration):
                sides = [seats.side[seat] + 0 for seat in range(first, end)]
                marks, details = _particulars(extras, match, first, end)
                card = Scorecard(sides, marks, places, points, setting, time, duration, details)
                judged(p, learnt, [rows[seats.player[seat]] for seat in range(first, end)], card, out, match, first)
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
            if len(out.history) > 0:
                for seat in range(first, end):
                    _note_after(out.history[seat], rows[seats.player[seat]])

    def deviations(p: Any, learnt: Row, rows: Column, time: float, out: Column) -> None:
        row = rows[0].copy()
        for player in range(len(rows)):
            overwrite(row, rows[player])
            arrive(p, learnt, row, time)
            out[player] = row[DEVIATION]

    return Drivers(duels, tables, deviations)
