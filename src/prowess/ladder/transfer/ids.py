"""Ids for the rows of a file that has none. Stored ladders hold them, so the recipe must never change.

An id comes from the date, who was on which side, and how many such matches came before in the file.
The result and the order of the sides play no part, so that correcting them keeps the id.
"""

from hashlib import blake2b

import numpy as np
import polars as pl

from prowess.engine.table import MatchTable
from prowess.ladder.columns import Array, Columns
from prowess.ladder.instants import DAY
from prowess.ladder.records import UNDATED

UNDATED_PREFIX = "undated-"


def derived_ids(table: MatchTable, columns: Columns) -> pl.Series:
    """An id such as 20240302-9f3c0d41b27a6e58 for each match, whose seats hold the table's numbers."""
    keys = [blake2b(key.encode(), digest_size=8).digest() for key in table.players["key"].to_list()]
    players = np.frombuffer(b"".join(keys), "<u8")[columns.column("player")]
    starts, leaders = columns.starts, np.flatnonzero(columns.leaders)
    teams = _mixed(np.add.reduceat(players, leaders))
    dates = columns.matches.select(pl.when((pl.col("flags") & UNDATED) == 0).then("date")).to_series()
    meetings = np.add.reduceat(teams, leaders.searchsorted(starts)) + _mixed(
        dates.fill_null(-1).to_numpy().view(np.uint64)
    )
    digests = _mixed(_mixed(meetings) + _occurrences(meetings))
    days = (dates // DAY).cast(pl.Int32).cast(pl.Date)
    names = days.unique().drop_nulls()
    prefixes = days.replace_strict(names, names.dt.strftime("%Y%m%d-"), default=UNDATED_PREFIX, return_dtype=pl.String)
    return prefixes + pl.Series(digests.astype(">u8").view("V8").tolist(), dtype=pl.Binary).bin.encode("hex")


def _occurrences(values: Array) -> Array:
    """For each value, how many equal ones came before it."""
    counts = np.zeros(len(values), np.uint64)
    series = pl.Series("value", values)
    repeated = series.is_duplicated()
    earlier = series.filter(repeated).to_frame().select(pl.int_range(pl.len()).over("value"))
    counts[repeated.to_numpy()] = earlier.to_series().to_numpy()
    return counts


def _mixed(values: Array) -> Array:
    """The finaliser of SplitMix64: each bit of the result depends on every bit of the value."""
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    mixed: Array = values ^ values >> np.uint64(31)
    return mixed
