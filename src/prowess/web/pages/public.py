"""The live pages that only read. Their views also write the static site."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

import prowess.web.paths  # noqa: F401
from prowess.web.pages import views
from prowess.web.pages.visitor import Visiting, address, redirect, session_secret, visitor_of
from prowess.web.service import Lane, Service

router = APIRouter()

Page = Annotated[int, Query(ge=1, le=10**7)]

_FOUND = 50


async def _shared(
    request: Request, name: str, view: Callable[..., views.Context], *arguments: Any, lane: Lane = "page"
) -> Response:
    """A page that is rendered once for all who wait for it with the same key, or with none."""

    def rendered() -> Response:
        visitor = visitor_of(request)
        ladder, site = visitor.open(name)
        with ladder.reading() as source:
            context = view(site, source, *arguments)
        return visitor.page(view.__name__, site, context)

    service: Service = request.app.state.service
    asked = session_secret(request), request.scope["path"], request.scope["query_string"]
    return await service.share(lane, asked, rendered)


@router.get("/ladders/{name:segment}")
async def standings(request: Request, name: str, page: Page = 1, season: int | None = None) -> Response:
    return await _shared(request, name, views.standings, page, season, lane="page" if season is None else "past")


@router.get("/ladders/{name:segment}/search")
def search(visitor: Visiting, name: str, q: str = "") -> Response:
    ladder, site = visitor.open(name)
    found = ladder.search(q, _FOUND) if q.strip() else ladder.standings(_FOUND).players
    return visitor.page("search", site, {"text": q, "found": found})


@router.get("/ladders/{name:segment}/player")
async def player(request: Request, name: str, id: str) -> Response:
    return await _shared(request, name, views.player, id)


@router.get("/ladders/{name:segment}/history")
async def history(request: Request, name: str, id: str, before: str | None = None) -> Response:
    return await _shared(request, name, views.history, id, before)


@router.get("/ladders/{name:segment}/match")
def match(visitor: Visiting, name: str, id: str, page: Page = 1) -> Response:
    ladder, site = visitor.open(name)
    with ladder.reading() as source:
        context = views.match(site, source, id, page)
    return visitor.page("match", site, context)


@router.get("/ladders/{name:segment}/matches")
async def matches(request: Request, name: str, before: str | None = None) -> Response:
    return await _shared(request, name, views.matches, before)


@router.get("/ladders/{name:segment}/versus")
def versus(visitor: Visiting, name: str, first: str, second: str) -> Response:
    ladder, site = visitor.open(name)
    if opponent := ladder.identify(second):
        with ladder.reading() as source:
            return visitor.page("versus", site, views.versus(site, source, first, opponent))
    return redirect(address(name, "search", q=second))


@router.get("/ladders/{name:segment}/distribution")
async def distribution(request: Request, name: str, id: str | None = None) -> Response:
    return await _shared(request, name, views.distribution, id)
