"""Reading a file for a ladder, and turning its matches into columns that the ladder can store."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from prowess import files
from prowess.engine.table import MatchTable
from prowess.ladder.columns import Array, Columns, details_of
from prowess.ladder.instants import check_past
from prowess.ladder.records import HOME, IMPORTED, UNDATED
from prowess.ladder.store.handle import Handle, Store
from prowess.ladder.transfer.ids import derived_ids
from prowess.model.errors import InvalidInputError
from prowess.model.match import MAX_WEIGHT, Match
from prowess.model.numbers import number
from prowess.queries import checks
from prowess.replays import read_options
from prowess.systems.conduct import GUEST, LEFT

_SAMPLE = 1000


def read_source(handle: Handle, source: Any, reading: Mapping[str, Any]) -> tuple[MatchTable, list[str], str]:
    """The matches, the notes on how they were read, and the time zone in which they were."""
    rules = handle.head().rules
    if reading.get("exact_names") and not rules.exact_names:
        raise InvalidInputError(f"the ladder {handle.name!r} was not created with exact names")
    if isinstance(source, list | tuple | Iterator):
        source = [
            replace(each, home=True) if rules.home and isinstance(each, Match) and each.home is None else each
            for each in source
        ]

    def read_in(zone: str) -> files.Reading:
        options = {
            "exact_names": rules.exact_names,
            "timezone": reading.get("timezone") or (None if zone == "UTC" else zone),
        }
        return files.read(source, read_options({**reading, **options}))

    zone = reading.get("timezone") or rules.timezone
    with handle.reading() as store:
        earlier = {each.zone for each in store.events.imports()}
        # A file that was first imported before the ladder's zone changed stays in its zone, or it would count twice.
        for other in sorted(earlier - {zone}) if not reading.get("timezone") and not _is_piped(source) else ():
            found = read_in(other)
            if _has_stored_matches(store, found.table):
                return (
                    found.table,
                    [*_notes(found), f"its times are read in {other}, as when it was first imported"],
                    other,
                )
    found = read_in(zone)
    return found.table, _notes(found), zone


def _notes(found: files.Reading) -> list[str]:
    """A ladder has one system for all its matches, so it cannot hold skills still for one file as `rate` does."""
    return [note.replace("skills are held still", "they are stored in a shuffled order") for note in found.notes]


def _is_piped(source: Any) -> bool:
    """Standard input can be read only once."""
    return any(isinstance(each, str) and each == "-" for each in (source if isinstance(source, list) else [source]))


def _has_stored_matches(store: Store, table: MatchTable) -> bool:
    """Whether any of some of the table's matches is stored, under its id and with its date."""
    if not len(table) or "date" not in table.matches:
        return False
    sample = columns_of(store, table)[0].matches.gather_every(len(table) // _SAMPLE + 1)
    stored = store.log.find(sample["id"].to_list())
    return any(id in stored and stored[id].date == date for id, date in sample.select("id", "date").iter_rows())


def columns_of(store: Store, table: MatchTable) -> tuple[Columns, Array]:
    """The table's matches, still with its own numbers for players, and which of them have a derived id."""
    frame, given = table.matches, table.participants
    marks = [pl.col(name).cast(pl.UInt8) * mark for name, mark in (("quit", LEFT), ("guest", GUEST)) if name in given]
    seats = given.select(
        "player",
        "side",
        pl.col("rank").cast(pl.Float64),
        marks=sum(marks, pl.lit(0, pl.UInt8)).cast(pl.UInt8),
        points=pl.col("points").cast(pl.Float64).fill_null(np.nan) if "points" in given else pl.lit(np.nan),
    )

    def column(name: str, kind: type[pl.DataType]) -> pl.Expr:
        return (pl.col(name) if name in frame else pl.repeat(None, frame.height)).cast(kind).alias(name)

    date = column("date", pl.Int64)
    flags = date.is_null() * UNDATED + column("home", pl.Boolean).fill_null(False) * HOME + IMPORTED
    matches = frame.select(
        date.forward_fill().backward_fill().fill_null(max(store.now, store.head.latest)),
        column("id", pl.String),
        column("metadata", pl.String),
        details_of(table),
        flags=flags.cast(pl.Int64),
    ).with_columns(number=pl.lit(0, pl.Int64), author=pl.lit(None, pl.Int64), version=pl.lit(1, pl.Int64))
    columns, derived = Columns(matches, np.bincount(given["match"].to_numpy()), seats), matches["id"].is_null()
    ids = matches["id"].drop_nulls()
    if len(repeated := ids.filter(ids.is_duplicated())):
        raise InvalidInputError(f"two matches have the id {repeated[0]!r}")
    if derived.any():
        columns = columns._replace(matches=matches.with_columns(pl.col("id").fill_null(derived_ids(table, columns))))
    return columns, derived.to_numpy()


def check_table(store: Store, table: MatchTable, columns: Columns) -> None:
    matches, given = columns.matches, table.participants
    store.head.rules.system.check_field(int(columns.column("side").max()) + 1)
    for texts in (matches["id"], contexts_of(table), table.players["name"]):
        for text in texts.filter(texts.str.contains("\0", literal=True)).head(1):
            checks.text(text, "a name, id or context")
    if "weight" in table.matches:
        number(table.matches["weight"].max(), "a match's weight", 0, MAX_WEIGHT)
    if "stats" in given:
        store.head.add_figures(given["stats"].struct.fields)
    last = int(matches["date"].arg_max() or 0)
    names = table.players["name"].gather(given.filter(pl.col("match") == last)["player"].head(2))
    if not matches["flags"][last] & UNDATED:
        check_past(matches["date"][last], store.now, f"the match of {names[0]!r} and {names[1]!r}")


def contexts_of(table: MatchTable) -> pl.Series:
    return (
        table.matches.get_column("context", default=pl.Series([], dtype=pl.String))
        .cast(pl.String)
        .unique()
        .drop_nulls()
    )
