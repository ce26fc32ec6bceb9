"""The public pages as files. The site is crawled from its front page, so no link is dead."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from hashlib import blake2b
from heapq import heappop, heappush
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize
from urllib.parse import urlencode

from prowess.queries import players, standings
from prowess.queries.results import Player
from prowess.queries.source import Source
from prowess.web.pages import views
from prowess.web.pages.folder import replace_site
from prowess.web.pages.render import ASSETS, Site, asset, policy, render
from prowess.web.pages.rows import Histories
from prowess.web.pages.sheets import MatchSheet
from prowess.web.pages.site_scripts import GameLists, search_script

if TYPE_CHECKING:
    from prowess.engine.result import Replay
    from prowess.files import PathName
    from prowess.ladder import Ladder

MOST_PAGES = {
    "standings": 1_000,
    "matches": 20,
    "distribution": 1,
    "match": 2_000,
    "player": 5_000,
    "history": 5_000,
}
"""Pages are written in this order, the best players and the latest matches first. Past a limit, a
name is plain text. With a script for each player, the sum keeps a site within what free static hosts accept."""

_VIEWS: dict[str, Callable[..., views.Context]] = {name: getattr(views, name) for name in MOST_PAGES}
_FRONT, _VERSUS = "index.html", "versus/index.html"
_SLUG_LENGTH = 40
_POLICY = policy("'self' file:")
"""Browsers differ on whether a page opened from disk has a 'self'."""


def write_site(replay: "Replay", directory: "PathName", title: str = "Ratings") -> Path:
    """Writes a replay's pages into the directory, and gives the front page's path."""
    from prowess.queries.replayed import Replayed

    return _write(Replayed(replay), directory, title)


def write_ladder_site(ladder: "Ladder", directory: "PathName", title: str | None = None) -> Path:
    """Writes a ladder's public pages into the directory, all as of one moment, and gives the front page's path."""
    with ladder.reading() as source:
        return _write(source, directory, title or ladder.name)


def _write(source: Source, directory: "PathName", title: str) -> Path:
    replace_site(Path(directory), _Crawl(source, title).files(), ["assets", "versus", *MOST_PAGES])
    return Path(directory, _FRONT)


class _Crawl:
    def __init__(self, source: Source, title: str) -> None:
        self._source = source
        # Links are relative, so they differ between the pages at the top and those in folders.
        self._top = Site(source.info, title, partial(self._link, ""))
        self._inner = Site(source.info, title, partial(self._link, "../"))
        self._paths: dict[tuple[Any, ...], str] = {("standings",): _FRONT}
        self._waiting: list[tuple[int, int, int, str, str, dict[str, Any]]] = []
        self._counts = Counter({"standings": 1})
        self._full: set[str] = set()
        self._sheets: dict[str, MatchSheet] = {}

    def files(self) -> Iterator[tuple[str, str]]:
        source, games = self._source, GameLists(self._inner, self._source)
        yield _FRONT, self._page(self._top, "standings", views.standings(self._top, source))
        everyone = players.search(source, "", MOST_PAGES["player"])
        yield from self._search_pages(everyone)
        rows = Histories(self._inner, source, {player.player for player in everyone})
        while self._waiting:
            *_, path, view, arguments = heappop(self._waiting)
            if view in ("player", "history"):
                context = _VIEWS[view](self._inner, source, **arguments, rows=rows)
                games.add(context["player"], context["steps"], context["older"], context.get("rivals", ()))
            elif view == "match":
                context = self._match(**arguments)
            else:
                context = _VIEWS[view](self._inner, source, **arguments)
                self._sheets.update((sheet.match.id, sheet) for sheet in context.get("sheets", ()))
            yield path, self._page(self._inner, view, context)
        yield _VERSUS, self._page(self._inner, "versus", {"first": None, "most": views.MEETINGS})
        yield from games.scripts(lambda player: _file_name({"id": player}, "js"))
        for name in (*ASSETS, "site.js"):
            yield f"assets/{name}", asset(name)

    def _match(self, id: str, page: int = 1) -> views.Context:
        """A match is not read again if a list of matches, or an earlier page of its own, has shown it."""
        if id in self._sheets:
            return views.match_page(self._inner, self._sheets[id], page)
        context = views.match(self._inner, self._source, id)
        if context["pages"] > 1:
            self._sheets[id] = context["sheet"]
        return context

    def _search_pages(self, everyone: Sequence[Player]) -> Iterator[tuple[str, str]]:
        """One for the present, and one for each past season, each with a script that lists its players."""
        source, most = self._source, MOST_PAGES["player"]
        for season in [None, *(season for season in source.seasons() if season.end)]:
            number = season.number if season else None
            rows = standings.standings(source, most, season=number).players if season else everyone
            script = f"players-{number}.js" if season else "players.js"
            context = {"text": "", "found": [], "cut": False, "most": views.FOUND, "season": season, "first": None}
            context |= {"script": script, "searched": most if len(rows) == most else None}
            yield _search_path(number), self._page(self._top, "search", context)
            yield f"assets/{script}", search_script(self._top, rows)

    def _page(self, site: Site, view: str, context: views.Context) -> str:
        assets = "assets/" if site is self._top else "../assets/"
        return render(view, view=view, site=site, visitor=None, assets=assets, policy=_POLICY, **context)

    def _link(self, root: str, view: str, **arguments: Any) -> str | None:
        if None in arguments.values():
            arguments = {name: value for name, value in arguments.items() if value is not None}
        path = self._paths.get((view, *arguments.items()))
        if path is None and view not in self._full:
            path = self._new_path(view, arguments)
        return path and root + path

    def _new_path(self, view: str, arguments: dict[str, Any]) -> str | None:
        if view == "search":
            return _search_path(arguments.get("season"))
        if view == "versus":
            # One page compares any two players, by loading their scripts.
            compared = all(self._link("", "player", id=player) for player in arguments.values())
            return f"{_VERSUS}{'?' if arguments else ''}{urlencode(arguments)}" if compared else None
        if self._counts[view] >= MOST_PAGES[view]:
            self._full.add(view)
            return None
        if view != "match" and self._is_banned(arguments.get("id")):
            return None
        self._counts[view] += 1
        path = self._paths[view, *arguments.items()] = f"{view}/{_file_name(arguments)}"
        order = list(MOST_PAGES).index(view), arguments.get("page", 1), len(self._paths)
        heappush(self._waiting, (*order, path, view, arguments))
        return path

    def _is_banned(self, player: str | None) -> bool:
        return player is not None and players.require(self._source, [player])[0].status == "banned"


def _search_path(season: int | None) -> str:
    return "search.html" if season is None else f"search-{season}.html"


def _file_name(arguments: dict[str, Any], ending: str = "html") -> str:
    """A readable name that is safe and distinct on any disk, and the same next week."""
    if not arguments:
        return "index.html"
    spelt = normalize("NFKD", " ".join(map(str, arguments.values()))).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall("[a-z0-9]+", spelt.lower()))[:_SLUG_LENGTH]
    digest = blake2b(json.dumps(arguments, sort_keys=True).encode(), digest_size=6).hexdigest()
    return f"{slug}-{digest}.{ending}".lstrip("-")
