"""A knockout bracket, played many times."""

from functools import cache
from typing import Any

import numpy as np

from prowess import files
from prowess.analysis.simulation.entrants import read_entrants
from prowess.analysis.simulation.sampling import performances, probit
from prowess.analysis.simulation.table import Integers
from prowess.analysis.simulation.teams import Teams
from prowess.engine.result import Replay
from prowess.model.errors import InvalidInputError

_BYE = -1
_PAIRS_IN_A_NOTE = 4
_LAST_ROUNDS = {2: "final", 4: "semi_final", 8: "quarter_final"}


class Bracket:
    """The draw from top to bottom. Neighbours meet on neutral ground, and a drawn match goes to a coin."""

    def __init__(
        self, replay: Replay, source: Any, reading: files.ReadOptions, context: str | None, doubt: bool
    ) -> None:
        self.teams = Teams(replay)
        self._entrants, self._notes = read_entrants(source, reading, self.teams.knows_any)
        slots = len(self._entrants)
        if slots < 2 or slots & (slots - 1):
            raise InvalidInputError(
                f"a bracket has 2, 4, 8, 16… places, not {slots}: write `bye` beside a team with no first match"
            )
        sides = [None if text is None else self.teams.members(text) for text in self._entrants]
        self.players = [name for side in filter(None, sides) for name in side]
        seen = set()
        for name in self.players:
            if self.teams.key([name]) in seen:
                raise InvalidInputError(f"{name!r} is in the bracket twice")
            seen.add(self.teams.key([name]))
        self._draw = np.array([_BYE if side is None else self.teams.number(side) for side in sides])
        if len(self.teams) < 2:
            raise InvalidInputError("a bracket needs at least two teams")
        self._system, self._at, self._context = replay.system, replay.present, context
        self._doubts = np.array([each.at(self._at) * doubt for each in self.teams.doubts])
        self._lose_below = cache(self._cut)

    @property
    def size(self) -> int:
        """About how many numbers one run takes."""
        return len(self._draw)

    @property
    def finishes(self) -> list[str]:
        """The ways in which a team's tournament can end, the best first."""
        fields = [2**round for round in range(1, len(self._draw).bit_length())]
        return ["first", *(f"lost_{_LAST_ROUNDS.get(field, f'last_{field}')}" for field in fields)]

    def describe(self) -> list[str]:
        """How the draw was read, and by which rules it is played."""
        names = [name or "bye" for name in self._entrants]
        pairs = [f"{first} v {second}" for first, second in zip(names[0::2], names[1::2], strict=True)]
        more = ", …" if len(pairs) > _PAIRS_IN_A_NOTE else ""
        return [
            *self._notes,
            f"a bracket of {len(self.teams):,}, on neutral ground, in which a coin settles a drawn match",
            f"the first round is {', '.join(pairs[:_PAIRS_IN_A_NOTE])}{more}",
        ]

    def play(self, runs: int, random: np.random.Generator) -> Integers:
        """For each team and each of `finishes`, the runs that ended so."""
        teams = len(self.teams)
        errors = random.standard_normal((runs, teams))
        field, losers = np.tile(self._draw, (runs, 1)), []
        while field.shape[1] > 1:
            first, second = field[:, 0::2], field[:, 1::2]
            pairs, pair_of = np.unique(np.maximum(first, 0) * teams + np.maximum(second, 0), return_inverse=True)
            cuts = np.array([self._lose_below(*divmod(int(pair), teams)) for pair in pairs])
            first_error, second_error = (np.take_along_axis(errors, side, axis=1) for side in (first, second))
            went = performances(random, first_error, self._doubts[first], second_error, self._doubts[second])
            through = (first != _BYE) & ((second == _BYE) | (went > cuts[pair_of.reshape(first.shape)]))
            losers.append(np.where(through, second, first))
            field = np.where(through, first, second)
        ends = [field, *reversed(losers)]
        return np.stack([np.bincount(end[end != _BYE], minlength=teams) for end in ends], axis=1)

    def _cut(self, first: int, second: int) -> float:
        ratings = self.teams.ratings
        odds = self._system.predict(ratings[first], ratings[second], context=self._context, at=self._at)
        return probit(1.0 - odds.expected)
