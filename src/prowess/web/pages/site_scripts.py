"""The data from which static/site.js searches a written site and compares any two of its players.

It is written as scripts, since a page that was opened from disk cannot fetch a data file. Whatever is shown was
made here, by the code and templates of the live pages, so the browser only has to choose among it.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from prowess.model.names import SEARCH_SPELLINGS, search_key
from prowess.queries import players
from prowess.queries.odds import odds_among
from prowess.queries.results import Player, Rival, Standing
from prowess.queries.source import Source
from prowess.web.pages.render import Site, part
from prowess.web.pages.rows import RACE_RESULTS, HistoryRow
from prowess.web.pages.words import percents

MOST_WITH_ALL_ODDS = 400
"""The odds of every pair take time and room in the square of the players. Beyond the best, only rivals have them."""


def search_script(site: Site, rows: Sequence[Player | Standing]) -> str:
    found_row = part("found_row")
    listed = [(row.player, _keys(row), found_row(site, row)) for row in rows]
    return _index(players=listed)


@dataclass
class _GameList:
    player: Player
    pages: list[str] = field(default_factory=list)
    """The games of each page of their history, as JSON."""
    whole: bool = False
    rivals: list[str] = field(default_factory=list)


class GameLists:
    """Each player's rated games, collected as the pages of their history are written, newest first."""

    def __init__(self, site: Site, source: Source) -> None:
        self._site, self._source = site, source
        self._lists: dict[str, _GameList] = {}

    def add(self, player: Player, rows: Sequence[HistoryRow], older: str | None, rivals: Sequence[Rival]) -> None:
        """The first page that is added for a player is their own, which has their rank."""
        listed = self._lists.setdefault(player.player, _GameList(player))
        listed.pages.append(_json([row.game for row in rows if row.game]))
        listed.whole = older is None
        listed.rivals += [rival.player for rival in rivals]

    def scripts(self, file_name: Callable[[str], str]) -> Iterator[tuple[str, str]]:
        """A script for each player, and one that says where to find them."""
        listed = sorted(self._lists.values(), key=lambda each: (each.player.rank is None, each.player.rank))
        contender, index = part("contender"), []
        for each, odds in zip(listed, self._odds([each.player.player for each in listed]), strict=True):
            player, name = each.player, file_name(each.player.player)
            facts = {"name": player.name, "heading": contender(self._site, player), "whole": each.whole, "odds": odds}
            yield f"versus/{name}", f"contenders.set({_json(player.player)},[{_json(facts)},{','.join(each.pages)}]);\n"
            index.append((player.player, _keys(player), name))
        yield "assets/contenders.js", _index(players=index, raceResults=RACE_RESULTS)

    def _odds(self, ids: list[str]) -> Iterator[list[tuple[str, ...]]]:
        """For each player, rows of an opponent and the three chances. A pair needs to be in one player's rows."""
        source, best = self._source, ids[:MOST_WITH_ALL_ODDS]
        ratings = players.ratings(source, best)
        for count, odds in enumerate(odds_among(source.table, list(ratings.values())), 1):
            rows = [(other, *percents(each)) for other, each in zip(best[count:], odds, strict=True)]
            yield rows + self._rivals_odds(best[count - 1]) if len(best) < len(ids) else rows
        yield from map(self._rivals_odds, ids[len(best) :])

    def _rivals_odds(self, player: str) -> list[tuple[str, ...]]:
        rivals = self._lists[player].rivals
        ratings = players.ratings(self._source, [player, *rivals])
        odds = next(odds_among(self._source.table, list(ratings.values())))
        return [(rival, *percents(each)) for rival, each in zip(rivals, odds, strict=True)]


def _keys(row: Player | Standing) -> list[str]:
    return sorted({search_key(row.player), search_key(row.name)})


def _index(**constants: Any) -> str:
    constants["spellings"] = SEARCH_SPELLINGS
    return "".join(f"const {name} = {_json(value)};\n" for name, value in constants.items())


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
