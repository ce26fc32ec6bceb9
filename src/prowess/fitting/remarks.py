"""Notes on the parts of a history that a fit could not use."""

import polars as pl
import polars.selectors as cs

from prowess.engine.table import MatchTable
from prowess.fitting.design import Design
from prowess.model.names import printable

_NAMES_IN_A_NOTE = 5


def unused_notes(table: MatchTable, rated_matches: int) -> list[str]:
    notes, rows = [], table.matches if table.seats is None else table.seats
    if left_out := len(table) - rated_matches:
        notes.append(f"matches left out, for a weight of 0 or no rated opponent: {left_out:,}")
    if any(column.any() for column in rows.select(cs.starts_with("quit"))):
        notes.append("a match that someone left counts as it was reported, with no penalty for leaving")
    if "stats" in rows:
        notes.append("players' own figures are not used")
    return notes


def rated_matches(design: Design) -> int:
    return design.pairs + int(design.race_starts.sum())


def some_names(names: pl.Series) -> str:
    more = len(names) - _NAMES_IN_A_NOTE
    return printable(", ".join(names.sort().head(_NAMES_IN_A_NOTE))) + (f" and {more:,} more" if more > 0 else "")
