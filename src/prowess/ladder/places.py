"""Who is on the board, and where.

A player's place is a string of bytes that sorts as the standings do: ranked before provisional, then
by rating from the top, then by name. Idle time can change it with no write, so each place comes with
a time until which it is sure to hold.
"""

from math import inf, isnan
from struct import Struct

from prowess.kernel import keep
from prowess.ladder.instants import DAY, END, SECOND
from prowess.ladder.roster import Member
from prowess.ladder.settings import Settings
from prowess.rating import DEVIATION, GAMES, LAST_PLAYED, VALUE, Row
from prowess.systems import System

RANKED, PROVISIONAL = b"\0", b"\1"
LEVEL_SIZE = 9
"""How much of a place is the same for those who share a rank."""

_FLOAT, _BITS = Struct(">d"), Struct(">Q")
_FURTHEST = 2048 * DAY


def level_of(tier: bytes, value: float) -> bytes:
    packed = _FLOAT.pack(value + 0.0)
    # The bits of a negative float already sort from the top down.
    return tier + (packed if value < 0 else _BITS.pack(_BITS.unpack(packed)[0] ^ (2**63 - 1)))


class Judge:
    """Eligibility at one instant."""

    def __init__(self, settings: Settings, system: System, now: int) -> None:
        self.now, self._system, self._unpack = now, system, settings.row.unpack
        self._patience = settings.inactive_days and round(settings.inactive_days * DAY)
        self._lapses = system.kernel.age is not keep and system.provisional_deviation < inf
        self._learnt = list(system.learnt)

    def current(self, state: bytes, at: int | None = None) -> Row:
        """The row as it is shown: its deviation has grown with idle time."""
        row = list(self._unpack(state))
        value = row[VALUE]
        self._system.referee.arrive(
            self._system, self._learnt, row, (self.now if at is None else at) / SECOND
        )
        row[VALUE] = value
        return row

    def provisional(self, row: Row) -> bool:
        return bool(self._system.unsettled(row[GAMES], row[DEVIATION]))

    def place(self, member: Member) -> tuple[bytes | None, int | None]:
        """The player's place, if any, and when to look at it again, if ever."""
        state = member.state
        if state is None or member.banned_at(self.now):
            return None, None
        row = self.current(state)
        dated = not isnan(row[LAST_PLAYED])
        until = round(row[LAST_PLAYED] * SECOND) + self._patience if self._patience and dated else END
        if until <= self.now:
            return None, None
        tier = PROVISIONAL if self.provisional(row) else RANKED
        if tier is RANKED and dated and self._lapses:
            until = min(until, self._still_ranked_at(member, state))
        return level_of(tier, row[VALUE]) + member.name.encode(), None if until == END else until

    def _still_ranked_at(self, member: Member, state: bytes) -> int:
        """Some later time at which the player is still ranked. Idleness never lowers a deviation."""
        known = member.recheck
        if known is not None and known > self.now and not self.provisional(self.current(state, known)):
            return known
        # Each player's spans are a little different, so that they do not all fall due together.
        span = _FURTHEST + _FURTHEST // 1024 * (member.id % 1024)
        while span and self.provisional(self.current(state, self.now + span)):
            span //= 8
        return self.now + span
