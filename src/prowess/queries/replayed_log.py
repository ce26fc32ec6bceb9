"""A replay's matches and what they did to each player, kept as columns and indexed by player."""

import json
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from math import isnan, nan

import numpy as np
import polars as pl
from numpy.typing import NDArray

from prowess.engine.result import Replay
from prowess.queries.curves import curve_of
from prowess.queries.matches import Participant, rated_match
from prowess.queries.results import RatedMatch, Rival
from prowess.queries.source import Curve, HistoryStep, Meetings
from prowess.rating import Odds
from prowess.systems.conduct import AS_GUEST, PENALISED

Indexes = NDArray[np.int64]

_SEATS_FOR_RIVALS = 50_000
"""Rivals are chosen from a player's latest matches, up to so many seats. Their records then cover every match."""

_WHOLE_COLUMNS = ("match", "side", "player")
# What a column means when a table leaves it out.
_SEAT_DEFAULTS = {"points": nan, "quit": False, "guest": False, "played": 1.0, "party": None, "stats": None}
_MATCH_DEFAULTS = {"date": None, "context": None, "home": False, "duration": None, "weight": 1.0, "metadata": None}


class ReplayedLog:
    """A seat is a row of the table's `participants`. Matches and players go by their numbers in the table."""

    def __init__(self, replay: Replay) -> None:
        table = replay.table
        spellings = table.players.select("key", "name").update(replay.end.players.select("key", "name"), on="key")
        self._names = spellings["name"]
        self._name_list: list[str] = self._names.to_list()
        self._numbers = {name: number for number, name in enumerate(self._name_list)}

        seats = _completed(table.participants, _SEAT_DEFAULTS).hstack(replay.trail)
        self._seats = seats.with_columns(pl.col("points").fill_null(nan))
        self._matches = pl.concat(
            [
                _ids(replay),
                _completed(table.matches, _MATCH_DEFAULTS)[list(_MATCH_DEFAULTS)],
                replay.odds.drop("match"),
            ],
            how="horizontal",
        )
        self._times = (self._matches["date"].cast(pl.Int64) / 1e6).fill_null(nan).to_numpy()
        self._match, self._side, self._player = (seats[name].cast(pl.Int64).to_numpy() for name in _WHOLE_COLUMNS)
        self._rank, self._rated = seats["rank"].to_numpy(), (seats["verdict"] <= PENALISED).to_numpy()
        self._numbers_after = [seats[name].to_numpy() for name in ("drift", "before", "after", "deviation")]

        self._first_seats = np.searchsorted(self._match, np.arange(len(table) + 1))
        members = np.flatnonzero(seats["verdict"].to_numpy() != AS_GUEST)
        self._by_player = members[np.argsort(self._player[members], kind="stable")]
        self._first_by_player = np.searchsorted(self._player[self._by_player], np.arange(len(self._names) + 1))

    def number_of(self, match_id: str) -> int | None:
        return self._matches["id"].index_of(match_id)

    def matches(self, numbers: list[int]) -> Iterator[RatedMatch]:
        wanted, sizes = self._seats_in(np.array(numbers, np.int64))
        found = self._seats[wanted]
        names = self._names.gather(found["player"]).to_list()
        columns = [found[field].to_list() for field in Participant._fields[2:-1]]
        stats = [each and {name: value for name, value in each.items() if value is not None} for each in found["stats"]]
        seats = map(Participant, names, names, *columns, stats)
        for size, facts in zip(sizes.tolist(), self._matches[numbers].rows(), strict=True):
            match_id, date, context, home, duration, weight, metadata, *odds = facts
            yield rated_match(
                match_id,
                date,
                list(islice(seats, size)),
                None if isnan(odds[0]) else Odds(*odds),
                context=context,
                home=home,
                duration=duration,
                weight=weight,
                metadata=metadata and json.loads(metadata),
            )

    def steps(self, player: str, limit: int, end: int) -> list[HistoryStep]:
        seats = self._seats_of(player)
        seats = seats[: np.searchsorted(seats, self._first_seats[end])][::-1][:limit]
        numbers = self._match[seats]
        columns = [self._times[numbers], self._rated[seats], *(column[seats] for column in self._numbers_after)]
        rows = zip(numbers.tolist(), *(column.tolist() for column in columns), strict=True)
        return [HistoryStep(str(number), "match", *figures) for number, *figures in rows]

    def curve(self, player: str, points: int | None) -> Curve:
        seats = self._games_of(player)
        _, _, after, deviation = self._numbers_after
        return curve_of(self._times[self._match[seats]], after[seats], deviation[seats], points)

    def rivals(self, player: str, limit: int) -> list[Rival]:
        games = self._games_of(player)[::-1]
        sizes = self._first_seats[self._match[games] + 1] - self._first_seats[self._match[games]]
        games = games[sizes.cumsum() - sizes < _SEATS_FOR_RIVALS]
        seats, sizes = self._seats_in(self._match[games])
        opposed = seats[(self._side[seats] != self._side[games].repeat(sizes)) & self._rated[seats]]
        opponents, counts = np.unique(self._player[opposed], return_counts=True)
        names = [
            self._name_list[each] for each in opponents[np.lexsort((self._name_order[opponents], -counts))[:limit]]
        ]
        rivals = [Rival(name, name, *self.meetings(player, name, 0)[:3]) for name in names]
        return sorted(rivals, key=lambda rival: (-(rival.wins + rival.draws + rival.losses), rival.player))

    def meetings(self, first: str, second: str, limit: int) -> Meetings:
        ours, theirs = self._games_of(first), self._games_of(second)
        _, in_ours, in_theirs = np.intersect1d(self._match[ours], self._match[theirs], True, return_indices=True)
        ours, theirs = ours[in_ours], theirs[in_theirs]
        opposed = self._side[ours] != self._side[theirs]
        ours, theirs = ours[opposed], theirs[opposed]
        wins, losses = (
            int((self._rank[ours] < self._rank[theirs]).sum()),
            int((self._rank[ours] > self._rank[theirs]).sum()),
        )
        latest = self._match[ours][::-1][:limit].tolist()
        return Meetings(wins, len(ours) - wins - losses, losses, list(map(str, latest)))

    @cached_property
    def _name_order(self) -> Indexes:
        return self._names.rank("ordinal").to_numpy()

    def _seats_in(self, matches: Indexes) -> tuple[Indexes, Indexes]:
        """The seats of the matches, one match after another, and how many each match has."""
        starts = self._first_seats[matches]
        sizes = self._first_seats[matches + 1] - starts
        return (starts - sizes.cumsum() + sizes).repeat(sizes) + np.arange(sizes.sum()), sizes

    def _seats_of(self, player: str) -> Indexes:
        number = self._numbers.get(player)
        if number is None:
            return self._by_player[:0]
        return self._by_player[self._first_by_player[number] : self._first_by_player[number + 1]]

    def _games_of(self, player: str) -> Indexes:
        """The player's seats in the matches that rated them."""
        seats = self._seats_of(player)
        return seats[self._rated[seats]]


def _completed(frame: pl.DataFrame, defaults: dict[str, object]) -> pl.DataFrame:
    return frame.with_columns(pl.lit(value).alias(name) for name, value in defaults.items() if name not in frame)


def _ids(replay: Replay) -> pl.DataFrame:
    """Each match's id. If two are alike, as when a race has the same name each year, all have their number added."""
    ids = replay.match_labels.cast(pl.String)
    if not ids.is_unique().all():
        ids = ids + " #" + pl.int_range(1, len(ids) + 1, eager=True).cast(pl.String)
    return ids.to_frame("id")
