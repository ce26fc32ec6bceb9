"""The two ways to run a driver, plain on lists or compiled on arrays, and the choice between them.

Work is counted in participants of Elo duels, each of which takes plain Python about 3 microseconds.
"""

import sys
from collections import Counter
from math import nan
from typing import Any

import polars as pl

from prowess.engine.drivers import Column
from prowess.engine.postponing import ReplayKind, postponed
from prowess.systems import SYSTEMS, System

_WORTH_LOADING = 150_000
"""The work that plain Python does in the time that loading Numba and cached machine code takes."""
_WORTH_ADDING = 15_000
"""The same for one more small loop, where Numba is loaded already."""
_WORTH_WAITING = {"duels": 1_500_000, "seats": 3_500_000}
"""The same for the time that compiling takes. Leavers, guests and details make that about twice as long."""

_work_done: Counter[Any] = Counter()


class PlainRunner:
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


class CompiledRunner(PlainRunner):
    def __init__(self, system: System, driver: Any) -> None:
        import numpy

        from prowess.engine import jit

        self.driver, self.p, self.numpy = jit.compiled(driver), jit.constants(system), numpy
        self.work_done = _work_done[driver]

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


def runner_for(system: System, driver: Any, work: int, compiled: bool | None) -> PlainRunner:
    """`compiled` is None to choose by the work."""
    if compiled is None:
        # Work adds up, so that many small runs, as in tuning, also come to be compiled.
        _work_done[driver] += work
        compiled = _work_done[driver] > _WORTH_LOADING
    if compiled:
        from prowess.engine import jit

        if not jit.IS_DISABLED:
            return CompiledRunner(system, driver)
    return PlainRunner(system, driver)


def is_worth_adding(work: int) -> bool:
    """Whether a small loop should run as machine code because an earlier one has paid for loading Numba."""
    return work > _WORTH_ADDING and "prowess.engine.jit" in sys.modules and not postponed.get()


def postpones(runner: PlainRunner, kind: ReplayKind, no_matches: tuple[Any, ...]) -> bool:
    """Whether to run plain after all. `no_matches` are the driver's arguments, with an empty span."""
    kinds = postponed.get()
    if kinds is None or not isinstance(runner, CompiledRunner) or kind.system not in SYSTEMS:
        return False
    if runner.work_done > _WORTH_WAITING[kind.layout] * (2 if kind.has_extras else 1):
        kinds.discard(kind)
        return False
    if runner.driver.call_if_ready(runner.p, *no_matches):
        return False
    if runner.driver.can_be_kept:
        kinds.add(kind)
    return True
