"""Ratings held in memory: those of a past date, of a past season, or of a few chosen players."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime

from prowess.model.names import name_key
from prowess.queries.source import Account, Place
from prowess.systems.base import System


class SortedTable:
    """A `RatingTable` of the given accounts. `aliases` maps the ids of merged players to those they count for."""

    def __init__(
        self,
        system: System,
        moment: datetime | None,
        accounts: Iterable[Account],
        exact_names: bool,
        aliases: Iterable[tuple[str, str]] = (),
    ) -> None:
        self.system, self.moment, self._exact_names = system, moment, exact_names
        self._by_key = {name_key(account.player, exact_names): account for account in accounts}
        self._listed = sorted((each for each in self._by_key.values() if each.listed), key=_place)
        self.total = len(self._listed)
        self.ranked = sum(not account.provisional for account in self._listed)
        for alias, player in aliases:
            if account := self._by_key.get(name_key(player, exact_names)):
                self._by_key[name_key(alias, exact_names)] = account

    def accounts(self, players: Sequence[str], /) -> list[Account | None]:
        return [self._by_key.get(name_key(player, self._exact_names)) for player in players]

    def page(self, offset: int, limit: int, /) -> list[Account]:
        return self._listed[offset : offset + limit]

    def count_before(self, places: Sequence[Place], /) -> list[int]:
        return [bisect_left(self._listed, place, key=_place) for place in places]


def _place(account: Account) -> Place:
    return account.place
