"""A replay that answers the pages' questions as a ladder does. A player's id is their name.

What no page shows, such as a percentile, is left empty.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import isnan

import numpy as np
import polars as pl
from numpy.typing import NDArray

from prowess.charts.axes import round_step
from prowess.engine.result import Replay
from prowess.model.times import from_seconds
from prowess.queries import results
from prowess.rating import Odds
from prowess.systems.base import System
from prowess.systems.conduct import AS_GUEST, PENALISED, VERDICTS

Numbers = NDArray[np.int64]

_SEAT = (
    "match",
    "side",
    "player",
    "rank",
    "points",
    "quit",
    "verdict",
    "drift",
    "before",
    "after",
    "deviation",
)
MATCH, SIDE, PLAYER, RANK, POINTS, QUIT, VERDICT, DRIFT, BEFORE, AFTER, DEVIATION = range(len(_SEAT))
_RIVALS = 5
_RIVALRY_FIELD = 64
"""In a larger field, players are not each other's rivals."""


class Replayed:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        table = replay.table
        spelling = dict(replay.end.players.select("key", "name").iter_rows())
        self._names = [spelling.get(key, name) for name, key in table.players.select("name", "key").iter_rows()]
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._board = {
            row["player"]: results.Standing(**{"name": row["player"], "bombs": 0, **row})
            for row in replay.standings.iter_rows(named=True)
        }
        self._ranked = sum(not row.provisional for row in self._board.values())

        self._seats = _numeric(table.participants.hstack(replay.trail), _SEAT).to_numpy(order="c")
        self._starts = np.searchsorted(self._seats[:, MATCH], np.arange(len(table) + 1))
        rated = np.flatnonzero(self._seats[:, VERDICT] != AS_GUEST)
        self._by_player = rated[np.argsort(self._seats[rated, PLAYER], kind="stable")]
        self._firsts = np.searchsorted(self._seats[self._by_player, PLAYER], np.arange(len(self._names) + 1))

        facts = _numeric(table.matches, ("date", "home", "duration"))
        self._facts = facts.with_columns(pl.col("date") / 1e6).to_numpy(order="c")
        self._contexts = table.matches.get_column("context", default=None)
        self._odds = replay.odds.drop("match").to_numpy(order="c")
        # An id of the file's may equal the number given to a match that has none.
        ids = replay.match_labels.cast(pl.String)
        self._ids = ids if ids.is_unique().all() else pl.int_range(1, len(ids) + 1, eager=True).cast(pl.String)
        self._positions: dict[str, int] = {}
        self._match = lru_cache(maxsize=2**16)(self._build_match)

    @property
    def system(self) -> System:
        return self._replay.system

    def info(self) -> results.LadderInfo:
        table = self._replay.table
        return results.LadderInfo(
            name="", settings=self.system.to_dict(), public=True, home=False, exact_names=table.exact_names,
            inactive_days=None, matches=len(table), players=len(self._board), version=0,
        )  # fmt: skip

    def seasons(self) -> list[results.Season]:
        return []

    def standings(self, limit: int, *, offset: int = 0, season: int | None = None) -> results.Standings:
        names = self._replay.standings["player"].slice(offset, limit)
        return results.Standings([self._board[name] for name in names], len(self._board), self._ranked, None)

    def movement(self, players: Sequence[str], games: int) -> dict[str, float]:
        recent = {player: self._games(player)[-games:] for player in players}
        return {
            player: self._board[player].rating - float(seats[0, BEFORE] - seats[0, DRIFT])
            for player, seats in recent.items()
            if len(seats)
        }

    def distribution(self, buckets: int) -> list[results.Bucket]:
        ratings = self._replay.standings["rating"].to_numpy()
        if not len(ratings):
            return []
        width = round_step(float(np.ptp(ratings)) / buckets or 1)
        counts = Counter(np.ceil(ratings / width).tolist())
        return [results.Bucket((top - 1) * width, top * width, count) for top, count in sorted(counts.items())]

    def player(self, player: str) -> results.Player:
        row = self._board[player]
        return results.Player(
            **{field: getattr(row, field) for field in results.Standing.__slots__},
            status="provisional" if row.provisional else "ranked",
            percentile=None,
        )

    def career(self, player: str) -> results.Career:
        games = self._games(player)
        times = self._facts[games[:, MATCH].astype(int), 0].tolist()
        curve = list(map(results.Point, map(_date, times), *games[:, [AFTER, DEVIATION]].T.tolist()))
        records: defaultdict[int, Counter[float]] = defaultdict(Counter)
        for opponent, score in self._meetings(games)[:, 1:].tolist():
            records[int(opponent)][score] += 1
        rivals = sorted(records.items(), key=lambda rival: (-rival[1].total(), self._names[rival[0]]))[:_RIVALS]
        return results.Career(
            curve,
            max(curve, key=lambda point: point.rating, default=None),
            [],
            [results.Rival(self._names[n], self._names[n], met[1], met[0.5], met[0]) for n, met in rivals],
        )

    def history(self, player: str, limit: int, *, before: str | None) -> results.History:
        seats = self._seats_of(player)
        end = int(before) if before else len(seats)
        start = max(0, end - limit)
        entries = []
        for seat in self._seats[seats[start:end][::-1]].tolist():
            match = self._match(int(seat[MATCH]))
            unrated = _reason(seat[VERDICT])
            steps = seat[DRIFT], seat[BEFORE], seat[AFTER], seat[DEVIATION]
            entries.append(results.Entry("match", match.date, *steps, unrated, None, match))
        return results.History(entries, [], str(start) if start else None)

    def match(self, match_id: str) -> results.RatedMatch:
        return self._match(self._positions[match_id])

    def matches(self, limit: int, *, before: str | None = None) -> results.Matches:
        end = int(before) if before else len(self._facts)
        start = max(0, end - limit)
        return results.Matches([self._match(at) for at in reversed(range(start, end))], str(start) if start else None)

    def head_to_head(self, first: str, second: str, limit: int) -> results.HeadToHead:
        meetings = self._meetings(self._games(first))
        positions, _, scores = meetings[meetings[:, 1] == self._numbers[second]].T
        record = Counter(scores.tolist())
        replay = self._replay
        odds = self.system.predict(replay.rating(first), replay.rating(second), at=replay.end.date)
        latest = [self._match(int(position)) for position in positions[::-1][:limit]]
        return results.HeadToHead(record[1], record[0.5], record[0], odds, latest)

    def _seats_of(self, player: str) -> Numbers:
        number = self._numbers.get(player)
        if number is None:
            return self._by_player[:0]
        return self._by_player[self._firsts[number] : self._firsts[number + 1]]

    def _games(self, player: str) -> NDArray[np.float64]:
        """The player's seats in the matches that rated them."""
        seats = self._seats[self._seats_of(player)]
        return seats[seats[:, VERDICT] <= PENALISED]

    def _meetings(self, games: NDArray[np.float64]) -> NDArray[np.float64]:
        """A row of match, opponent and score for each rated opponent in one player's games."""
        positions = games[:, MATCH].astype(int)
        starts = self._starts[positions]
        sizes = self._starts[positions + 1] - starts
        sizes[sizes > _RIVALRY_FIELD] = 0
        own = games.repeat(sizes, axis=0)
        others = self._seats[(starts - sizes.cumsum() + sizes).repeat(sizes) + np.arange(len(own))]
        scores = (1 + np.sign(others[:, RANK] - own[:, RANK])) / 2
        opposed = (others[:, SIDE] != own[:, SIDE]) & (others[:, VERDICT] <= PENALISED)
        return np.column_stack([others[:, MATCH], others[:, PLAYER], scores]).compress(opposed, axis=0)

    def _build_match(self, position: int) -> results.RatedMatch:
        sides: list[list[str]] = []
        ranks, points, leavers, guests, changes = [], [], [], [], []
        for seat in self._seats[self._starts[position] : self._starts[position + 1]].tolist():
            name, side, guest = self._names[int(seat[PLAYER])], int(seat[SIDE]), seat[VERDICT] == AS_GUEST
            if side == len(sides):
                sides.append([])
                ranks.append(seat[RANK])
                points.append(seat[POINTS])
            sides[side].append(name)
            leavers += [name] if seat[QUIT] == 1 else []
            guests += [name] if guest else []
            drift, before, after, deviation = (None,) * 4 if guest else seat[DRIFT:]
            unrated = _reason(seat[VERDICT])
            changes.append(results.Change(name, name, side, before, after, drift, deviation, unrated))
        time, home, duration = self._facts[position].tolist()
        win, draw, loss = self._odds[position].tolist()
        match_id = self._ids[position]
        self._positions[match_id] = position
        return results.RatedMatch(
            id=match_id,
            date=_date(time),
            sides=sides,
            ranks=ranks,
            points=None if any(map(isnan, points)) else points,
            leavers=leavers,
            guests=guests,
            context=None if self._contexts is None else self._contexts[position],
            home=home == 1,
            duration=None if isnan(duration) else duration,
            voided=False,
            unrated=None,
            odds=None if isnan(win) else Odds(win, draw, loss),
            players=changes,
        )


_date = lru_cache(maxsize=2**15)(from_seconds)


def _numeric(frame: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """The columns as floats, with nulls for those that the frame lacks."""
    absent = [pl.lit(None).alias(name) for name in columns if name not in frame]
    return frame.with_columns(absent).select(pl.col(columns).to_physical().cast(pl.Float64))


def _reason(verdict: float) -> str | None:
    return None if verdict <= PENALISED else VERDICTS[int(verdict)]
