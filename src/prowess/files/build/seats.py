"""Checks and tidies a frame with a row for each player in a match."""

import polars as pl

from prowess.files.values.cells import no_rows
from prowess.files.values.numbers import LAST_PLACE
from prowess.model.match import MAX_PLAYERS


def repeated(seats: pl.DataFrame) -> pl.Series:
    """The seats whose player already has one in the match. Guests may share a name."""
    pairs = seats["match"].cast(pl.UInt64) * (1 << 32) + seats["player"]
    if pairs.sort().n_unique() == seats.height:
        return no_rows(seats)
    again = ~pairs.is_first_distinct()
    return again & ~seats["guest"] if "guest" in seats else again


def renumbered_sides(seats: pl.DataFrame) -> pl.DataFrame:
    """Sorted seats with the sides of each match counted from 0."""
    runs = seats["side"].rle_id()
    starts = (seats["match"] != seats["match"].shift()).fill_null(True).arg_true()
    return seats.with_columns(side=runs - runs.gather(starts).gather(seats["match"].rle_id()))


def crowded(match: pl.Series) -> pl.Series:
    """The seats of the matches that have too many."""
    if len(match) <= MAX_PLAYERS:
        return no_rows(match)
    ordered = match.sort()
    over = ordered.filter(ordered == ordered.shift(MAX_PLAYERS)).unique()
    return match.is_in(over.implode()) if len(over) else no_rows(match)


def ranked(seats: pl.DataFrame) -> pl.DataFrame:
    """Seats with a finite rank each, and with points only where they agree with the ranks."""
    rank, points = pl.col("rank"), pl.col("points")
    if "rank" not in seats or seats["rank"].has_nulls():
        leads = pl.col("side") != pl.col("side").shift()
        heads = pl.when((leads | (pl.col("match") != pl.col("match").shift())).fill_null(True)).then(points)
        by_points = heads.rank("min", descending=True).over("match").forward_fill().cast(pl.Float64)
        seats = seats.with_columns(rank=by_points if "rank" not in seats else rank.fill_null(by_points))
    if seats["rank"].max() == LAST_PLACE:
        finished = pl.when(rank != LAST_PLACE).then(rank)
        seats = seats.with_columns(rank=finished.fill_null(finished.max().over("match").fill_null(0) + 1))
    if "points" not in seats:
        return seats
    same_match = pl.col("match") == pl.col("match").shift()
    step, gain = rank.diff(), points.diff()
    contrary = same_match & ((gain > 0) | ((step == 0) & (gain != 0)))
    unusable = points.is_null() | points.is_infinite() | contrary.fill_null(False)
    marginless = seats.select("match", "rank", "points").sort("match", "rank").filter(unusable)["match"]
    return seats.with_columns(pl.when(~pl.col("match").is_in(marginless.implode())).then(points).alias("points"))
