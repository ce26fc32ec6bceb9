"""A table's columns in the exact form that the drivers read."""

from math import nan
from typing import NamedTuple

import polars as pl

from prowess.engine.drivers import Circumstances, Duels, Extras, Seats
from prowess.model.errors import InvalidInputError
from prowess.model.match import MAX_WEIGHT
from prowess.systems.arguments import context_code
from prowess.systems.conduct import GUEST, LEFT
from prowess.systems.field import POOLS


class Schedule(NamedTuple):
    when: Circumstances
    games: Duels | Seats
    extras: Extras | None
    """None where nobody left or was a guest, and no match has any details."""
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
        left = interleaved(matches, "quit", False).to_frame() if {"quit_a", "quit_b"} & set(matches.columns) else None
        participants = 2 * matches.height
        return Schedule(when, duels, _extras(matches, left, participants), participants, 2, participants)

    sizes = seats["match"].rle().struct.field("len").cast(pl.Int64)
    columns = Seats(
        pl.concat([pl.Series([0]), sizes.cum_sum()], rechunk=True),
        _numbers(seats["player"]),
        _numbers(seats["side"]),
        _floats(seats["rank"]),
        _floats(seats.get_column("points", default=None)),
    )
    most_sides = int(seats["side"].max() or 0) + 1  # type: ignore[arg-type]
    work = int((sizes * (3 + sizes.clip(upper_bound=POOLS) // 8)).sum())
    return Schedule(when, columns, _extras(matches, seats, seats.height), seats.height, most_sides, work)


def no_extras(participants: int) -> Extras:
    return Extras(pl.zeros(participants, pl.UInt8, eager=True), *[_floats(None)] * 5)


def _extras(matches: pl.DataFrame, seats: pl.DataFrame | None, participants: int) -> Extras | None:
    seats = pl.DataFrame() if seats is None else seats
    found = {}
    bits = [seats[name].cast(pl.UInt8) * bit for name, bit in (("quit", LEFT), ("guest", GUEST)) if name in seats]
    if any(column.max() for column in bits):
        found["marks"] = _bytes(sum(bits[1:], bits[0]))
    if "weight" in matches and (matches["weight"] != 1).any():
        found["weight"] = _checked_weights(_floats(matches["weight"]))
    if "played" in seats and (seats["played"] != 1).any():
        found["played"] = _floats(seats["played"])
    if "party" in seats and seats["party"].count():
        found["party"] = _floats(seats["party"])
    if "stats" in seats and (names := sorted(seats["stats"].struct.fields)):
        found["figures"] = pl.Series([context_code(name) for name in names], dtype=pl.Float64)
        # By position, since Polars would read a figure's name such as "*" as a pattern.
        figures = seats["stats"].struct.unnest()
        values = pl.concat_arr([pl.nth(figures.get_column_index(name)).cast(pl.Float64) for name in names])
        found["stats"] = figures.select(values).to_series().arr.explode(empty_as_null=False).fill_null(nan).rechunk()
    return no_extras(participants)._replace(**found) if found else None


def _checked_weights(weights: pl.Series) -> pl.Series:
    if (heavy := (weights > MAX_WEIGHT).arg_true()).len():
        raise InvalidInputError(
            f"match {heavy[0] + 1:,} has a weight of {weights[heavy[0]]:g}, and a replay takes at most {MAX_WEIGHT}. "
            "If the weights count repeats of a result, use `prowess rank`, which takes any weight"
        )
    return weights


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
