"""A player's duels, made from their own steps and a few columns of each match."""

import json
from collections.abc import Sequence
from struct import Struct

from prowess.ladder.instants import cursor_of
from prowess.ladder.reading.describing import time_of
from prowess.ladder.store.handle import Store
from prowess.ladder.store.history import DREW, FIRST_SIDE, QUIT, Step
from prowess.model import codec
from prowess.queries.source import Duel
from prowess.rating import Odds
from prowess.systems.conduct import RATED

_TWO_POINTS = Struct("<2d")
_Shared = tuple[str, float, str, str | None, Sequence[float] | None, Odds]
"""A duel's position, time, id, context, points and odds."""


class DuelReader:
    """A written site asks for each duel twice, so what its two players share is kept until the second has asked."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._shared: dict[int, _Shared] = {}

    def among(self, steps: Sequence[Step]) -> dict[int, Duel]:
        """Those of one player's steps that are a `Duel`, by the number of their match."""
        plain = [step for step in steps if step.opponent and step.verdict == RATED and not step.marks & QUIT]
        roster, duels = self._store.roster, {}
        outlines = self._store.log.outlines([step.number for step in plain if step.number not in self._shared])
        roster.load_numbers([step.opponent for step in plain])
        for step in plain:
            _, number, opponent, _, _, before, after, _, _, result, marks, drift = step
            if number in outlines:
                shared = self._shared[number] = _shared_in(step, *outlines[number])
            else:
                shared = self._shared.pop(number)
            position, time, id, context, points, odds = shared
            side, other = 0 if marks & FIRST_SIDE else 1, roster.account(opponent)
            duels[number] = Duel(
                position, time, drift, before, after, id, context,
                side, result - DREW, other.name, other.shown, points, odds,
            )  # fmt: skip
        return duels


def _shared_in(step: Step, id: str, points: bytes | None, details: str | None) -> _Shared:
    context = codec.match_details(json.loads(details))["context"] if details else None
    both_points = _TWO_POINTS.unpack(points) if points else None
    return cursor_of(step.position), time_of(step), id, context, both_points, Odds.of(step.expected, step.draw)
