"""The result of a replay: standings, history and forecasts."""

from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property, partial
from math import isnan
from typing import Any
from warnings import warn

import polars as pl

from prowess.engine.drivers import AFTER, BEFORE, DRIFT, VERDICT, Column
from prowess.engine.features import features_of, fixture_figures, seat_figures, side_names
from prowess.engine.fixtures import (
    RatedFixture,
    chosen_fixtures,
    contexts_noted,
    forecast_table,
    matches_before,
    unknown_notes,
)
from prowess.engine.ids import as_given, in_callers_terms, in_zone
from prowess.engine.run import Progress, Run, run_table
from prowess.engine.selection import dates_of, in_context, only
from prowess.engine.standings import aged, standings_of
from prowess.engine.start import Start, check_follows, frame_of, identity_of, row_columns
from prowess.engine.table import UTC_TIME, MatchTable
from prowess.model.errors import InvalidInputError, NotFoundError, nearest
from prowess.model.names import name_key
from prowess.model.numbers import number
from prowess.model.times import Moment
from prowess.rating import DEVIATION, VALUE, Odds, Rating
from prowess.systems import System
from prowess.systems.conduct import AS_GUEST, PENALISED

_MOST_NAMES_TO_SUGGEST_FROM = 20_000


def player_id(player: object) -> str:
    """A caller's name for a player as text. pandas turns the id 7 into 7.0, which is read as 7 in a frame too."""
    if player is None or isinstance(player, Rating) or (isinstance(player, float) and isnan(player)):
        raise InvalidInputError(f"a player is given by name or id, not as {player!r}")
    return str(int(player) if isinstance(player, float) and player.is_integer() else player)


def _no_reader(fixtures: Any) -> pl.DataFrame:
    raise InvalidInputError("only the result of prowess.replay can read fixtures")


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
        timezone: str = "UTC",
        notes: Callable[[], list[str]] = list,
        read_fixtures: Callable[[Any], pl.DataFrame] = _no_reader,
        compiled: bool | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.timezone = timezone
        """The zone in which dates are shown, and in which those that name none are read."""
        self._as_of = None if as_of is None else self.moment(as_of)
        self.table = _until(table, start, self._as_of) if self._as_of else table
        self.later_matches = len(table) - len(self.table)
        """How many of the history's matches were left out by `as_of`."""
        table = self.table
        self.inactive_days = _checked_inactive_days(inactive_days, table)
        """Players who have not played for more days than this are left out of the standings."""
        self._notes, self._read_fixtures = notes, read_fixtures
        if start is not None:
            check_follows(table, start)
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
        blanks = zip(row_columns(self._first_system), self._first_system.rating_type.blank_row(), strict=True)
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
        rows = frame_of(self._run.rows, row_columns(self.system))
        players = pl.DataFrame([self._names, self.table.players["key"]]).hstack(rows)
        if players["value"].is_nan().any():
            players = players.filter(pl.col("value").is_not_nan())
        dates = [self.table.matches["date"].max()] if "date" in self.table.matches else []
        if self._start is not None:
            players = pl.concat([self._start.players.join(players, "key", "anti"), players])
            dates.append(self._start.date)
        latest = max((date for date in dates if isinstance(date, datetime)), default=None)
        last = self._start.last_match if self._start and not len(self.table) else identity_of(self.table, -1)
        return Start(players, self._earlier_matches + len(self.table), latest, last)

    @property
    def _earlier_matches(self) -> int:
        return self._start.matches if self._start else 0

    def rating(self, player: str) -> Rating:
        """The player's rating after their last match."""
        player = player_id(player)
        position = self.player_positions.get(name_key(player, self.table.exact_names))
        if position is None:
            names = self.end.players["name"]
            hint = nearest(player, names) if len(names) <= _MOST_NAMES_TO_SUGGEST_FROM else ""
            when = f" who had played by {self._as_of:%Y-%m-%d}" if self._as_of else ""
            raise NotFoundError(f"there is no player {player!r}{when}.{hint}")
        return self.system.rating_type.from_row(self.end.players.row(position)[2:])

    @cached_property
    def player_positions(self) -> dict[str, int]:
        """For each player's key, their row of `end.players`."""
        return {key: position for position, key in enumerate(self.end.players["key"].to_list())}

    @cached_property
    def standings(self) -> pl.DataFrame:
        """A row per player, ranked ones first, with deviations as of the last match in the history."""
        return self._ranked(aged(self.system, self.end.players, self.present))

    def standings_in(self, context: str) -> pl.DataFrame:
        """The standings of those who have played in a context, such as a surface, with their record there.

        `adaptive` gives its belief about each player in that context. Other systems rate its matches alone.
        """
        if self._earlier_matches:
            raise InvalidInputError("standings in a context need the whole history in one replay")
        there = Replay(self._first_system, only(self.table, in_context(self.table, context)), self._start)
        players = there.end.players.filter(pl.col("games") > 0)
        if not self.system.knows_contexts:
            return self._ranked(aged(self.system, players, self.present))
        ratings = [self.rating(name) for name in players["name"]]
        if self.present:
            ratings = [self.system.current(rating, self.present) for rating in ratings]
        beliefs = [self.system.in_context(rating, context) for rating in ratings]
        shown = frame_of([(belief.value, belief.deviation) for belief in beliefs], ["value", "deviation"])
        return self._ranked(players.with_columns(shown))

    def _ranked(self, players: pl.DataFrame) -> pl.DataFrame:
        return self._for_caller(standings_of(self.system, players, self.present, self.inactive_days))

    @property
    def present(self) -> datetime | None:
        """The moment at which the standings are read: the date given as `as_of`, or else that of the last match."""
        return self._as_of or self.end.date

    def moment(self, moment: Moment) -> datetime:
        """A moment that a caller gave, in the history's time zone."""
        return in_zone(moment, self.timezone)

    def as_of(self, moment: Moment) -> "Replay":
        """The replay of the matches up to that moment. A bare date is its midnight."""
        earlier = Replay(
            self._first_system,
            self.table,
            self._start,
            as_of=moment,
            inactive_days=self.inactive_days,
            timezone=self.timezone,
            notes=self._notes,
            read_fixtures=self._read_fixtures,
            compiled=self._compiled,
        )
        earlier.later_matches += self.later_matches
        return earlier

    @cached_property
    def match_labels(self) -> pl.Series:
        """Each match's id or, where it has none, its number in rated order."""
        first = self._earlier_matches + 1
        numbers = pl.int_range(first, first + len(self.table), eager=True)
        ids: pl.Series | None = self.table.matches.get_column("id", default=None)
        if ids is None or ids.null_count() == len(ids):
            return numbers.alias("match")
        if ids.has_nulls():
            return ids.fill_null(numbers.cast(pl.String)).alias("match")
        return as_given(ids, self.table.match_id_type).alias("match")

    @cached_property
    def _dates(self) -> pl.Series:
        absent = pl.repeat(None, len(self.table), dtype=UTC_TIME, eager=True).alias("date")
        return self.table.matches.get_column("date", default=absent).dt.convert_time_zone(self.timezone)

    @cached_property
    def steps(self) -> pl.DataFrame:
        """A row per row of `table.participants`: verdict (see VERDICTS), drift, before, after, deviation."""
        run = self._run_again(history="values")
        columns = {
            VERDICT: "verdict",
            DRIFT: "drift",
            BEFORE: "before",
            AFTER + VALUE: "after",
            AFTER + DEVIATION: "deviation",
        }
        return frame_of(run.history, [columns[index] for index in sorted(columns)]).cast({"verdict": pl.UInt8})

    @cached_property
    def history(self) -> pl.DataFrame:
        """A row per participant but for guests, in rated order."""
        seats = self.table.participants
        who = {
            "match": self.match_labels.gather(seats["match"]),
            "date": self._dates.gather(seats["match"]),
            "player": as_given(self._names, self.table.id_type).gather(seats["player"]),
        }
        return pl.DataFrame(who).hstack(self.steps).filter(pl.col("verdict") != AS_GUEST).drop("verdict")

    @cached_property
    def odds(self) -> pl.DataFrame:
        """The odds of `forecasts`, with a row for every match: NaN where there are more than two sides."""
        expected, draw = (pl.Series(column, dtype=pl.Float64) for column in (self._run.expected, self._run.draw))
        win = (expected - draw * 0.5).clip(0.0)
        return pl.DataFrame(
            {"match": self.match_labels, "win": win, "draw": draw, "loss": (1.0 - win - draw).clip(0.0)}
        )

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        """A row per two-sided match, for the side listed first, made before the match was learnt."""
        if self.table.seats is None:
            names = as_given(self._names, self.table.id_type)
            first, second = (names.gather(self.table.matches[side]) for side in "ab")
        else:
            seats = self.table.seats.select("match", "side", name=self._names.gather(self.table.seats["player"]))
            first, second = (as_given(side_names(seats, side), self.table.id_type) for side in (0, 1))
        named = self.odds.select("match", self._dates, first.alias("a"), second.alias("b"), *Odds._fields)
        return named if self.table.seats is None else named.filter(pl.col("draw").is_not_nan())

    def forecast(self, fixtures: Any = None) -> pl.DataFrame:
        """The odds of each fixture in a file or frame, or by default of the history's unplayed rows.

        One that is dated before the last result gets the ratings from before its date. An unknown
        name is a newcomer, and raises a warning.
        """
        chosen = self.fixtures(fixtures)
        for remark in unknown_notes(chosen, self.end.players, self.table):
            warn(remark, stacklevel=2)
        with contexts_noted():
            return self._for_caller(forecast_table(chosen, map(RatedFixture.odds, self._line_ups(chosen))))

    def fixtures(self, source: Any = None) -> pl.DataFrame:
        """The two-sided fixtures in a file or frame, or by default the history's unplayed rows."""
        return chosen_fixtures(source, self.table, self._read_fixtures)

    def _line_ups(self, fixtures: pl.DataFrame) -> list[RatedFixture]:
        """Each fixture with the ratings of its date. One more replay serves all those that lie in the past."""
        dates, waiting = fixtures["date"].dt.convert_time_zone(self.timezone), defaultdict(list)
        for index, count in enumerate(matches_before(dates, self._dates, self._start)):
            waiting[count].append(index)
        rows, found = fixtures.to_dicts(), {}

        def line_up(count: int, system: System, states: Column) -> None:
            for index in waiting[count]:
                found[index] = RatedFixture.of(rows[index], system, partial(self._rating_among, states))

        if past := sorted(waiting.keys() - {len(self.table)}):
            self._run_again(pauses=past, paused=line_up)
        line_up(len(self.table), self.system, self._run.rows)
        return [found[index] for index in range(len(rows))]

    def _rating_among(self, states: Column, name: str) -> Rating | None:
        key = name_key(name, self.table.exact_names)
        if key not in self._numbers:
            return self.rating(name) if key in self.player_positions else None
        row = [*map(float, states[self._numbers[key]])]
        return None if isnan(row[VALUE]) else self.system.rating_type.from_row(row)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.table.players["key"].to_list())}

    def _run_again(self, **options: Any) -> Run:
        return run_table(self._first_system, self.table, self._first_rows(), compiled=self._compiled, **options)

    @cached_property
    def features(self) -> pl.DataFrame:
        """A row for each row of the input, with only what was known before that match, for a model to train on."""
        run = self._run_again(history="values", arrivals=True)
        verdicts = frame_of(run.history, [*map(str, range(AFTER + DEVIATION + 1))])[:, VERDICT]
        steps = frame_of(run.arrivals, ["rating", "deviation"]).with_columns(rated=verdicts <= PENALISED)
        seats = seat_figures(self.table, steps, self._first_rows())
        seats = seats.with_columns(name=self._names.gather(seats["player"]))
        unplayed = self.table.fixtures
        if unplayed is not None:
            unplayed = unplayed.filter(pl.col("sides").list.len() == 2)
            line_ups = self._line_ups(unplayed)
            odds = forecast_table(unplayed, map(RatedFixture.odds, line_ups)).with_columns(match=unplayed["id"])
            odds = odds.cast({"match": self.match_labels.dtype}, strict=False)
            unplayed = self._for_caller(odds).hstack(fixture_figures(line_ups)).with_columns(unplayed["row"])
        return self._for_caller(features_of(self.table, seats, self.odds.with_columns(self._dates), unplayed))

    def _for_caller(self, frame: pl.DataFrame) -> pl.DataFrame:
        return in_callers_terms(frame, self.table, self.timezone)

    def _repr_html_(self) -> str:
        return self.standings._repr_html_()

    def __repr__(self) -> str:
        return f"<Replay of {len(self.table):,} matches by {self.system.name}>"


def _until(table: MatchTable, start: Start | None, moment: datetime) -> MatchTable:
    if start and start.date and moment < start.date:
        raise InvalidInputError(f"this part of the history starts after {moment:%Y-%m-%d}: ask the earlier part")
    return (
        table.head(int((dates_of(table, "ratings as of a date") <= moment.astimezone(UTC)).sum()))
        if len(table)
        else table
    )


def _checked_inactive_days(days: float | None, table: MatchTable) -> float | None:
    if days is None or number(days, "inactive_days", 0, 100_000) == 0:
        return None
    if len(table):
        dates_of(table, "inactive days")
    return float(days)
