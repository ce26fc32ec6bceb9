"""The result of a replay: standings, history and forecasts."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from math import isnan
from typing import NamedTuple

import polars as pl

from prowess.engine.drivers import AFTER, BEFORE, DRIFT, VERDICT, Column
from prowess.engine.run import Progress, run_table
from prowess.engine.standings import standings_of
from prowess.engine.table import UTC_TIME, MatchTable
from prowess.model.errors import InvalidInputError, NotFoundError, nearest
from prowess.model.names import name_key
from prowess.model.numbers import number
from prowess.model.times import Moment, to_datetime
from prowess.rating import COMMON_COLUMNS, DEVIATION, VALUE, Rating
from prowess.systems import System
from prowess.systems.conduct import AS_GUEST

_MOST_NAMES_TO_SUGGEST_FROM = 20_000


def player_id(player: object) -> str:
    """A caller's name for a player as text. pandas turns the id 7 into 7.0, which is read as 7 in a frame too."""
    if player is None or isinstance(player, Rating) or (isinstance(player, float) and isnan(player)):
        raise InvalidInputError(f"a player is given by name or id, not as {player!r}")
    return str(int(player) if isinstance(player, float) and player.is_integer() else player)


class Start(NamedTuple):
    """Where a replay begins."""

    players: pl.DataFrame
    """A name, a key and the columns of the row, for each player already rated."""
    matches: int = 0
    date: datetime | None = None
    last_match: tuple[str, datetime | None] | None = None
    """The id and date of the match rated last, if it has an id."""

    @classmethod
    def from_ratings(cls, system: System, ratings: Mapping[str, Rating], exact_names: bool) -> "Start":
        for name, rating in ratings.items():
            if type(rating) is not system.rating_type:
                raise InvalidInputError(f"the starting rating of {name!r} is not one of {system.name}")
        names = pl.Series("name", [name if exact_names else name.strip() for name in ratings], pl.String)
        keys = pl.Series("key", [name_key(name, exact_names) for name in ratings], pl.String)
        if keys.is_duplicated().any():
            raise InvalidInputError(f"{names.filter(keys.is_duplicated())[0]!r} has two starting ratings")
        rows = _frame([rating.to_row() for rating in ratings.values()], _row_columns(system))
        return cls(pl.DataFrame([names, keys]).hstack(rows))


class Replay:
    """A system's run through a history. Each table is built when first asked for."""

    def __init__(
        self,
        system: System,
        table: MatchTable,
        start: Start | None = None,
        *,
        as_of: Moment | None = None,
        inactive_days: float | None = None,
        notes: Callable[[], list[str]] = list,
        compiled: bool | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._as_of = None if as_of is None else to_datetime(as_of)
        if self._as_of:
            table = _until(table, start, self._as_of)
        self.table = table
        self.inactive_days = _checked_inactive_days(inactive_days, table)
        """Players who have not played for more days than this are left out of the standings."""
        self._notes = notes
        if start is not None:
            _check_follows(table, start)
        self._first_system, self._start, self._compiled = system, start, compiled
        self._run = run_table(system, table, self._first_rows(), compiled=compiled, progress=progress)
        self.system = self._run.system
        """The system with what it has learnt about the game."""

    @cached_property
    def notes(self) -> list[str]:
        """How the source was read."""
        return self._notes()

    def _first_rows(self) -> pl.DataFrame | None:
        if self._start is None:
            return None
        known = self.table.players.select("key").join(self._start.players, "key", "left", maintain_order="left")
        blanks = zip(_row_columns(self._first_system), self._first_system.rating_type.blank_row(), strict=True)
        return known.select(pl.col(name).fill_null(blank) for name, blank in blanks)

    @cached_property
    def _names(self) -> pl.Series:
        """The table's players by number, under the spelling that an earlier part gave them."""
        if self._start is None:
            return self.table.players["name"]
        earlier = self._start.players.select("key", earlier="name")
        both = self.table.players.join(earlier, "key", "left", maintain_order="left")
        return both["earlier"].fill_null(both["name"]).alias("name")

    @cached_property
    def end(self) -> Start:
        """Where a later replay carries on from."""
        rows = _frame(self._run.rows, _row_columns(self.system))
        players = pl.DataFrame([self._names, self.table.players["key"]]).hstack(rows)
        if players["value"].is_nan().any():
            players = players.filter(pl.col("value").is_not_nan())
        dates = [self.table.matches["date"].max()] if "date" in self.table.matches else []
        if self._start is not None:
            players = pl.concat([self._start.players.join(players, "key", "anti"), players])
            dates.append(self._start.date)
        latest = max((date for date in dates if isinstance(date, datetime)), default=None)
        last = self._start.last_match if self._start and not len(self.table) else _identity(self.table, -1)
        return Start(players, self._earlier_matches + len(self.table), latest, last)

    @property
    def _earlier_matches(self) -> int:
        return self._start.matches if self._start else 0

    def rating(self, player: str) -> Rating:
        """The player's rating after their last match."""
        player = player_id(player)
        position = self._positions.get(name_key(player, self.table.exact_names))
        if position is None:
            names = self.end.players["name"]
            hint = nearest(player, names) if len(names) <= _MOST_NAMES_TO_SUGGEST_FROM else ""
            when = f" who had played by {self._as_of:%Y-%m-%d}" if self._as_of else ""
            raise NotFoundError(f"there is no player {player!r}{when}.{hint}")
        return self.system.rating_type.from_row(self.end.players.row(position)[2:])

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {key: position for position, key in enumerate(self.end.players["key"].to_list())}

    @cached_property
    def standings(self) -> pl.DataFrame:
        """A row per player, ranked ones first, with deviations as of the last match in the history."""
        return standings_of(self.system, self.end.players, self.present, self.inactive_days)

    @property
    def present(self) -> datetime | None:
        """The moment at which the standings are read: the date given as `as_of`, or else that of the last match."""
        return self._as_of or self.end.date

    def as_of(self, moment: Moment) -> "Replay":
        """The replay of the matches up to that moment. A bare date is its midnight in UTC."""
        return Replay(
            self._first_system,
            self.table,
            self._start,
            as_of=moment,
            inactive_days=self.inactive_days,
            notes=self._notes,
            compiled=self._compiled,
        )

    @cached_property
    def match_labels(self) -> pl.Series:
        """Each match's id or, where it has none, its number in rated order."""
        first = self._earlier_matches + 1
        numbers = pl.int_range(first, first + len(self.table), eager=True)
        ids: pl.Series | None = self.table.matches.get_column("id", default=None)
        if ids is None or ids.null_count() == len(ids):
            return numbers.alias("match")
        return ids.fill_null(numbers.cast(pl.String)).alias("match")

    @cached_property
    def trail(self) -> pl.DataFrame:
        """A row per row of `table.participants`: verdict (see VERDICTS), drift, before, after, deviation."""
        run = run_table(self._first_system, self.table, self._first_rows(), history="values", compiled=self._compiled)
        columns = {
            VERDICT: "verdict",
            DRIFT: "drift",
            BEFORE: "before",
            AFTER + VALUE: "after",
            AFTER + DEVIATION: "deviation",
        }
        return _frame(run.history, [columns[index] for index in sorted(columns)]).cast({"verdict": pl.UInt8})

    @cached_property
    def history(self) -> pl.DataFrame:
        """A row per participant but for guests, in rated order."""
        seats, matches = self.table.participants, self.table.matches
        dates = matches.get_column("date", default=pl.repeat(None, matches.height, dtype=UTC_TIME, eager=True))
        who = {
            "match": self.match_labels.gather(seats["match"]),
            "date": dates.gather(seats["match"]),
            "player": self._names.gather(seats["player"]),
        }
        return pl.DataFrame(who).hstack(self.trail).filter(pl.col("verdict") != AS_GUEST).drop("verdict")

    @cached_property
    def odds(self) -> pl.DataFrame:
        """`forecasts` with a row for every match: NaN where there are more than two sides."""
        expected, draw = (pl.Series(column, dtype=pl.Float64) for column in (self._run.expected, self._run.draw))
        win = (expected - draw * 0.5).clip(0.0)
        return pl.DataFrame(
            {"match": self.match_labels, "win": win, "draw": draw, "loss": (1.0 - win - draw).clip(0.0)}
        )

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        """A row per two-sided match, for the side listed first, made before the match was learnt."""
        return self.odds if self.table.seats is None else self.odds.filter(pl.col("draw").is_not_nan())

    def __repr__(self) -> str:
        return f"<Replay of {len(self.table):,} matches by {self.system.name}>"


def _until(table: MatchTable, start: Start | None, moment: datetime) -> MatchTable:
    if start and start.date and moment < start.date:
        raise InvalidInputError(f"this part of the history starts after {moment:%Y-%m-%d}: ask the earlier part")
    return table.head(int((_dates(table, "ratings as of a date") <= moment).sum())) if len(table) else table


def _checked_inactive_days(days: float | None, table: MatchTable) -> float | None:
    if days is None or number(days, "inactive_days", 0, 100_000) == 0:
        return None
    if len(table):
        _dates(table, "inactive days")
    return float(days)


def _dates(table: MatchTable, purpose: str) -> pl.Series:
    dates = table.matches.get_column("date", default=None)
    if dates is None or dates.has_nulls():
        raise InvalidInputError(f"{purpose} need a date on every match")
    return dates


def _check_follows(table: MatchTable, start: Start) -> None:
    earliest = table.matches["date"].min() if start.date and "date" in table.matches else None
    if start.date and isinstance(earliest, datetime) and earliest < start.date:
        raise InvalidInputError(
            f"this part starts on {earliest:%Y-%m-%d %H:%M}, before the last one ended on "
            f"{start.date:%Y-%m-%d %H:%M}: give the parts in order of time, or replay them together"
        )
    # Chunks of so many rows cut through a match that has a row per participant, and each half looks whole.
    if start.last_match and start.last_match == _identity(table, 0):
        raise InvalidInputError(
            f"match {start.last_match[0]!r} ended the last part and starts this one: "
            "give each match once, with all its rows in one part"
        )


def _identity(table: MatchTable, position: int) -> tuple[str, datetime | None] | None:
    """A match's id, with its date since ids may start again each day."""
    match = table.matches.row(position, named=True) if len(table) else {}
    return None if match.get("id") is None else (match["id"], match.get("date"))


def _row_columns(system: System) -> tuple[str, ...]:
    return COMMON_COLUMNS + system.rating_type.own


def _frame(rows: Column, columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.Float64), orient="row")
