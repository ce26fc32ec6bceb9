"""A whole ladder as Polars frames."""

import numpy as np
import polars as pl

from prowess.engine.table import MatchTable
from prowess.ladder.columns import Columns
from prowess.ladder.instants import FIRST, LAST
from prowess.ladder.rating.bulk import by_account, counted
from prowess.ladder.rating.stretches import PAGE
from prowess.ladder.store.handle import Store
from prowess.ladder.store.history import EARLIER, STEP, STEP_COLUMNS, Run
from prowess.ladder.store.roster import Member
from prowess.systems.conduct import GUEST


def corrected_table(store: Store) -> MatchTable:
    return _corrected(store)[0]


def history_frame(store: Store) -> pl.DataFrame:
    table, columns, members = _corrected(store)
    match, players = columns.match_of_seat, columns.column("player")
    participants = pl.DataFrame(
        {
            "match": table.matches["id"].gather(match),
            "date": table.matches["date"].gather(match),
            "player": table.players["name"].gather(players),
            "owner": np.array([member.number for member in members], np.int64)[players],
            "number": columns.matches["number"].gather(match),
        }
    ).filter(columns.column("marks") & GUEST == 0)
    runs = [run for segment in store.history.segments for run in store.history.runs(segment)]
    steps = steps_frame(runs).select("owner", pl.col("number").cast(pl.Int64), "drift", "before", "after", "deviation")
    if store.head.rules.resets:
        since_last = pl.col("before") - pl.col("after").shift().over("owner")
        steps = steps.filter(pl.col("number") > 0).with_columns(drift=since_last.fill_null(pl.col("drift")))
    return participants.join(steps, ["owner", "number"], maintain_order="left").drop("owner", "number")


def steps_frame(runs: list[Run]) -> pl.DataFrame:
    """A row for each step, with the number of its `owner`."""
    steps = np.frombuffer(b"".join([run[4][EARLIER.size :] for run in runs]), STEP_COLUMNS)
    lengths = np.array([(len(run[4]) - EARLIER.size) // STEP.size for run in runs], np.int64)
    earlier = np.roll(steps["after"], 1)
    earlier[lengths.cumsum() - lengths] = [EARLIER.unpack_from(run[4])[0] for run in runs]
    columns = {"owner": np.array([run[0] for run in runs], np.int64).repeat(lengths)}
    columns |= {name: steps[name].copy() for name, _ in STEP_COLUMNS}
    return pl.DataFrame(columns | {"drift": np.nan_to_num(steps["before"] - earlier)})


def _corrected(store: Store) -> tuple[MatchTable, Columns, list[Member]]:
    """The matches that count, whose seats hold positions in the list of their accounts."""
    store.roster.everyone()
    columns = Columns.joined([Columns.from_rows(rows) for rows in store.log.pages(FIRST, LAST, PAGE)])
    if len(columns.sizes):
        columns = columns.where(counted(columns, *by_account(columns, store.roster)))
    members, accounts = by_account(columns, store.roster)
    names = {"name": [member.name for member in members], "key": [member.key for member in members]}
    columns = columns.with_players(accounts)
    players = pl.DataFrame(names, dict.fromkeys(names, pl.String))
    return columns.table(players, store.head.rules.exact_names), columns, members
