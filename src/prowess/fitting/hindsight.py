"""The result of `smooth`: curves, peaks, and the standings and odds at any date."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any
from warnings import warn

import numpy as np
import polars as pl

from prowess.engine.fixtures import chosen_fixtures, forecast_table, unknown_notes
from prowess.engine.ids import in_callers_terms, in_zone
from prowess.engine.result import player_id
from prowess.engine.selection import in_context
from prowess.engine.table import UTC_TIME, MatchTable
from prowess.files import PathName
from prowess.fitting.arrays import Floats
from prowess.fitting.tables import as_points, as_rating, player_column, ranked
from prowess.fitting.whole_history.beliefs import NEWCOMER, Beliefs, Pairings
from prowess.fitting.whole_history.propagation import Fit
from prowess.fitting.whole_history.unknowns import context_codes, days_of
from prowess.model.errors import InvalidInputError, NotFoundError, nearest
from prowess.model.names import name_key
from prowess.model.numbers import boolean
from prowess.model.times import DAY, Moment
from prowess.rating import Odds
from prowess.systems.arguments import context_code

_PROVISIONAL_GAMES, _ABSENT_DAYS = 5, 730.0
"""A wide band does not make a player provisional: the best player's is wide just because they seldom lose."""
_MOST_NAMES_TO_SUGGEST_FROM = 20_000


class Hindsight:
    """A whole history's ratings, each of which draws on later matches as well as earlier ones."""

    def __init__(
        self,
        table: MatchTable,
        fit: Fit,
        notes: Callable[[], list[str]],
        read_fixtures: Callable[[Any], pl.DataFrame],
        timezone: str,
    ) -> None:
        design, unknowns = fit.design, fit.unknowns
        self.table, self._notes, self._read_fixtures = table, notes, read_fixtures
        self._timezone = timezone
        self.converged = fit.converged
        """Whether the fit ran until the ratings stopped moving."""
        self._beliefs, self._match_day = Beliefs(fit), unknowns.match_day
        self._last_day = float(self._match_day.max())
        seats = {"number": design.seat_player, "match": design.match[design.seat_row], "score": design.seat_scores()}
        self._seats = pl.DataFrame(seats, {"number": pl.UInt32, "match": pl.UInt32, "score": pl.Float32})
        self._has_home = bool(design.home.any())
        self._players = player_column(table.players["name"], table)
        no_dates = pl.repeat(None, len(table), dtype=UTC_TIME, eager=True)
        dates = table.matches.get_column("date", default=no_dates)
        self._dates = dates.forward_fill().backward_fill().dt.convert_time_zone(timezone)

    @cached_property
    def notes(self) -> list[str]:
        """How the source was read."""
        return self._notes()

    @cached_property
    def settings(self) -> dict[str, float]:
        """What was learnt about the game. All are in rating points, but for `form_days`."""
        beliefs = self._beliefs
        logits = beliefs.motion._asdict() | {"practice": beliefs.practice_gain}
        if beliefs.has_contexts:
            logits["context_spread"] = beliefs.context_spread
        if self._has_home:
            logits["advantage"] = beliefs.home_advantage(np.array([self._last_day]))[0]
        return {name: float(value if name == "form_days" else as_points(value)) for name, value in logits.items()}

    @cached_property
    def curves(self) -> pl.DataFrame:
        """A row per player and day on which they played: player, date, rating, deviation.

        A history with no dates has a further column, `match`, with the match's number from 1.
        """
        beliefs = self._beliefs
        curves = {
            "player": self._players.gather(beliefs.timeline.player),
            "date": self._dates.gather(beliefs.node_match),
            "rating": as_rating(beliefs.node_means),
            "deviation": as_points(np.sqrt(beliefs.node_variances)),
        }
        return pl.DataFrame(curves if self.table.dated else curves | {"match": beliefs.node_match + 1})

    def curve(self, player: str) -> pl.DataFrame:
        """One player's rows of `curves`."""
        rows = self.curves.filter(self._beliefs.timeline.player == self._number(player))
        if rows.is_empty():
            raise NotFoundError(f"{player!r} has no rated match")
        return rows

    @cached_property
    def peaks(self) -> pl.DataFrame:
        """The highest point of each player's curve, with the provisional ones last."""
        curves = self.curves.with_columns(number=self._beliefs.timeline.player)
        tops = curves.group_by("number").agg(pl.all().get(pl.col("rating").arg_max()))
        games = np.bincount(self._seats["number"])[tops["number"]]
        return ranked(tops.drop("number").with_columns(games=games, provisional=games < _PROVISIONAL_GAMES))

    @cached_property
    def standings(self) -> pl.DataFrame:
        """The table at the end of the history, in the columns of a replay's."""
        return self.standings_at()

    def standings_at(self, date: Moment | None = None, *, context: str | None = None) -> pl.DataFrame:
        """The table of those who had played by a date, with their records until then. A bare date is its midnight.

        With a context, such as a surface, it has the ratings and the records there. Players who had been away for
        two years are provisional.
        """
        moment = self._moment(date)
        day = self._last_day if moment is None else moment.timestamp() / DAY
        counted = pl.repeat(True, len(self.table), eager=True) if moment is None else self._dates <= moment
        if context is not None:
            counted &= in_context(self.table, context)
        records = _records(self._seats.filter(counted.gather(self._seats["match"])))
        if records.is_empty():
            raise InvalidInputError(f"no rated match had been played{' there' * bool(context)} by {date or 'the end'}")
        players, last = records["number"].to_numpy().astype(np.int64), records["last_match"]
        means, variances = self._beliefs.strengths(players, np.full(len(players), day))
        if context is not None:
            offsets, doubt = self._beliefs.offsets(players, np.full(len(players), int(context_code(context))))
            means, variances = means + offsets, variances + doubt
        absent = self.table.dated & (day - self._match_day[last] > _ABSENT_DAYS)
        few_games = np.bincount(self._seats["number"])[players] < _PROVISIONAL_GAMES
        board = records.select(
            self._players.gather(players),
            pl.Series("rating", as_rating(means)),
            pl.Series("deviation", as_points(np.sqrt(variances))),
            pl.col("games", "wins", "draws", "losses").cast(pl.Int64),
            provisional=few_games | absent,
            last_played=self._dates.gather(last),
        )
        return ranked(board)

    def predict(
        self, first: Any, second: Any, *, at: Moment | None = None, home: bool = False, context: str | None = None
    ) -> Odds:
        """The odds of the first side at a date, by default the last. A side is a name or a list of names."""
        sides = [[player_id(name) for name in _members(side)] for side in (first, second)]
        numbers = [self._number(name) for side in sides for name in side]
        if not all(sides) or len(set(numbers)) < len(numbers):
            raise InvalidInputError("each side needs a player, and no player can be named twice")
        if context is not None:
            in_context(self.table, context)
        fixture = {"sides": [sides], "date": [self._moment(at)], "home": [boolean(home, "home")], "context": [context]}
        return Odds(*self._odds(pl.DataFrame(fixture, schema_overrides={"date": self._dates.dtype}))[0].tolist())

    def forecast(self, fixtures: Any = None) -> pl.DataFrame:
        """The odds of each fixture in a file or frame at its date, or by default of the history's unplayed rows.

        An unknown name is a newcomer, and raises a warning.
        """
        chosen = chosen_fixtures(fixtures, self.table, self._read_fixtures)
        for remark in unknown_notes(chosen, self.table.players, self.table):
            warn(remark, stacklevel=2)
        return in_callers_terms(forecast_table(chosen, self._odds(chosen).tolist()), self.table, self._timezone)

    def write_report(self, path: PathName, title: str = "Ratings with hindsight", players: Sequence[str] = ()) -> None:
        """Writes a page that needs no other file. It draws the players' careers, or those with the highest peaks."""
        from prowess.fitting.reports import MOST_CAREERS, write_hindsight

        careers = [self.curve(player) for player in _members(players) or self.peaks["player"].head(MOST_CAREERS)]
        write_hindsight(path, title, self.summary, careers, self.peaks, self.standings, self.settings, self.notes)

    @property
    def summary(self) -> str:
        """One sentence on what was fitted."""
        years = f", from {self._dates.min():%Y-%m-%d} to {self._dates.max():%Y-%m-%d}" if self.table.dated else ""  # type: ignore[str-bytes-safe]
        return f"{len(self._beliefs.timeline.debuts):,} players and {len(self.table):,} matches{years}."

    def _odds(self, fixtures: pl.DataFrame) -> Floats:
        """Win, draw and loss for each of a frame of fixtures."""
        if fixtures.is_empty():
            return np.empty((0, 3))
        sides = fixtures["sides"].explode(empty_as_null=False)
        names = sides.explode(empty_as_null=False)
        numbers = {name: self._numbers.get(name_key(name, self.table.exact_names), NEWCOMER) for name in names.unique()}
        day = np.nan_to_num(days_of(fixtures["date"]), nan=self._last_day)
        pairings = Pairings(
            day=day if self.table.dated else np.full(len(day), self._last_day),
            home=fixtures["home"].fill_null(False).cast(pl.Float64).to_numpy(),
            context=context_codes(fixtures["context"]),
            side=np.arange(len(sides)).repeat(sides.list.len()),
            player=names.replace_strict(numbers, return_dtype=pl.Int64).to_numpy(),
        )
        expected, draw = self._beliefs.forecasts(pairings)
        return np.column_stack([expected - draw / 2, draw, 1 - expected - draw / 2]).clip(0.0)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.table.players["key"].to_list())}

    def _number(self, player: object) -> int:
        name, names = player_id(player), self.table.players["name"]
        if (number := self._numbers.get(name_key(name, self.table.exact_names))) is None:
            hint = nearest(name, names) if len(names) <= _MOST_NAMES_TO_SUGGEST_FROM else ""
            raise NotFoundError(f"there is no player {name!r}.{hint}")
        return number

    def _moment(self, date: Moment | None) -> datetime | None:
        if date is not None and not self.table.dated:
            raise InvalidInputError("the matches have no dates, so there are no ratings at a date")
        return None if date is None else in_zone(date, self._timezone)

    def _repr_html_(self) -> str:
        from prowess.charts.document import notebook_table

        return notebook_table(self.summary, self.standings, notes=self.notes)

    def __repr__(self) -> str:
        return f"<Hindsight on {len(self.table):,} matches>"


def _members(side: Any) -> list[Any]:
    return list(side) if isinstance(side, Iterable) and not isinstance(side, str) else [side]


def _records(seats: pl.DataFrame) -> pl.DataFrame:
    score = pl.col("score")
    return seats.group_by("number").agg(
        games=pl.len(),
        wins=(score > 0.5).sum(),
        draws=(score == 0.5).sum(),
        losses=(score < 0.5).sum(),
        last_match=pl.col("match").max(),
    )
