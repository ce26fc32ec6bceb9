"""Rating many matches at once, as columns, through the compiled engine."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from prowess.engine.drivers import AFTER, BEFORE, VERDICT
from prowess.engine.run import Run as EngineRun
from prowess.engine.run import run_table
from prowess.ladder.columns import Array, Columns
from prowess.ladder.instants import END
from prowess.ladder.rating.counting import Concerned
from prowess.ladder.records import UNDATED, VOIDED
from prowess.ladder.settings import Settings, pack_floats
from prowess.ladder.store import history
from prowess.ladder.store.history import EARLIER, STEP, STEP_COLUMNS, Run
from prowess.ladder.store.roster import Member, StoredRoster
from prowess.rating import DEVIATION, VALUE, Row
from prowess.systems.conduct import GUEST, LEFT

_RUNS_AT_ONCE = 1024


def by_account(columns: Columns, roster: StoredRoster) -> tuple[list[Member], Array]:
    """The accounts in the matches, in order of number, and each seat's position among them."""
    players = columns.column("player")
    numbers = np.flatnonzero(np.bincount(players))
    accounts, positions = np.unique([roster.account(each).number for each in numbers.tolist()], return_inverse=True)
    position_of = np.zeros(numbers.max(initial=0) + 1, np.uint32)
    position_of[numbers] = positions
    return [roster.by_number[number] for number in accounts.tolist()], position_of[players]


def counted(columns: Columns, members: list[Member], accounts: Array) -> Array:
    """Which matches count. This is `counting.why_left_out` for columns."""
    counts: Array = columns.column("flags") & VOIDED == 0
    if any(member.banned_since is not None for member in members):
        since = np.array([END if member.banned_since is None else member.banned_since for member in members])
        wholly = np.array([member.banned_wholly for member in members], bool)
        seats = np.flatnonzero((since < END)[accounts])
        match, ranks, starts = columns.match_of_seat[seats], columns.column("rank"), columns.starts
        best, worst = np.minimum.reduceat(ranks, starts)[match], np.maximum.reduceat(ranks, starts)[match]
        spared = (best < ranks[seats]) & (ranks[seats] == worst) & ~wholly[accounts[seats]]
        counts[match[(since[accounts[seats]] <= columns.column("date")[match]) & ~spared]] = False
    merged = np.array([member.number for member in members])[accounts] != columns.column("player")
    if merged.any():
        seats_of = pl.DataFrame(
            {"match": columns.match_of_seat, "account": accounts, "player": columns.seats["player"]}
        )
        doubtful = seats_of.filter(np.logical_or.reduceat(merged, columns.starts).repeat(columns.sizes))
        twice = doubtful.group_by("match").agg(twice=pl.col("account").n_unique() < pl.col("player").n_unique())
        counts[twice.filter("twice")["match"].to_numpy()] = False
    return counts


def rate_columns(
    columns: Columns, settings: Settings, roster: StoredRoster, learnt: Row, concerned: Concerned, keep_history: bool
) -> Iterable[Run]:
    """Changes the players and `learnt` at once. The runs are packed as they are asked for."""
    if not len(columns.sizes):
        return ()
    members, accounts = by_account(columns, roster)
    numbers, dates = np.array([member.number for member in members]), columns.column("date").repeat(columns.sizes)
    earliest = np.array([member.earliest for member in members])
    np.minimum.at(earliest, accounts, dates)
    if concerned.subjects:
        subjects = list(concerned.subjects)
        seated = np.isin(numbers, subjects)[accounts] | np.isin(columns.column("player"), subjects)
        seated &= dates >= concerned.since
        shared = np.logical_or.reduceat(seated, columns.starts).repeat(columns.sizes)
        concerned.players.update(np.unique(numbers[accounts[shared]]).tolist())
    columns = columns.with_players(accounts).where(counted(columns, members, accounts))

    # NumPy's type for fixed-width strings adds and strips the zeros that a stored state leaves off.
    system, state = settings.system.knowing(learnt), f"S{8 * len(settings.columns)}"
    blank = pack_floats(system.rating_type.blank_row())
    rows = np.array([member.state or blank for member in members], state).view("<f8").reshape(len(members), -1)
    run, earlier = None, rows[:, VALUE].copy()
    if len(columns.sizes):
        table = columns.table(pl.DataFrame({"key": numbers}), settings.exact_names)
        run = run_table(system, table, rows, history="values" if keep_history else "none")
        rows, learnt[:] = np.ascontiguousarray(run.rows, "<f8"), run.system.learnt
    states, unseen = rows.view(state).ravel().tolist(), np.isnan(rows[:, VALUE]).tolist()
    for member, packed, is_unseen, first in zip(members, states, unseen, earliest.tolist(), strict=True):
        member.state, member.earliest = None if is_unseen else packed, first
    return _runs(columns, _steps(columns, run, numbers), numbers, earlier, states) if run and keep_history else ()


def _steps(columns: Columns, run: EngineRun, numbers: Array) -> Array:
    """A step for each seat."""
    match, starts, side = columns.match_of_seat, columns.starts, columns.column("side")
    last = starts + columns.sizes - 1
    steps, entries = np.empty(len(match), STEP_COLUMNS), np.asarray(run.history, "<f8")
    for name in ("date", "number"):
        steps[name] = columns.column(name)[match]
    steps["expected"], steps["draw"] = np.asarray(run.expected)[match], np.asarray(run.draw)[match]
    figures = {"before": BEFORE, "after": AFTER + VALUE, "deviation": AFTER + DEVIATION}
    for name, column in (figures | {"verdict": VERDICT}).items():
        steps[name] = entries[:, column]
    # Where there are two sides, the first seat is on one and the last seat on the other.
    other, ranks = np.where(side == 0, last[match], starts[match]), columns.column("rank")
    steps["opponent"] = numbers[columns.column("player")[other]] * (columns.sizes == 2)[match]
    steps["result"] = np.where(side[last][match] == 1, history.DREW + np.sign(ranks[other] - ranks), history.MANY_SIDES)
    undated = (columns.column("flags") & UNDATED > 0)[match]
    quit = columns.column("marks") & LEFT > 0
    steps["marks"] = (
        quit * np.uint8(history.QUIT) + undated * np.uint8(history.NO_DATE) + (side == 0) * np.uint8(history.FIRST_SIDE)
    )
    return steps


def _runs(columns: Columns, steps: Array, numbers: Array, earlier: Array, states: list[bytes]) -> Iterator[Run]:
    """The steps, player by player. Each player's last run has their state."""
    seats = np.flatnonzero(columns.column("marks") & GUEST == 0)
    ordered = np.sort(columns.column("player")[seats].astype(np.int64) << 32 | seats)
    players, seats = ordered >> 32, ordered & 0xFFFFFFFF
    counts = np.bincount(players)
    ends = counts.cumsum()
    nth = np.arange(len(seats)) - (ends - counts).repeat(counts)
    bounds = np.append(np.flatnonzero(nth % history.RUN_LENGTH == 0), len(seats))
    for first in range(0, len(bounds) - 1, _RUNS_AT_ONCE):
        edges = bounds[first : first + _RUNS_AT_ONCE + 1]
        owners, leading = players[edges[:-1]], steps[seats[edges[:-1]]]
        packed = steps.view(f"V{STEP.size}").take(seats[edges[0] : edges[-1]]).tobytes()
        # A player's first run follows the rating that they came with, and a later one the step before it.
        befores = np.where(nth[edges[:-1]] == 0, earlier[owners], steps["after"][seats[edges[:-1] - 1]]).tolist()
        spans = pairwise(((edges - edges[0]) * STEP.size).tolist())
        is_last = (edges[1:] == ends[owners]).tolist()
        yield from zip(
            numbers[owners].tolist(),
            leading["date"].tolist(),
            leading["number"].tolist(),
            [states[owner] if last else None for owner, last in zip(owners.tolist(), is_last, strict=True)],
            [EARLIER.pack(before) + packed[start:end] for before, (start, end) in zip(befores, spans, strict=True)],
            strict=True,
        )
