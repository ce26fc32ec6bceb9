"""Rates one match at a time with no Polars, as a live ladder does."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

from prowess.engine.drivers import AFTER, Circumstances, Duels, Extras, Output, Seats, drivers_for
from prowess.kernel import score_of
from prowess.model.match import Match, Seat
from prowess.rating import Row
from prowess.systems import System
from prowess.systems.arguments import Figures, context_code, flat_stats
from prowess.systems.conduct import GUEST, LEFT


class RatingUpdate(NamedTuple):
    """What one match came to."""

    expected: float
    """The first side's expected score beforehand; NaN where there are more than two sides."""
    draw: float
    history: list[Row]
    """Per participant: VERDICT, DRIFT, BEFORE, and from AFTER their whole row."""


def rate_match(
    system: System, learnt: Row, rows: list[Row], match: Match, seats: Sequence[Seat], time: float, home: bool
) -> RatingUpdate:
    """`run_match` for a `Match`. `rows` has an entry for each of its `seats`."""
    return run_match(
        system,
        learnt,
        rows,
        [seat.side for seat in seats],
        match.ranks,
        marks=[LEFT * seat.quit + GUEST * seat.guest for seat in seats],
        points=match.points,
        time=time,
        home=home,
        context=match.context,
        duration=match.duration,
        weight=match.weight,
        played=[seat.played for seat in seats],
        parties=[seat.party for seat in seats],
        stats=[seat.stats for seat in seats],
    )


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
    weight: float = 1.0,
    played: Sequence[float] = (),
    parties: Sequence[int | None] = (),
    stats: Sequence[Figures | None] = (),
) -> RatingUpdate:
    """Changes `learnt` and the participants' `rows` in place, exactly as a replay would.

    `ranks` and `points` are per side. `rows`, `sides`, `marks` (the bits LEFT and GUEST), `played`,
    `parties` and `stats` are per participant, the last three as in `Seat`.
    A newcomer's or guest's row is `system.rating_type.blank_row()`.
    """
    system.check_field(len(ranks))
    drivers = drivers_for(system.referee)
    when = Circumstances(
        (time,), (home,), (context_code(context),) if context else (), () if duration is None else (duration,)
    )
    out = Output([nan], [nan], [[nan] * (AFTER + len(row)) for row in rows], ())
    numbers = [nan if party is None else party for party in parties]
    extras = Extras(marks or (0,) * len(rows), (weight,), played, numbers, *flat_stats(stats))
    if len(rows) == 2:
        duel = Duels((0,), (1,), (score_of(*ranks),), (points[0] - points[1],) if points else ())
        drivers.duels(system, learnt, rows, when, duel, extras, out, (0, 1))
    else:
        scored = [points[side] for side in sides] if points else ()
        seats = Seats((0, len(rows)), range(len(rows)), sides, [ranks[side] for side in sides], scored)
        drivers.tables(system, learnt, rows, when, seats, extras, out, (0, 1))
    return RatingUpdate(out.expected[0], out.draw[0], out.history)
