"""A table's columns in the exact form that the drivers read."""

from math import nan
from typing import NamedTuple

import polars as pl

from prowess.engine.drivers import Circumstances, Duels, Seats
from prowess.systems.base import context_code
from prowess.systems.conduct import GUEST, LEFT
from prowess.systems.field import POOLS


class Schedule(NamedTuple):
    when: Circumstances
    games: Duels | Seats
    marks: pl.Series
    """Each participant's LEFT and GUEST bits. Empty where no rule of conduct can apply."""
    participants: int
    most_sides: int
    work: int
    """The cost of a plain run, in participants of duels."""


def schedule_of(matches: pl.DataFrame, seats: pl.DataFrame | None) -> Schedule:
    when = Circumstances(
        _floats(matches["date"].dt.epoch("us") / 1e6 if "date" in matches else None),
        _bytes(matches.get_column("home", default=None)),
        _floats(_context_codes(matches["context"]) if "context" in matches else None),
        _floats(matches.get_column("duration", default=None)),
    )
    if seats is None:
        lead = matches["points_a"] - matches["points_b"] if "points_a" in matches and "points_b" in matches else None
        duels = Duels(_numbers(matches["a"]), _numbers(matches["b"]), _floats(matches["score"]), _floats(lead))
        judged = {"quit_a", "quit_b", "duration"} & set(matches.columns)
        return Schedule(
            when,
            duels,
            _bytes(interleaved(matches, "quit", False) if judged else None),
            2 * matches.height,
            2,
            2 * matches.height,
        )

    sizes = seats["match"].rle().struct.field("len").cast(pl.Int64)
    bits = [seats[name].cast(pl.UInt8) * bit for name, bit in (("quit", LEFT), ("guest", GUEST)) if name in seats]
    columns = Seats(
        pl.concat([pl.Series([0]), sizes.cum_sum()], rechunk=True),
        _numbers(seats["player"]),
        _numbers(seats["side"]),
        _floats(seats["rank"]),
        _floats(seats.get_column("points", default=None)),
    )
    marks = _bytes(sum(bits, pl.zeros(seats.height, pl.UInt8, eager=True)) if bits or "duration" in matches else None)
    most_sides = int(seats["side"].max() or 0) + 1  # type: ignore[arg-type]
    work = int((sizes * (3 + sizes.clip(upper_bound=POOLS) // 8)).sum())
    return Schedule(when, columns, marks, seats.height, most_sides, work)


def interleaved(duels: pl.DataFrame, name: str, absent: bool | None) -> pl.Series:
    """The columns name_a and name_b as one, with an entry per participant."""
    pair = [pl.col(column) if column in duels else pl.lit(absent) for column in (f"{name}_a", f"{name}_b")]
    return duels.with_columns(pl.concat_arr(pair).alias(name))[name].arr.explode(empty_as_null=False)


def _context_codes(contexts: pl.Series) -> pl.Series:
    names = contexts.unique().drop_nulls()
    codes = pl.Series([context_code(name) for name in names], dtype=pl.Float64)
    return contexts.replace_strict(names, codes, default=0.0, return_dtype=pl.Float64)


def _numbers(series: pl.Series) -> pl.Series:
    return series.cast(pl.UInt32).rechunk()


def _floats(series: pl.Series | None) -> pl.Series:
    if series is None or series.null_count() == len(series):
        return pl.Series(dtype=pl.Float64)
    return series.cast(pl.Float64).fill_null(nan).rechunk()


def _bytes(series: pl.Series | None) -> pl.Series:
    return pl.Series(dtype=pl.UInt8) if series is None else series.cast(pl.UInt8).rechunk()
