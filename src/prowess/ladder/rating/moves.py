"""Who was moved by rating again, and how far."""

from collections.abc import Iterable, Mapping
from math import inf
from struct import Struct

from prowess.ladder.store.events import StoredRefund
from prowess.ladder.store.roster import Member
from prowess.queries.results import Move

_NOTICEABLE = 1e-9
_VALUE = Struct("<d")
"""The start of a stored state."""


class Moves:
    """Compares players' present states with those that they had."""

    def __init__(self, before: Mapping[Member, bytes | None]) -> None:
        self._before: dict[int, tuple[Member, bytes | None]] = {}
        self.update(before)

    def update(self, before: Mapping[Member, bytes | None]) -> None:
        self._before.update({member.number: (member, state) for member, state in before.items()})

    def refunds(self, event: int, players: Iterable[int]) -> list[StoredRefund]:
        return [(member.number, event, before, after) for member, before, after in self._moved(sorted(players))]

    def listed(self) -> list[Move]:
        """Ratings that were gained or lost come first, and then the largest moves."""
        moved = [
            (
                -inf if before is None or after is None else -abs(after - before),
                member.name,
                member.shown,
                before,
                after,
            )
            for member, before, after in self._moved(self._before)
        ]
        return [Move(*move[1:]) for move in sorted(moved)]

    def _moved(self, players: Iterable[int]) -> Iterable[tuple[Member, float | None, float | None]]:
        for member, state in filter(None, map(self._before.get, players)):
            before, after = _value(state), _value(member.state)
            if before != after and (before is None or after is None or abs(after - before) > _NOTICEABLE):
                yield member, before, after


def _value(state: bytes | None) -> float | None:
    return None if state is None else _VALUE.unpack_from(state.ljust(_VALUE.size, b"\0"))[0]
