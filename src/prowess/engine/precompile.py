"""Compiles one kind of replay into Numba's cache: `python -m prowess.engine.precompile SYSTEM LAYOUT EXTRAS`.

`postponing.compiling_afterwards` starts this, so that nobody waits for it.
"""

import sys

import polars as pl

from prowess.engine.run import deviations_at, run_table
from prowess.engine.table import MatchTable
from prowess.systems import SYSTEMS


def precompile(system: str, layout: str, extras: str) -> None:
    """Replays one match in the layout "duels" or "seats", with "extras" or without, and ages its players."""
    players = pl.DataFrame({"name": ["a", "b"], "key": ["a", "b"]})
    match = pl.DataFrame({"a": 0, "b": 1, "score": 1.0, "weight": 0.5 if extras == "extras" else 1.0})
    seats = pl.DataFrame({"match": 0, "side": [0, 1], "player": [0, 1], "rank": [1.0, 2.0]})
    table = MatchTable(players, match, seats if layout == "seats" else None)
    run = run_table(SYSTEMS[system](), table, compiled=True)
    deviations_at(run.system, pl.DataFrame(run.rows), 0.0, compiled=True)


if __name__ == "__main__":
    precompile(*sys.argv[1:])
