"""A replay as a `Source`. A player's id is their name, and a position is a match's number in rated order."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property

import polars as pl

from prowess.engine.result import Replay
from prowess.model.errors import InvalidInputError
from prowess.model.names import name_key, search_key
from prowess.queries.replayed_log import ReplayedLog
from prowess.queries.results import LadderInfo, RatedMatch, Refund, Rival, Season
from prowess.queries.source import Account, Curve, Duel, Formats, HistoryStep, Meetings, Place, Position


class ReplayedTable:
    """A replay's final ratings as a `RatingTable`. Looking up a few players does not sort the rest."""

    def __init__(self, replay: Replay) -> None:
        self._replay, self.system, self.moment = replay, replay.system, replay.present
        self._accounts: dict[str, Account | None] = {}

    @property
    def total(self) -> int:
        return len(self._places)

    @property
    def ranked(self) -> int:
        return bisect_left(self._places, (True,))

    def accounts(self, players: Sequence[str], /) -> list[Account | None]:
        for player in players:
            if player not in self._accounts:
                self._accounts[player] = self._account(player)
        return [self._accounts[player] for player in players]

    def page(self, offset: int, limit: int, /) -> list[Account]:
        return list(filter(None, self.accounts([player for _, _, player in self._places[offset : offset + limit]])))

    def count_before(self, places: Sequence[Place], /) -> list[int]:
        return [bisect_left(self._places, place) for place in places]

    @cached_property
    def _places(self) -> list[tuple[bool, float, str]]:
        return sorted(self._replay.standings.select("provisional", -pl.col("rating"), _ID).rows())

    def _account(self, player: str) -> Account | None:
        replay, system = self._replay, self.system
        position = replay.player_positions.get(name_key(player, replay.table.exact_names))
        if position is None:
            return None
        name, _, *row = replay.end.players.row(position)
        rating = system.rating_type.from_row(row)
        deviation = system.current(rating, self.moment).deviation if self.moment else rating.deviation
        provisional = bool(system.unsettled(rating.games, deviation))
        status = "provisional" if provisional else "ranked"
        idle = self.moment - rating.last_played if self.moment and rating.last_played else timedelta()
        if replay.inactive_days and idle > timedelta(days=replay.inactive_days):
            status = "inactive"
        return Account(name, name, rating, deviation, provisional, status)


_ID = pl.col("player").cast(pl.String)


class Replayed:
    """Nothing is worked out until it is asked for, so a question about odds does not pay for every history."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self.table = ReplayedTable(replay)

    @cached_property
    def info(self) -> LadderInfo:
        replay = self._replay
        return LadderInfo(
            name="",
            settings=replay.system.to_dict(),
            public=True,
            home=False,
            exact_names=replay.table.exact_names,
            inactive_days=replay.inactive_days,
            matches=len(replay.table),
            players=replay.end.players.height,
            version=0,
            timezone=replay.timezone,
            free_for_all=replay.table.seats is not None and bool((replay.table.seats["side"] > 1).any()),
        )

    @cached_property
    def _log(self) -> ReplayedLog:
        return ReplayedLog(self._replay)

    def table_at(self, moment: datetime, since: datetime | None = None, /) -> ReplayedTable:
        return ReplayedTable(self._replay.as_of(moment))

    def seasons(self) -> list[Season]:
        return []

    def contexts(self) -> list[str]:
        contexts = self._replay.table.matches.get_column("context", default=None)
        return [] if contexts is None else contexts.unique().drop_nulls().to_list()

    def named_like(self, words: Sequence[str], limit: int, banned: bool, /) -> list[Account]:
        names = [name for name, key in self._search_keys if all(word in key for word in words)]
        accounts = filter(None, self.table.accounts(names))
        return sorted(accounts, key=lambda account: (not account.listed, account.place))[:limit]

    def named(self, key: str, /) -> list[Account]:
        return list(filter(None, self.table.accounts([name for name, own in self._search_keys if own == key])))

    @cached_property
    def _search_keys(self) -> list[tuple[str, str]]:
        return [(name, search_key(name)) for name in self._replay.end.players["name"].to_list()]

    def match(self, match_id: str, /) -> RatedMatch | None:
        number = self._log.match_numbers.get(match_id)
        return None if number is None else next(self._log.matches([number]))

    def log(self, limit: int, before: Position | None, /) -> list[Position]:
        end = self._number(before)
        return list(map(str, reversed(range(max(0, end - limit), end))))

    def side_counts(self, limit: int, /) -> list[int]:
        return self._log.side_counts(limit)

    def matches_at(self, positions: Sequence[Position], /) -> Iterator[RatedMatch]:
        return self._log.matches(list(map(int, positions)))

    def steps(self, players: Sequence[str], limit: int, before: Position | None, /) -> list[list[HistoryStep]]:
        return [self._log.steps(player, limit, self._number(before)) for player in players]

    def steps_and_duels(self, player: str, limit: int, before: Position | None, /) -> list[HistoryStep | Duel]:
        return self._log.steps_and_duels(player, limit, self._number(before))

    def curve(self, player: str, points: int | None, /) -> Curve:
        return self._log.curve(player, points)

    def formats(self, player: str, /) -> Formats:
        return self._log.formats(player)

    def rivals(self, player: str, limit: int, /) -> list[Rival]:
        return self._log.rivals(player, limit)

    def meetings(self, first: str, second: str, limit: int, /) -> Meetings:
        return self._log.meetings(first, second, limit)

    def refunds(self, player: str, limit: int, /) -> list[Refund]:
        return []

    def _number(self, before: Position | None) -> int:
        size = len(self._replay.table)
        if before is not None and not (before.isdecimal() and len(before) < 20):
            raise InvalidInputError(f"{before!r} is not the `next` of an earlier page")
        return size if before is None else min(int(before), size)
