"""The public pages as files. The site is crawled from its front page, so no link is dead."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from heapq import heappop, heappush
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from prowess.queries import players, standings
from prowess.queries.source import Source
from prowess.web.pages.folder import replace_site
from prowess.web.pages.render import ASSETS, Site, asset, policy, render
from prowess.web.pages.views import VIEWS

if TYPE_CHECKING:
    from prowess.engine.result import Replay
    from prowess.files.whole import PathName
    from prowess.ladder import Ladder

MOST_PAGES = {
    "standings": 1_000,
    "matches": 20,
    "distribution": 1,
    "match": 2_000,
    "player": 5_000,
    "history": 5_000,
    "versus": 1_000,
}
"""Pages are written in this order, the best players and the latest matches first. Past a limit, a
name is plain text. The sum keeps a site within what free static hosts accept."""

_FRONT, _SEARCH = "index.html", "search.html"
_PLAYERS = ("id", "first", "second")
"""The arguments by which a page other than a match's names whom it is about."""
_SLUG_LENGTH = 40


def write_site(replay: "Replay", directory: "PathName", title: str = "Ratings") -> Path:
    """Writes a replay's pages into the directory, and gives the path of the front page."""
    from prowess.queries.replayed import Replayed

    return _write(Replayed(replay), directory, title)


def write_ladder_site(ladder: "Ladder", directory: "PathName", title: str | None = None) -> Path:
    """Writes a ladder's public pages into the directory, and gives the path of the front page."""
    with ladder.reading() as source:
        return _write(source, directory, title or ladder.name)


def _write(source: Source, directory: "PathName", title: str) -> Path:
    replace_site(Path(directory), _Crawl(source, title).files(), ["assets", *MOST_PAGES])
    return Path(directory, _FRONT)


class _Crawl:
    def __init__(self, source: Source, title: str) -> None:
        self._source, self._site = source, Site(source.info, title, self._link)
        self._paths: dict[tuple[Any, ...], str] = {("standings",): _FRONT, ("search",): _SEARCH}
        self._waiting: list[tuple[int, int, int, str, str, dict[str, Any]]] = []
        self._counts = Counter({"standings": 1})
        self._root = ""
        self._banned = cache(lambda player: players.player(source, player).status == "banned")

    def files(self) -> Iterator[tuple[str, str]]:
        yield _FRONT, self._page("standings", VIEWS["standings"](self._site, self._source))
        yield _SEARCH, self._page("search", {"most": MOST_PAGES["player"]})
        yield "assets/players.js", self._index()
        self._root = "../"
        while self._waiting:
            *_, path, view, arguments = heappop(self._waiting)
            yield path, self._page(view, VIEWS[view](self._site, self._source, **arguments))
        for name in ASSETS:
            yield f"assets/{name}", asset(name)

    def _page(self, view: str, context: dict[str, Any]) -> str:
        # Browsers differ on whether a page opened from disk has a 'self'.
        frame = {"visitor": None, "assets": f"{self._root}assets/", "policy": policy("'self' file:")}
        return render(view, view=view, site=self._site, **frame, **context)

    def _index(self) -> str:
        """The players for the search page, as a script: a page on disk cannot fetch a data file."""
        site = self._site
        rows = [
            (row.name, self._link("player", id=row.player), row.rank, site.rating(row.rating), row.provisional)
            for row in standings.standings(self._source, MOST_PAGES["player"]).players
        ]
        return f"const players = {json.dumps(rows, separators=(',', ':'))};\n"

    def _link(self, view: str, **arguments: Any) -> str | None:
        if None in arguments.values():
            arguments = {name: value for name, value in arguments.items() if value is not None}
        key = (view, *arguments.items())
        if key not in self._paths:
            if self._counts[view] >= MOST_PAGES[view]:
                return None
            if view != "match" and any(map(self._banned, filter(None, map(arguments.get, _PLAYERS)))):
                return None
            self._counts[view] += 1
            path = self._paths[key] = f"{view}/{_file_name(arguments)}"
            order = list(MOST_PAGES).index(view), arguments.get("page", 1), len(self._paths)
            heappush(self._waiting, (*order, path, view, arguments))
        return self._root + self._paths[key]


def _file_name(arguments: dict[str, Any]) -> str:
    """A readable name that is safe and distinct on any disk, and the same next week."""
    if not arguments:
        return "index.html"
    spelt = normalize("NFKD", " ".join(map(str, arguments.values()))).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall("[a-z0-9]+", spelt.lower()))[:_SLUG_LENGTH]
    digest = blake2b(json.dumps(arguments, sort_keys=True).encode(), digest_size=6).hexdigest()
    return f"{slug}-{digest}.html".lstrip("-")
