"""Flags for a moderator, from a file, a frame, a replay or a ladder."""

from collections.abc import Collection
from typing import Any, Protocol, runtime_checkable

import polars as pl

from prowess import files
from prowess.analysis.flags.flag import Flag
from prowess.analysis.flags.leaving import habitual_leavers
from prowess.analysis.flags.records import Records
from prowess.analysis.flags.sandbagging import sandbaggers
from prowess.analysis.flags.smurfs import smurfs
from prowess.analysis.flags.trading import win_traders
from prowess.engine.result import Replay
from prowess.engine.table import MatchTable
from prowess.model.errors import InvalidInputError
from prowess.replays import read_options

_COLUMNS = {"player": pl.String, "kind": pl.String, "score": pl.Float64, "evidence": pl.String}


@runtime_checkable
class MatchLog(Protocol):
    """What is needed of a ladder."""

    def table(self) -> MatchTable: ...

    def banned(self) -> list[str]: ...


def flags(source: Any, **reading: Any) -> pl.DataFrame:
    """A row per flag, the highest score first: player, kind, score and evidence.

    The source is a ladder, a replay, or anything that `prowess.replay` reads, with its reading options.
    The kinds are smurf, sandbagging, win-trading and leaving.
    """
    if reading and isinstance(source, MatchLog | Replay):
        raise InvalidInputError(f"a ladder or a replay has been read already: leave out {', '.join(reading)}")
    if isinstance(source, MatchLog):
        return flags_frame(ladder_flags(source))
    table = source.table if isinstance(source, Replay) else files.read(source, read_options(reading)).table
    return flags_frame(flags_in(table))


def ladder_flags(ladder: MatchLog) -> list[Flag]:
    return flags_in(ladder.table(), ladder.banned())


def flags_in(table: MatchTable, banned: Collection[str] = ()) -> list[Flag]:
    """The flags in a history, the highest score first. Banned players have been dealt with, and get none."""
    records = Records(table)
    if not len(table) or records.seats.is_empty():
        return []
    # Where the order of the matches is not that of time, nobody is new, and no run of results means anything.
    tests = (habitual_leavers, smurfs, sandbaggers, win_traders) if table.ordered else (habitual_leavers,)
    found = [
        Flag(records.name(finding.player), finding.kind, finding.score, finding.evidence)
        for test in tests
        for finding in test(records)
    ]
    dealt_with = set(banned)
    return sorted(
        (flag for flag in found if flag.player not in dealt_with), key=lambda flag: (-flag.score, flag.player)
    )


def flags_frame(found: list[Flag]) -> pl.DataFrame:
    rows = [(flag.player, flag.kind, flag.score, flag.evidence) for flag in found]
    return pl.DataFrame(rows, _COLUMNS, orient="row")
