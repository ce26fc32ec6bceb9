"""A ladder's ratings, now or at an earlier moment, as the table that queries read."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from prowess.ladder.instants import BEGINNING, datetime_of, instant_of
from prowess.ladder.rating.eligibility import Eligibility
from prowess.ladder.rating.stretches import rate_in_memory
from prowess.ladder.store.handle import Edits, Store
from prowess.ladder.store.rank_index import RankIndex, place_of
from prowess.ladder.store.roster import Member
from prowess.queries.source import Account, Place
from prowess.queries.tables import SortedTable
from prowess.rating import DEVIATION, GAMES
from prowess.systems.base import System


class LiveTable:
    """The present ratings, read through the rank index."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.overdue = 0
        """How many stored places were out of date, and had to be judged again in memory."""

    @cached_property
    def system(self) -> System:
        rules = self._store.head.rules
        return rules.system.knowing(rules.learnt(self._store.head.learnt))

    @property
    def moment(self) -> datetime:
        return datetime_of(self._store.now)

    @property
    def total(self) -> int:
        return self.index.total

    @property
    def ranked(self) -> int:
        return self.index.ranked

    @cached_property
    def index(self) -> RankIndex:
        index, due = self._store.rank_index(), self._store.roster.due(self._store.now)
        index.suppose([(member, self._eligibility.place(member)[0]) for member in due])
        self.overdue = len(due)
        return index

    def accounts(self, players: Sequence[str], /) -> list[Account | None]:
        return [self.account(member) if member else None for member in self._store.roster.find(players)]

    def page(self, offset: int, limit: int, /) -> list[Account]:
        return list(map(self.account, self.index.page(offset, limit)))

    def count_before(self, places: Sequence[Place], /) -> list[int]:
        return self.index.count_before([place_of(provisional, -minus, name) for provisional, minus, name in places])

    def account(self, member: Member) -> Account:
        return _account(self._store, member, self.system, self._eligibility)

    @cached_property
    def _eligibility(self) -> Eligibility:
        return Eligibility(self._store.head.rules, self._store.now)


def table_at(live: Store, moment: datetime, since: datetime | None) -> SortedTable:
    """The ratings after the matches up to a moment. With `since`, only of those who played from then on."""
    store, last = live.seeing(live.head, Edits()), instant_of(moment)
    end, rules, roster = (last + 1, 0), store.head.rules, store.roster
    rater, _ = rate_in_memory(store, end, end)
    members = [member for member in roster.everyone() if member.state is not None]
    if since is not None:
        latest, first = store.history.latest([member.number for member in members], 1, end), instant_of(since)
        members = [one for one in members if any(step.number and step.date >= first for step in latest[one.number])]
    system, eligibility = rules.system.knowing(rater.learnt), Eligibility(rules, last)
    accounts = [_account(store, member, system, eligibility) for member in members]
    aliases = [(member.name, roster.account(member.number).name) for member in roster.everyone() if member.merged_into]
    return SortedTable(system, moment, accounts, rules.exact_names, aliases)


def _account(store: Store, member: Member, system: System, eligibility: Eligibility) -> Account:
    now = eligibility.now
    row = system.rating().to_row() if member.state is None else store.head.rules.row(member.state)
    deviation = row[DEVIATION] if member.state is None else eligibility.deviation(row, now)
    provisional = eligibility.provisional(row[GAMES], deviation)
    if member.banned_at(now):
        status = "banned"
    elif member.state is None:
        status = "unrated"
    else:
        status = "inactive" if eligibility.active_until(row) <= now else "provisional" if provisional else "ranked"
    until = member.suspended_until or BEGINNING
    rating, suspended = system.rating_type.from_row(row), datetime_of(until) if until > store.now else None
    return Account(member.name, member.shown, rating, deviation, provisional, status, suspended)
