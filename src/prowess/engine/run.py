"""Runs a system through matches: plain where they are few, compiled where they are many."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import polars as pl

from prowess.engine.drivers import AFTER, Column, Output, drivers_for
from prowess.engine.postponing import ReplayKind
from prowess.engine.runners import CompiledRunner, PlainRunner, is_worth_adding, postpones, runner_for
from prowess.engine.schedule import no_extras
from prowess.engine.table import MatchTable
from prowess.rating import DEVIATION
from prowess.systems import System

HistoryKept = Literal["none", "values", "rows"]
Progress = Callable[[int, int], None]
"""Called with the matches done and their total."""
Paused = Callable[[int, System, Column], None]
"""Called with the matches done, the system with what it has learnt, and the rows, which it may only read."""

_PARTICIPANTS_PER_STEP = 500_000
_CELLS_PER_PARTICIPANT = 12
"""Plain Python ages rows of this many cells in the time that it rates one participant."""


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
    extras = schedule.extras
    if extras is None and system.min_duration > 0 and len(schedule.when.duration):
        extras = no_extras(schedule.participants)

    def arguments_for(runner: PlainRunner) -> tuple[Any, ...]:
        blank = system.rating_type.blank_row()
        width = AFTER + (len(blank) if history == "rows" else DEVIATION + 1)
        return (
            runner.copy([system.learnt], len(system.learnt))[0],
            runner.repeated(blank, table.players.height) if rows is None else runner.copy(rows, len(blank)),
            *(part and type(part)(*map(runner.column, part)) for part in (schedule.when, schedule.games, extras)),
            Output(
                runner.vector(len(table)),
                runner.vector(len(table)),
                runner.matrix(0 if history == "none" else schedule.participants, width),
                runner.matrix(schedule.participants if arrivals else 0, DEVIATION + 1),
            ),
        )

    runner = runner_for(system, driver, schedule.work * cost, compiled)
    arguments = arguments_for(runner)
    kind = ReplayKind(system.name, "duels" if table.seats is None else "seats", extras is not None)
    if compiled is None and postpones(runner, kind, (*arguments, (0, 0))):
        runner = PlainRunner(system, driver)
        arguments = arguments_for(runner)
    learnt, rows, *_, out = arguments

    step = max(1, len(table) * _PARTICIPANTS_PER_STEP // max(schedule.participants, 1))
    if progress and isinstance(runner, CompiledRunner):
        progress(0, len(table))  # The first step may have to compile, which takes some seconds.
    steps, stops = {*range(step, len(table), step), len(table)}, set(pauses)
    for start, stop in pairwise([0, *sorted(steps | stops)]):
        if stop > start:
            runner.call(*arguments, (start, stop))
        if paused and stop in stops:
            paused(stop, system.knowing(map(float, learnt)), rows)
        if progress and stop > start and stop in steps:
            progress(stop, len(table))
    return Run(system.knowing(map(float, learnt)), rows, *out)


def deviations_at(system: System, rows: pl.DataFrame, time: float, compiled: bool = False) -> pl.Series:
    """Each row's deviation, grown by the idle time until then."""
    driver, work = drivers_for(system.referee).deviations, rows.height * rows.width // _CELLS_PER_PARTICIPANT
    runner = runner_for(system, driver, work, compiled or is_worth_adding(work) or None)
    out = runner.vector(rows.height)
    if rows.height:
        runner.call(runner.copy([system.learnt], len(system.learnt))[0], runner.copy(rows, rows.width), time, out)
    return pl.Series(out, dtype=pl.Float64)
