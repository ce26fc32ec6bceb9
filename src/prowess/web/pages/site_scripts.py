"""The data from which static/site.js searches a written site and compares any two of its players.

It is written as scripts, since a page that was opened from disk cannot fetch a data file. Whatever is shown was
made here, by the code and templates of the live pages, so the browser only has to choose among it.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from prowess.model.names import SEARCH_SPELLINGS, search_key
from prowess.queries import players
from prowess.queries.odds import odds_of_pairs
from prowess.queries.results import Player, Rival, Standing
from prowess.queries.source import Source
from prowess.web.pages.render import Site, part
from prowess.web.pages.rows import RACE_RESULTS, HistoryRow
from prowess.web.pages.words import percents

MOST_WITH_ALL_ODDS = 400
"""The odds of every pair take time and room in the square of the players.

Beyond the best, a pair has them if they have played a duel or are rivals.
"""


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
    opponents: set[str] = field(default_factory=set)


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
        listed.opponents.update([row.opponent for row in rows if row.opponent], [rival.player for rival in rivals])

    def scripts(self, file_name: Callable[[str], str]) -> Iterator[tuple[str, str]]:
        """A script for each player, and one that says where to find them."""
        listed = sorted(self._lists.values(), key=lambda each: (each.player.rank is None, each.player.rank))
        contender, index = part("contender"), []
        all_odds = self._odds([each.player.player for each in listed])
        for each in listed:
            player, name, odds = each.player, file_name(each.player.player), all_odds[each.player.player]
            facts = {"name": player.name, "heading": contender(self._site, player), "whole": each.whole, "odds": odds}
            yield f"versus/{name}", f"contenders.set({_json(player.player)},[{_json(facts)},{','.join(each.pages)}]);\n"
            index.append((player.player, _keys(player), name))
        yield "assets/contenders.js", _index(players=index, raceResults=RACE_RESULTS)

    def _odds(self, ids: list[str]) -> dict[str, list[tuple[str, ...]]]:
        """For each player, rows of an opponent and the three chances. A pair is in the rows of just one of the two."""
        pairs = set(combinations(sorted(ids[:MOST_WITH_ALL_ODDS]), 2))
        for player, listed in self._lists.items():
            pairs.update((min(player, other), max(player, other)) for other in listed.opponents if other in self._lists)
        ordered, ratings = sorted(pairs), players.ratings(self._source, ids)
        rows: dict[str, list[tuple[str, ...]]] = {player: [] for player in ids}
        for (player, other), odds in zip(ordered, odds_of_pairs(self._source.table, ratings, ordered), strict=True):
            rows[player].append((other, *percents(odds)))
        return rows


def _keys(row: Player | Standing) -> list[str]:
    return sorted({search_key(row.player), search_key(row.name)})


def _index(**constants: Any) -> str:
    constants["spellings"] = SEARCH_SPELLINGS
    return "".join(f"const {name} = {_json(value)};\n" for name, value in constants.items())


_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
