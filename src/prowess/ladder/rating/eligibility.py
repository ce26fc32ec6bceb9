"""Who is in the standings, and where.

Idle time can make a player provisional or inactive with no write. So each place comes with a time until which
it is sure to hold.
"""

from collections.abc import Iterable, Sequence
from math import inf, isnan

from prowess.kernel import keep
from prowess.ladder.instants import DAY, END, SECOND
from prowess.ladder.settings import Settings
from prowess.ladder.store.handle import Store
from prowess.ladder.store.rank_index import place_of
from prowess.ladder.store.roster import Member
from prowess.rating import DEVIATION, GAMES, LAST_PLAYED, VALUE, Row

_FURTHEST = 365 * DAY
_OVERDUE_AT_ONCE = 2000
"""How many overdue places a write brings up to date on its way."""


class Eligibility:
    """The rules at one instant. They leave out what the system has learnt, or each match could move anyone."""

    def __init__(self, settings: Settings, now: int) -> None:
        system = settings.system
        self.now, self._system, self._row, self._policy = now, system, settings.row, settings.policy
        self._patience = settings.inactive_days and round(settings.inactive_days * DAY)
        self._lapses = system.kernel.age is not keep and system.provisional_deviation < inf and not self._policy
        self._learnt = list(system.learnt)

    def deviation(self, row: Row, at: int) -> float:
        """The deviation as it is shown, which has grown with idle time."""
        aged = row.copy()
        self._system.referee.arrive(self._system, self._learnt, aged, at / SECOND)
        return aged[DEVIATION]

    def provisional(self, games: float, deviation: float) -> bool:
        return bool(self._policy.provisional(games) if self._policy else self._system.unsettled(games, deviation))

    def active_until(self, row: Row) -> int:
        if self._patience and not isnan(row[LAST_PLAYED]):
            return round(row[LAST_PLAYED] * SECOND) + self._patience
        return END

    def place(self, member: Member) -> tuple[bytes | None, int | None]:
        """The player's place, if any, and when to look at it again, if ever."""
        if member.state is None or member.banned_at(self.now):
            return None, None
        row = self._row(member.state)
        # A ban lies ahead only for a host whose clock is behind that of the host that made it.
        until = min(self.active_until(row), END if member.banned_since is None else member.banned_since)
        if until <= self.now:
            return None, None
        provisional = self.provisional(row[GAMES], row[DEVIATION])
        if not provisional and self._lapses and not isnan(row[LAST_PLAYED]):
            later = self._still_ranked_at(member, row)
            provisional, until = later is None, min(until, later or END)
        if self.now < (member.recheck or END) < until < END:
            until = member.recheck or END  # Looking early is safe, and spares the index a change with each game.
        return place_of(provisional, row[VALUE], member.name), None if until == END else until

    def _still_ranked_at(self, member: Member, row: Row) -> int | None:
        """Some time from now on at which the player is still ranked. Idleness never lowers a deviation."""

        def ranked(at: int) -> bool:
            return not self.provisional(row[GAMES], self.deviation(row, at))

        if member.recheck is not None and member.recheck > self.now and ranked(member.recheck):
            return member.recheck
        # Each player's spans are a little different, so that they do not all fall due together.
        span = _FURTHEST + _FURTHEST // 1024 * (member.number % 1024)
        if not ranked(self.now + span):
            if not ranked(self.now):
                return None
            while (span := span // 8) and not ranked(self.now + span):
                pass
        return self.now + span


def save_places(store: Store, members: Iterable[Member], erased_names: Sequence[str] = ()) -> None:
    """Places the players again, along with some whose place is overdue, and stores their ratings."""
    head, index, place = store.head, store.rank_index(), Eligibility(store.head.rules, store.now).place
    overdue = head.recheck <= store.now
    rescheduled: list[Member] = []
    others: list[Member] = []
    for member in {*members, *store.roster.due(store.now, _OVERDUE_AT_ONCE)}:
        old, recheck = member.place, member.recheck
        member.place, member.recheck = place(member)
        index.move(old, member.place)
        (others if member.recheck == recheck else rescheduled).append(member)
    store.roster.save_ratings(others, rescheduled=False)
    store.roster.save_ratings(rescheduled)
    index.save(without=erased_names)
    soonest = store.roster.soonest_recheck() if overdue else head.recheck
    head.recheck = min([soonest, *[member.recheck or END for member in rescheduled]])
