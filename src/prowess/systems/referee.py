"""One match from start to finish, the same way for every system, in single calls and in replays."""

from collections.abc import Callable
from math import inf, isnan, nan
from typing import Any, NamedTuple

from prowess.kernel import Forecast, Kernel, Outcome, Setting, Team, order, places_of
from prowess.model.times import DAY
from prowess.rating import BOMBS, DEVIATION, GAMES, LAST_PLAYED, LAST_QUIT, VALUE, Row
from prowess.systems.conduct import (
    AS_GUEST,
    BOMBS_PER_DISCONNECT,
    FORGIVEN,
    FREE_BOMBS,
    LEFT,
    MAX_BOMBS,
    PENALISED,
    RATED,
    SURE_WIN,
    TOO_SHORT,
    count_game,
    judge,
    line_up,
    tallies,
)


class Report(NamedTuple):
    """A match as reported. `sides` and `marks` are per participant, `places` and `points` per side."""

    sides: list[int]
    marks: list[int]
    places: list[float]
    points: list[float]
    setting: Setting
    time: float
    duration: float


class Referee(NamedTuple):
    arrive: Callable[[Any, Row, Row, float], None]
    """arrive(p, learnt, row, time): bring a row up to the start of a match."""
    duel: Callable[[Any, Row, Row, Row, float, float, Setting], Forecast]
    """The kernel's `duel`, or its equal made of `odds` and `rate`."""
    odds: Callable[[Any, Row, Team, Team, Setting], Forecast]
    play: Callable[[Any, Row, list[Team], list[float], list[float], Setting, float], None]
    """play(p, learnt, teams, places, points, setting, time): rate and count a match that all play to its end."""
    settle: Callable[[Any, Row, list[Row], Report], tuple[Forecast, list[int], list[float]]]
    """settle(p, learnt, rows, report): any match. Gives the forecast, and each one's verdict and value before."""


def duel_margin(score: float, lead: float) -> float:
    """The lead in points, or NaN where it contradicts the result."""
    return lead if (lead > 0.0) == (score > 0.5) and (lead < 0.0) == (score < 0.5) else nan


def agreeing_points(places: list[float], points: list[float]) -> list[float]:
    """The points, or none where any is missing or they contradict the places."""
    if len(points) > 0:
        ranked = order(places)
        for position in range(1, len(ranked)):
            upper, lower = ranked[position - 1], ranked[position]
            score = 0.5 if places[upper] == places[lower] else 1.0
            if isnan(duel_margin(score, points[upper] - points[lower])):
                return points[:0]
    return points


def overwrite(row: Row, source: Row) -> None:
    for column in range(len(row)):
        row[column] = source[column]


def referee_for(kernel: Kernel) -> Referee:
    debut, odds, rate, age = kernel.debut, kernel.odds, kernel.rate, kernel.age

    def arrive(p: Any, learnt: Row, row: Row, time: float) -> None:
        if time > row[LAST_PLAYED]:
            age(p, learnt, row, (time - row[LAST_PLAYED]) * (1.0 / DAY))
        elif isnan(row[VALUE]):
            debut(p, learnt, row)

    def duel(p: Any, learnt: Row, a: Row, b: Row, score: float, margin: float, setting: Setting) -> Forecast:
        forecast = odds(p, learnt, [a], [b], setting)
        places = list(places_of(score))
        points = [margin, 0.0][: 0 if isnan(margin) else 2]
        rate(p, learnt, [[a], [b]], Outcome(places, points, 1.0, max(places)), setting)
        return forecast

    def play(
        p: Any, learnt: Row, teams: list[Team], places: list[float], points: list[float], setting: Setting, time: float
    ) -> None:
        rate(p, learnt, teams, Outcome(places, agreeing_points(places, points), min(places), max(places)), setting)
        defuse = bool(p.uses_bombs)
        for side, score in enumerate(tallies(places)):
            for row in teams[side]:
                count_game(row, score, time, defuse)

    def lose_to_weakest(p: Any, learnt: Row, row: Row, context: float) -> None:
        setting = Setting(0.0, context)
        weakest = row.copy()
        weakest[VALUE], weakest[DEVIATION], weakest[GAMES] = p.lowest, 0.0, 1e6
        if p.lowest == -inf:
            near, far = 0.0, 1e9
            for _ in range(80):
                gap = (near + far) / 2.0
                weakest[VALUE] = row[VALUE] - gap
                if odds(p, learnt, [row], [weakest], setting)[0] < SURE_WIN:
                    near = gap
                else:
                    far = gap
        rate(p, learnt.copy(), [[row], [weakest]], Outcome([2.0, 1.0], [0.0][:0], 1.0, 2.0), setting)

    def forfeit(p: Any, learnt: Row, rows: list[Row], verdicts: list[int], report: Report) -> list[Row]:
        """The rows, in which each leaver's is what placing their side last would make it."""
        worst = rows.copy()
        last_place = rows
        last_side = -1
        for seat, side in enumerate(report.sides):
            if verdicts[seat] == PENALISED:
                if side != last_side:
                    last_side, last_place = side, [row.copy() for row in rows]
                    places = report.places.copy()
                    places[side] = max(places) + 1.0
                    # A side that lost anyway keeps its margin, so that the two results are one.
                    points = agreeing_points(places, report.points)
                    teams, outcome, setting = line_up(
                        last_place, report.sides, verdicts, places, points, report.setting
                    )
                    rate(p, learnt.copy(), teams, outcome, setting)
                worst[seat] = last_place[seat]
        return worst

    def forecast_for(p: Any, learnt: Row, rows: list[Row], verdicts: list[int], report: Report) -> Forecast:
        if len(report.places) != 2:
            return nan, nan
        split = report.sides.index(1)
        first, second = members(rows, verdicts, 0, split), members(rows, verdicts, split, len(rows))
        return odds(p, learnt, first, second, report.setting)

    def settle(p: Any, learnt: Row, stored: list[Row], report: Report) -> tuple[Forecast, list[int], list[float]]:
        verdicts = judge(p, report.sides, report.marks, report.duration)
        # Work on copies: time must not pass twice for a player who turns out not to be rated.
        rows = [row.copy() for row in stored]
        for seat, row in enumerate(rows):
            arrive(p, learnt, row, report.time)
            if isnan(stored[seat][VALUE]) and verdicts[seat] != AS_GUEST:
                overwrite(stored[seat], row)
        before = [row[VALUE] for row in rows]
        forecast = forecast_for(p, learnt, rows, verdicts, report)

        penalties = [seat for seat in range(len(rows)) if verdicts[seat] == FORGIVEN and rows[seat][BOMBS] > FREE_BOMBS]
        for seat in penalties:
            lose_to_weakest(p, learnt, rows[seat], report.setting.context)
        if min(verdicts) <= PENALISED:
            worst = forfeit(p, learnt, rows, verdicts, report)
            points = agreeing_points(report.places, report.points)
            teams, outcome, setting = line_up(rows, report.sides, verdicts, report.places, points, report.setting)
            rate(p, learnt, teams, outcome, setting)
            for seat in range(len(rows)):
                if worst[seat][VALUE] < rows[seat][VALUE]:
                    rows[seat] = worst[seat]
        stayed = [inf] * len(report.places)
        for seat, side in enumerate(report.sides):
            if verdicts[seat] != FORGIVEN:
                stayed[side] = report.places[side]
        scores = tallies(stayed)
        for seat in penalties:
            verdicts[seat] = PENALISED

        for seat, verdict in enumerate(verdicts):
            row = stored[seat]
            if verdict <= PENALISED:
                overwrite(row, rows[seat])
                score = scores[report.sides[seat]] if verdict == RATED else 0.0
                count_game(row, score, report.time, bool(p.uses_bombs) and verdict == RATED)
            else:
                before[seat] = row[VALUE]
            if report.marks[seat] == LEFT and verdict != TOO_SHORT:
                if not isnan(report.time):
                    row[LAST_QUIT] = report.time
                if p.uses_bombs:
                    row[BOMBS] = min(MAX_BOMBS, row[BOMBS] + BOMBS_PER_DISCONNECT)
        return forecast, verdicts, before

    return Referee(arrive, kernel.duel or duel, odds, play, settle)


def members(rows: list[Row], verdicts: list[int], start: int, stop: int) -> Team:
    """A side without its guests, unless it has nobody else."""
    team = [rows[seat] for seat in range(start, stop) if verdicts[seat] != AS_GUEST]
    return team if len(team) > 0 else rows[start:stop]
