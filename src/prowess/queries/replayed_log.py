"""A replay's matches and what they did to each player, kept as columns and indexed by player."""

import json
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, repeat
from math import isnan, nan
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from prowess.engine.result import Replay
from prowess.model.times import from_seconds
from prowess.queries.curves import curve_of
from prowess.queries.matches import Participant, rated_match
from prowess.queries.results import RatedMatch, Rival
from prowess.queries.source import Curve, Duel, Formats, HistoryStep, Meetings
from prowess.rating import Odds
from prowess.systems.conduct import AS_GUEST, PENALISED, RATED

Indexes = NDArray[np.int64]

_SEATS_FOR_RIVALS = 10_000
"""Rivals are chosen from a player's latest matches, up to so many seats. Their records then cover every match."""

# What a column means where a table leaves it out.
_SEAT_DEFAULTS = {"points": nan, "quit": False, "guest": False, "played": 1.0}
_MATCH_DEFAULTS = {"context": None, "home": False, "duration": None, "weight": 1.0, "metadata": None}


class _Columns:
    """A frame from which a few rows can be picked far faster than Polars picks them."""

    def __init__(self, frame: pl.DataFrame, defaults: dict[str, Any]) -> None:
        self._arrays = {column.name: _array(column) for column in frame}
        self._defaults = defaults

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name]

    def pick(self, rows: Indexes, *names: str) -> list[Any]:
        """The values of each named column in those rows."""
        return [
            self._arrays[name][rows].tolist() if name in self._arrays else repeat(self._defaults.get(name), len(rows))
            for name in names
        ]


class ReplayedLog:
    """A seat is a row of the table's `participants`. Matches and players go by their numbers in the table."""

    def __init__(self, replay: Replay) -> None:
        table = replay.table
        # A replay that carries on from another keeps the earlier spellings.
        names = table.players.select("key", "name").update(replay.end.players.select("key", "name"), on="key")["name"]
        self._names, self._name_order = names.to_numpy(), names.rank("ordinal").to_numpy()
        self._player_numbers = {name: number for number, name in enumerate(self._names.tolist())}

        seats = table.participants.hstack(replay.steps).with_columns(pl.col("^points$").fill_null(nan))
        self._seats = _Columns(seats, _SEAT_DEFAULTS)
        dates = pl.col("date").dt.epoch("us") / 1e6 if "date" in table.matches else pl.lit(nan)
        facts = [column for column in table.matches if column.name in ("date", *_MATCH_DEFAULTS)]
        matches = replay.odds.drop("match").hstack(facts)
        self._matches = _Columns(matches.with_columns(id=_ids(replay), date=dates.fill_null(nan)), _MATCH_DEFAULTS)

        self._match, self._side, self._player = (self._seats[name] for name in ("match", "side", "player"))
        self._rated = self._seats["verdict"] <= PENALISED
        self._first_seats = np.searchsorted(self._match, np.arange(len(table) + 1))
        members = np.flatnonzero(self._seats["verdict"] != AS_GUEST)
        self._by_player = members[np.argsort(self._player[members], kind="stable")]
        self._first_by_player = np.searchsorted(self._player[self._by_player], np.arange(len(self._names) + 1))

    @cached_property
    def match_numbers(self) -> dict[str, int]:
        return {id: number for number, id in enumerate(self._matches["id"].tolist())}

    def matches(self, numbers: list[int]) -> Iterator[RatedMatch]:
        wanted = np.array(numbers, np.int64)
        rows, sizes = self._seats_in(wanted)
        names = self._names[self._player[rows]].tolist()
        seats = map(
            Participant._make, zip(names, names, *self._seats.pick(rows, *Participant._fields[2:]), strict=True)
        )
        facts = self._matches.pick(wanted, "id", "date", "win", "draw", "loss", *_MATCH_DEFAULTS)
        for size, id, time, win, draw, loss, context, home, duration, weight, metadata in zip(
            sizes.tolist(), *facts, strict=True
        ):
            yield rated_match(
                id,
                from_seconds(time),
                list(islice(seats, size)),
                None if isnan(win) else Odds(win, draw, loss),
                context=context,
                home=home,
                duration=duration,
                weight=weight,
                metadata=metadata and json.loads(metadata),
            )

    def steps(self, player: str, limit: int, end: int) -> list[HistoryStep]:
        return self._steps(self._latest_seats(player, limit, end))

    def steps_and_duels(self, player: str, limit: int, end: int) -> list[HistoryStep | Duel]:
        seats = self._latest_seats(player, limit, end)
        first, last = self._first_seats[self._match[seats]], self._first_seats[self._match[seats] + 1] - 1
        stayed = ~np.fromiter(self._seats.pick(seats, "quit")[0], bool)
        plain = (last == first + 1) & (self._seats["verdict"][seats] == RATED) & stayed
        duels, others = self._duels(seats[plain], first[plain]), iter(self._steps(seats[~plain]))
        return [next(duels) if is_duel else next(others) for is_duel in plain.tolist()]

    def _latest_seats(self, player: str, limit: int, end: int) -> Indexes:
        seats = self._seats_of(player)
        return seats[: np.searchsorted(seats, self._first_seats[end])][::-1][:limit]

    def _duels(self, seats: Indexes, first_seats: Indexes) -> Iterator[Duel]:
        matches, sides, ranks = self._match[seats], self._side[seats], self._seats["rank"]
        theirs = first_seats + 1 - sides
        opponents = self._names[self._player[theirs]].tolist()
        points = zip(
            *self._seats.pick(first_seats, "points"), *self._seats.pick(first_seats + 1, "points"), strict=True
        )
        columns = zip(
            map(str, matches.tolist()),
            *self._matches.pick(matches, "date"),
            *self._seats.pick(seats, "drift", "before", "after"),
            *self._matches.pick(matches, "id", "context"),
            sides.tolist(),
            ((ranks[seats] < ranks[theirs]).astype(int) - (ranks[seats] > ranks[theirs])).tolist(),
            opponents,
            opponents,
            [None if isnan(pair[0] + pair[1]) else pair for pair in points],
            zip(*self._matches.pick(matches, "win", "draw", "loss"), strict=True),
            strict=True,
        )
        return map(Duel._make, columns)

    def _steps(self, seats: Indexes) -> list[HistoryStep]:
        matches = self._match[seats]
        positions, times = map(str, matches.tolist()), self._matches["date"][matches].tolist()
        numbers = self._seats.pick(seats, "drift", "before", "after", "deviation")
        return list(
            map(HistoryStep._make, zip(positions, repeat("match"), times, self._rated[seats].tolist(), *numbers))
        )

    def curve(self, player: str, points: int | None) -> Curve:
        seats = self._games_of(player)
        times = self._matches["date"][self._match[seats]]
        return curve_of(times, self._seats["after"][seats], self._seats["deviation"][seats], points)

    def side_counts(self, limit: int) -> list[int]:
        last_seats = self._first_seats[:0:-1][:limit] - 1
        counts: list[int] = (self._side[last_seats] + 1).tolist()
        return counts

    def formats(self, player: str) -> Formats:
        games, ranks = self._games_of(player), self._seats["rank"]
        first, last = self._first_seats[self._match[games]], self._first_seats[self._match[games] + 1] - 1
        theirs = ranks[np.where(self._side[games] == 0, last, first)]
        ours = np.where(self._seats["verdict"][games] == PENALISED, np.inf, ranks[games])
        two_sided = self._side[last] == 1
        wins, draws, losses = (int((two_sided & each).sum()) for each in (ours < theirs, ours == theirs, ours > theirs))
        return Formats(wins, draws, losses, int((~two_sided).sum()))

    def rivals(self, player: str, limit: int) -> list[Rival]:
        games = self._games_of(player)[::-1]
        sizes = self._first_seats[self._match[games] + 1] - self._first_seats[self._match[games]]
        games = games[sizes.cumsum() - sizes < _SEATS_FOR_RIVALS]
        seats, sizes = self._seats_in(self._match[games])
        opposed = seats[(self._side[seats] != self._side[games].repeat(sizes)) & self._rated[seats]]
        opponents, counts = np.unique(self._player[opposed], return_counts=True)
        order = self._name_order[opponents] - counts * len(self._names)
        most_met = opponents[np.argpartition(order, limit)[:limit]] if limit < len(opponents) else opponents
        rivals = [Rival(name, name, *self.meetings(player, name, 0)[:3]) for name in self._names[most_met]]
        return sorted(rivals, key=lambda rival: (-(rival.wins + rival.draws + rival.losses), rival.player))

    def meetings(self, first: str, second: str, limit: int) -> Meetings:
        ours, theirs = self._games_of(first), self._games_of(second)
        _, in_ours, in_theirs = np.intersect1d(self._match[ours], self._match[theirs], True, return_indices=True)
        ours, theirs = ours[in_ours], theirs[in_theirs]
        opposed = self._side[ours] != self._side[theirs]
        our_ranks, their_ranks = self._seats["rank"][ours[opposed]], self._seats["rank"][theirs[opposed]]
        wins, losses = int((our_ranks < their_ranks).sum()), int((our_ranks > their_ranks).sum())
        latest = self._match[ours[opposed]][::-1][:limit].tolist()
        return Meetings(wins, len(our_ranks) - wins - losses, losses, list(map(str, latest)))

    def _seats_in(self, matches: NDArray[Any]) -> tuple[Indexes, Indexes]:
        """The seats of the matches, one match after another, and how many each match has."""
        starts = self._first_seats[matches]
        sizes = self._first_seats[matches + 1] - starts
        return (starts - sizes.cumsum() + sizes).repeat(sizes) + np.arange(sizes.sum()), sizes

    def _seats_of(self, player: str) -> Indexes:
        number = self._player_numbers.get(player)
        if number is None:
            return self._by_player[:0]
        return self._by_player[self._first_by_player[number] : self._first_by_player[number + 1]]

    def _games_of(self, player: str) -> Indexes:
        """The player's seats in the matches that rated them."""
        seats = self._seats_of(player)
        games: Indexes = seats[self._rated[seats]]
        return games


def _array(column: pl.Series) -> NDArray[Any]:
    """The column with None for each null, where NumPy would have NaN."""
    if column.name == "stats":
        return np.array([each and {name: n for name, n in each.items() if n is not None} for each in column], object)
    return np.array(column.to_list(), object) if column.has_nulls() else column.to_numpy()


def _ids(replay: Replay) -> pl.Series:
    """Each match's id. If two are alike, as when ids start again each day, all have their number added."""
    ids = replay.match_labels.cast(pl.String)
    return ids if ids.is_unique().all() else ids + " #" + pl.int_range(1, len(ids) + 1, eager=True).cast(pl.String)
