"""Runs a system through matches: plain where they are few, compiled where they are many."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise
from math import nan
from typing import Any, Literal, NamedTuple

import polars as pl

from prowess.engine.drivers import AFTER, Column, Extras, Output, drivers_for
from prowess.engine.schedule import no_extras
from prowess.engine.table import MatchTable
from prowess.rating import DEVIATION
from prowess.systems import System

HistoryKept = Literal["none", "values", "rows"]
Progress = Callable[[int, int], None]
"""Called with the matches done and their total."""
Paused = Callable[[int, System, Column], None]
"""Called with the matches done, the system with what it has learnt, and the rows, which it may only read."""

# About as many participants as plain Python rates in the time that loading Numba takes.
_WORTH_COMPILING = 150_000
_PARTICIPANTS_PER_STEP = 500_000
_work_done: Counter[Any] = Counter()


class Run(NamedTuple):
    """The outcome of a replay. Its columns are lists after a plain run and arrays after a compiled one."""

    system: System
    """With what it learnt."""
    rows: Column
    """Per player of the table. The value is NaN for one who never took a seat but as a guest."""
    expected: Column
    """Per match, the first side's expected score beforehand. NaN where there are more than two sides."""
    draw: Column
    history: Column
    """Per participant: VERDICT, DRIFT, BEFORE, and from AFTER their value and deviation, or whole row."""
    arrivals: Column
    """If asked for: per participant, their value and deviation as the match began, after any idle time."""


def run_table(
    system: System,
    table: MatchTable,
    rows: Column | None = None,
    *,
    history: HistoryKept = "none",
    arrivals: bool = False,
    pauses: Iterable[int] = (),
    paused: Paused | None = None,
    compiled: bool | None = None,
    progress: Progress | None = None,
) -> Run:
    """Replays the table from the players' rows, which it leaves unchanged. None means all are new.

    `pauses` are counts of matches, from 0 up, after each of which `paused` is called.
    """
    schedule = table.schedule
    system.check_field(schedule.most_sides)
    drivers = drivers_for(system.referee)
    driver, cost = (drivers.duels, system.duel_cost) if table.seats is None else (drivers.tables, 1)
    runner = _runner(system, driver, schedule.work * cost, compiled)
    when, games = (type(part)(*map(runner.column, part)) for part in (schedule.when, schedule.games))
    extras = schedule.extras
    if extras is None and system.min_duration > 0 and len(schedule.when.duration):
        extras = no_extras(schedule.participants)
    extras = extras and Extras(*map(runner.column, extras))

    blank = system.rating_type.blank_row()
    rows = runner.repeated(blank, table.players.height) if rows is None else runner.copy(rows, len(blank))
    learnt = runner.copy([system.learnt], len(system.learnt))[0]
    width = AFTER + (len(blank) if history == "rows" else DEVIATION + 1)
    out = Output(
        runner.vector(len(table)),
        runner.vector(len(table)),
        runner.matrix(0 if history == "none" else schedule.participants, width),
        runner.matrix(schedule.participants if arrivals else 0, DEVIATION + 1),
    )
    step = max(1, len(table) * _PARTICIPANTS_PER_STEP // max(schedule.participants, 1))
    if progress and isinstance(runner, _Compiled):
        progress(0, len(table))  # The first step may have to compile, which takes some seconds.
    steps, stops = {*range(step, len(table), step), len(table)}, set(pauses)
    for start, stop in pairwise([0, *sorted(steps | stops)]):
        if stop > start:
            runner.call(learnt, rows, when, games, extras, out, (start, stop))
        if paused and stop in stops:
            paused(stop, system.knowing(map(float, learnt)), rows)
        if progress and stop > start and stop in steps:
            progress(stop, len(table))
    return Run(system.knowing(map(float, learnt)), rows, *out)


def deviations_at(system: System, rows: pl.DataFrame, time: float) -> pl.Series:
    """Each row's deviation, grown by the idle time until then."""
    runner = _runner(system, drivers_for(system.referee).deviations, rows.height // 2, None)
    out = runner.vector(rows.height)
    if rows.height:
        runner.call(runner.copy([system.learnt], len(system.learnt))[0], runner.copy(rows, rows.width), time, out)
    return pl.Series(out, dtype=pl.Float64)


class _Plain:
    def __init__(self, system: System, driver: Any) -> None:
        self.driver, self.p = driver, system

    def call(self, *arguments: Any) -> None:
        self.driver(self.p, *arguments)

    def column(self, series: pl.Series) -> Column:
        return series.to_list()

    def vector(self, length: int) -> Column:
        return [nan] * length

    def repeated(self, row: list[float], count: int) -> Column:
        return [row.copy() for _ in range(count)]

    def matrix(self, height: int, width: int) -> Column:
        return self.repeated([nan] * width, height)

    def copy(self, rows: Column, width: int) -> Column:
        return [list(map(float, row)) for row in (rows.rows() if isinstance(rows, pl.DataFrame) else rows)]


class _Compiled(_Plain):
    def __init__(self, system: System, driver: Any) -> None:
        import numpy

        from prowess.engine import jit

        self.driver, self.p, self.numpy = jit.compiled(driver), jit.constants(system), numpy

    def column(self, series: pl.Series) -> Column:
        array = series.to_numpy()
        # Numba compiles anew for an array that differs only in this flag.
        array.flags.writeable = False
        return array

    def vector(self, length: int) -> Column:
        return self.numpy.empty(length)

    def repeated(self, row: list[float], count: int) -> Column:
        return self.numpy.tile(row, (count, 1))

    def matrix(self, height: int, width: int) -> Column:
        return self.numpy.empty((height, width))

    def copy(self, rows: Column, width: int) -> Column:
        return self.numpy.array(rows, dtype=float, order="C").reshape(len(rows), width)


def _runner(system: System, driver: Any, work: int, compiled: bool | None) -> _Plain:
    if compiled is None:
        # Work adds up, so that many small runs, as in tuning, also come to be compiled.
        _work_done[driver] += work
        compiled = _work_done[driver] > _WORTH_COMPILING
    return _Compiled(system, driver) if compiled else _Plain(system, driver)
