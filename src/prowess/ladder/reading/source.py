"""One transaction of a ladder as the `Source` that queries read."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from prowess.ladder.instants import BEGINNING, cursor_of, datetime_of, position_of
from prowess.ladder.reading.describing import described, time_of
from prowess.ladder.reading.duels import DuelReader
from prowess.ladder.reading.table import LiveTable, table_at
from prowess.ladder.store.handle import Store
from prowess.ladder.store.history import Step, last_steps
from prowess.ladder.store.log import CONTEXT
from prowess.queries.results import LadderInfo, RatedMatch, Refund, Rival, Season
from prowess.queries.source import Account, Curve, Duel, Formats, HistoryStep, Meetings, RatingTable

if TYPE_CHECKING:
    from prowess.ladder.reading.careers import Careers


class StoredSource:
    def __init__(self, store: Store) -> None:
        self.store, self.table = store, LiveTable(store)
        self._duels = DuelReader(store)
        self._tables: dict[tuple[datetime, datetime | None], RatingTable] = {}

    @cached_property
    def info(self) -> LadderInfo:
        return self.store.head.info()

    @property
    def stamp(self) -> datetime:
        """The date that a report without one would get."""
        return datetime_of(max(self.store.now, self.store.head.latest))

    def table_at(self, moment: datetime, since: datetime | None = None, /) -> RatingTable:
        if (moment, since) not in self._tables:
            self._tables = {(moment, since): table_at(self.store, moment, since)}
        return self._tables[moment, since]

    def seasons(self) -> list[Season]:
        resets = self.store.head.rules.resets
        names = ["Season 1", *[reset.name for reset in resets]]
        edges = [None, *[datetime_of(reset.start) for reset in resets], None]
        return [Season(count, name, *edges[count - 1 : count + 1]) for count, name in enumerate(names, 1)]

    def contexts(self) -> Iterable[str]:
        return self.store.labels.every(CONTEXT).values()

    def named_like(self, words: Sequence[str], limit: int, banned: bool, /) -> list[Account]:
        return list(map(self.table.account, self.store.roster.named_like(words, limit, banned)))

    def named(self, key: str, /) -> list[Account]:
        return list(map(self.table.account, self.store.roster.named(key)))

    def match(self, match_id: str, /) -> RatedMatch | None:
        return next(described(self.store, list(self.store.log.find([match_id]).values())), None)

    def log(self, limit: int, before: str | None, /) -> list[str]:
        return list(map(cursor_of, self.store.log.positions_before(position_of(before), limit)))

    def side_counts(self, limit: int, /) -> list[int]:
        return self.store.log.side_counts(limit)

    def matches_at(self, positions: Sequence[str], /) -> Iterator[RatedMatch]:
        numbers = [position_of(position)[1] for position in positions]
        stored = self.store.log.numbered(set(numbers))
        return described(self.store, [stored[number] for number in numbers])

    def steps(self, players: Sequence[str], limit: int, before: str | None, /) -> list[list[HistoryStep]]:
        numbers = [member.number for member in self.store.roster.require(players)]
        latest = self.store.history.latest(numbers, limit, position_of(before))
        return [list(map(_history_step, latest[number])) for number in numbers]

    def steps_and_duels(self, player: str, limit: int, before: str | None, /) -> list[HistoryStep | Duel]:
        number, (last_player, whole) = self.store.roster.get(player).number, self._careers.last_read
        if number == last_player and before is None:
            steps = last_steps(whole, limit)
        else:
            steps = self.store.history.latest([number], limit, position_of(before))[number]
        duels = self._duels.among(steps)
        return [duels.get(step.number) or _history_step(step) for step in steps]

    def curve(self, player: str, points: int | None, /) -> Curve:
        return self._careers.curve(self.store.roster.get(player), points)

    def formats(self, player: str, /) -> Formats:
        return self._careers.formats(self.store.roster.get(player))

    def rivals(self, player: str, limit: int, /) -> list[Rival]:
        return self._careers.rivals(self.store.roster.get(player), limit)

    def meetings(self, first: str, second: str, limit: int, /) -> Meetings:
        ours, theirs = self.store.roster.require([first, second])
        return self._careers.meetings(ours, theirs, limit)

    def refunds(self, player: str, limit: int, /) -> list[Refund]:
        rows = self.store.events.refunds_of(self.store.roster.get(player).number, limit)
        return [Refund(kind, datetime_of(date), *rest) for kind, date, *rest in rows]

    @cached_property
    def _careers(self) -> "Careers":
        from prowess.ladder.reading.careers import Careers  # It needs NumPy, which most commands do without.

        return Careers(self.store)


def _history_step(step: Step) -> HistoryStep:
    kind = "match" if step.number else "start" if step.date == BEGINNING else "season"
    numbers = step.drift, step.before, step.after, step.deviation
    return HistoryStep(cursor_of(step.position), kind, time_of(step), step.rated, *numbers)
