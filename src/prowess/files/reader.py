"""The one reader."""

import os
from dataclasses import dataclass

import polars as pl

from prowess.engine.table import UTC_TIME, MatchTable
from prowess.files.options import ReadOptions
from prowess.files.sources import Source
from prowess.names import name_key


@dataclass(frozen=True)
class Reading:
    table: MatchTable
    notes: list[str]


def read(source: Source, options: ReadOptions = ReadOptions()) -> Reading:
    if isinstance(source, MatchTable):
        return Reading(source, [])
    if isinstance(source, str | os.PathLike | pl.DataFrame):
        source = [source]
    source = list(source)
    if not source or not isinstance(source[0], str | os.PathLike | pl.DataFrame):
        return Reading(MatchTable.from_matches(source, options.exact_names), [])
    f = pl.concat([s if isinstance(s, pl.DataFrame) else pl.read_csv(s, infer_schema=False) for s in source])
    if "winner" in f.columns:
        f = f.rename({"winner": "a", "loser": "b"}).with_columns(score=1.0, neutral=1)
    if "date" in f.columns:
        date = pl.col("date").str.to_datetime() if f.schema["date"] == pl.String else pl.col("date")
        f = f.with_columns(date.cast(UTC_TIME)).sort("date", maintain_order=True)
    numeric = [c for c in ("score", "points_a", "points_b", "rank", "points", "duration") if c in f.columns]
    flags = [c for c in ("neutral", "quit_a", "quit_b", "quit", "guest") if c in f.columns]
    f = f.with_columns(pl.col(numeric).cast(pl.Float64), pl.col(flags).cast(pl.Int8) != 0)
    sides = [c for c in ("a", "b", "player") if c in f.columns]
    names = pl.concat([f[c].cast(pl.String) for c in sides]).unique(maintain_order=True)
    players = pl.DataFrame({"name": names, "key": [name_key(n, options.exact_names) for n in names]})
    f = f.with_columns(pl.col(sides).cast(pl.String).cast(pl.Enum(names)).to_physical().cast(pl.UInt32))
    if "match" in f.columns:
        f = f.with_columns(id=pl.col("match").cast(pl.String))
    own = [c for c in ("id", "date", "context", "duration") if c in f.columns]
    if "a" in f.columns:
        own += [c for c in ("a", "b", "score", "points_a", "points_b", "quit_a", "quit_b") if c in f.columns]
        home = ~pl.col("neutral") if "neutral" in f.columns else pl.lit(True)
        return Reading(MatchTable(players, f.select(*own, home=home), None, options.exact_names), [])
    f = f.with_columns(match=pl.col("id").rle_id().cast(pl.UInt32))
    side = pl.col("team").rank("dense") - 1 if "team" in f.columns else pl.int_range(pl.len())
    f = f.with_columns(side=side.over("match").cast(pl.UInt32)).sort("match", "side", maintain_order=True)
    home = (pl.col("side").max() == 1) & pl.lit("team" in f.columns)
    matches = f.group_by("match", maintain_order=True).agg(pl.col(own).first(), home=home).drop("match")
    seats = f.select(c for c in ("match", "side", "player", "rank", "points", "quit", "guest") if c in f.columns)
    return Reading(MatchTable(players, matches, seats, options.exact_names), [])
