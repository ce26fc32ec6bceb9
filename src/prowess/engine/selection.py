"""Choosing some of a table's matches, by date or by context."""

from dataclasses import replace

import polars as pl

from prowess.engine.table import MatchTable
from prowess.model.errors import InvalidInputError, NotFoundError, nearest
from prowess.systems.arguments import context_code


def dates_of(table: MatchTable, purpose: str) -> pl.Series:
    """Every match's date, or an error that says what they were needed for."""
    if "date" not in table.matches or table.matches["date"].has_nulls():
        raise InvalidInputError(f"{purpose} need a date on every match")
    return table.matches["date"]


def contexts_of(table: MatchTable) -> list[str]:
    return table.matches["context"].unique().drop_nulls().to_list() if "context" in table.matches else []


def in_context(table: MatchTable, context: str) -> pl.Series:
    """For each match, whether it was played in the context. One that no match has is refused."""
    known = contexts_of(table)
    spellings = [name for name in known if context_code(name) == context_code(context)]
    if not spellings:
        hint = nearest(str(context), known) or " Name the column that holds it with --column context=NAME."
        raise NotFoundError(f"no match has the context {context!r}.{hint}")
    return table.matches["context"].cast(pl.String).is_in(spellings).fill_null(False)


def only(table: MatchTable, chosen: pl.Series) -> MatchTable:
    """The table of the chosen matches, with the players numbered as before."""
    seats = table.seats
    if seats is not None:
        new_positions = (chosen.cum_sum() - chosen).cast(pl.UInt32)
        seats = seats.with_columns(match=new_positions.gather(seats["match"])).filter(chosen.gather(seats["match"]))
    return replace(table, matches=table.matches.filter(chosen), seats=seats)
