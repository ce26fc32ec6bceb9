"""Who is on the board, and where.

A player's place is a string of bytes that sorts as the standings do: ranked before provisional, then
by rating from the top, then by name. Idle time can change it with no write, so each place comes with
a time until which it is sure to hold.
"""

from collections.abc import Sequence
from math import inf, isnan
from struct import Struct

from prowess.kernel import keep
from prowess.ladder.instants import DAY, END, SECOND
from prowess.ladder.roster import Member
from prowess.ladder.settings import Settings
from prowess.rating import DEVIATION, GAMES, LAST_PLAYED, VALUE, Row

RANKED, PROVISIONAL = b"\0", b"\1"
LEVEL_SIZE = 9
"""How much of a place is the same for those who share a rank."""

_FLOAT, _BITS = Struct(">d"), Struct(">Q")
_FURTHEST = 365 * DAY


def level_of(tier: bytes, value: float) -> bytes:
    packed = _FLOAT.pack(value + 0.0)
    # The bits of a negative float already sort from the top down.
    return tier + (packed if value < 0 else _BITS.pack(_BITS.unpack(packed)[0] ^ (2**63 - 1)))


class Judge:
    """Eligibility at one instant. It leaves out what the system has learnt, or each match could move anyone."""

    def __init__(self, settings: Settings, now: int) -> None:
        system = settings.system
        self.now, self._system, self._unpack = now, system, settings.row.unpack
        self._patience = settings.inactive_days and round(settings.inactive_days * DAY)
        self._lapses = system.kernel.age is not keep and system.provisional_deviation < inf
        self._learnt = list(system.learnt)

    def current(self, state: bytes) -> Row:
        """The row as it is shown: its deviation has grown with idle time."""
        row = list(self._unpack(state))
        row[DEVIATION] = self._aged(row, self.now)[DEVIATION]
        return row

    def provisional(self, row: Sequence[float]) -> bool:
        return bool(self._system.unsettled(row[GAMES], row[DEVIATION]))

    def place(self, member: Member) -> tuple[bytes | None, int | None]:
        """The player's place, if any, and when to look at it again, if ever."""
        state = member.state
        if state is None or member.banned_at(self.now):
            return None, None
        row = self._unpack(state)
        dated = not isnan(row[LAST_PLAYED])
        until = round(row[LAST_PLAYED] * SECOND) + self._patience if self._patience and dated else END
        if until <= self.now:
            return None, None
        tier = PROVISIONAL if self.provisional(row) else RANKED
        if tier is RANKED and dated and self._lapses:
            if later := self._still_ranked_at(member, row):
                until = min(until, later)
            else:
                tier = PROVISIONAL
        if self.now < (member.recheck or END) < until < END:
            until = member.recheck or END  # early is safe, and spares the index a change with each game
        return level_of(tier, row[VALUE]) + member.name.encode(), None if until == END else until

    def _still_ranked_at(self, member: Member, row: Sequence[float]) -> int | None:
        """Some time from now on at which the player is still ranked. Idleness never lowers a deviation."""
        known = member.recheck
        if known is not None and known > self.now and not self.provisional(self._aged(row, known)):
            return known
        # Each player's spans are a little different, so that they do not all fall due together.
        span = _FURTHEST + _FURTHEST // 1024 * (member.id % 1024)
        if self.provisional(self._aged(row, self.now + span)):
            if self.provisional(self._aged(row, self.now)):
                return None
            while (span := span // 8) and self.provisional(self._aged(row, self.now + span)):
                pass
        return self.now + span

    def _aged(self, row: Sequence[float], at: int) -> Row:
        aged = list(row)
        self._system.referee.arrive(self._system, self._learnt, aged, at / SECOND)
        return aged
