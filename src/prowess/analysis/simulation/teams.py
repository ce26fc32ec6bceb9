"""The competitors in a simulation. Each is a player, or a side of several who always play together."""

from collections.abc import Iterable, Sequence

import polars as pl

from prowess.analysis.simulation.sampling import Doubt
from prowess.engine.fixtures import TEAM_JOINER
from prowess.engine.ids import as_given
from prowess.engine.result import Replay
from prowess.model.errors import InvalidInputError
from prowess.model.names import name_key
from prowess.rating import Rating

MAX_TEAMS = 1024

TeamKey = tuple[str, ...]
"""The keys of a side's players, sorted."""


class Teams:
    """Numbers the competitors from 0 as they are added, and holds their latest ratings."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._spellings = dict(replay.end.players.select("key", "name").rows())
        self.numbers: dict[TeamKey, int] = {}
        self.names: list[str] = []
        self.ratings: list[list[Rating]] = []
        self.doubts: list[Doubt] = []

    def __len__(self) -> int:
        return len(self.names)

    @property
    def ids(self) -> pl.Series:
        """The names, as integers where the history's frame gave them so."""
        return as_given(pl.Series(self.names, dtype=pl.String), self._replay.table.id_type)

    def key(self, side: Iterable[str]) -> TeamKey:
        return tuple(sorted(name_key(name, self._replay.table.exact_names) for name in side))

    def knows(self, name: str) -> bool:
        return self.key([name])[0] in self._spellings

    def members(self, text: str) -> list[str]:
        """The players that a text names: one, or several joined by + if the history has any of them."""
        parts = [part.strip() for part in text.split("+")]
        return parts if not self.knows(text) and all(parts) and any(map(self.knows, parts)) else [text]

    def knows_any(self, text: str) -> bool:
        return any(map(self.knows, self.members(text)))

    def number(self, side: Sequence[str]) -> int:
        """The side's number, which it is given on first being named."""
        key, system = self.key(side), self._replay.system
        if key not in self.numbers:
            if len(self) == MAX_TEAMS:
                raise InvalidInputError(f"a simulation may have {MAX_TEAMS:,} teams, and no more")
            self.numbers[key] = len(self)
            self.names.append(TEAM_JOINER.join(self._spellings.get(self.key([name])[0], name) for name in side))
            self.ratings.append([self._replay.rating(name) if self.knows(name) else system.rating() for name in side])
            self.doubts.append(Doubt(system, self.ratings[-1]))
        return self.numbers[key]
