"""Rates one match at a time with no Polars, as a live ladder does."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

from prowess.engine.drivers import AFTER, Circumstances, Duels, Record, Seats, drivers_for
from prowess.kernel import score_of
from prowess.rating import Row
from prowess.systems import System
from prowess.systems.base import context_code


class Step(NamedTuple):
    expected: float
    """The first side's expected score beforehand; NaN where there are more than two sides."""
    draw: float
    trail: list[Row]
    """Per participant: VERDICT, DRIFT, BEFORE, and from AFTER their whole row."""


def run_match(
    system: System,
    learnt: Row,
    rows: list[Row],
    sides: Sequence[int],
    ranks: Sequence[float],
    *,
    marks: Sequence[int] = (),
    points: Sequence[float] | None = None,
    time: float = nan,
    home: bool = False,
    context: str | None = None,
    duration: float | None = None,
) -> Step:
    """Changes `learnt` and the participants' `rows` in place, exactly as a replay would.

    `rows`, `sides` and `marks` (the bits LEFT and GUEST) are per participant; `ranks` and `points`
    are per side. A newcomer's or guest's row is `system.rating_type.blank_row()`.
    """
    system.check_field(len(ranks))
    drivers = drivers_for(system.referee)
    when = Circumstances(
        (time,), (home,), (context_code(context),) if context else (), () if duration is None else (duration,)
    )
    out = Record([nan], [nan], [[nan] * (AFTER + len(row)) for row in rows], ())
    marks = marks or (0,) * len(rows)
    if len(rows) == 2:
        duel = Duels((0,), (1,), (score_of(*ranks),), (points[0] - points[1],) if points else ())
        drivers.duels(system, learnt, rows, when, duel, marks, out, (0, 1))
    else:
        scored = [points[side] for side in sides] if points else ()
        seats = Seats((0, len(rows)), range(len(rows)), sides, [ranks[side] for side in sides], scored)
        drivers.tables(system, learnt, rows, when, seats, marks, out, (0, 1))
    return Step(out.expected[0], out.draw[0], out.trail)
