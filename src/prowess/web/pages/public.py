"""The live pages that only read. Their views also write the static site."""

from collections.abc import Callable, Hashable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

import prowess.web.paths  # noqa: F401
from prowess.web.batching import isolated
from prowess.web.pages import views
from prowess.web.pages.visitor import Visiting, Visitor, reading, redirect, session_secret, visitor_of
from prowess.web.service import Lane, Service

router = APIRouter()

Page = Annotated[int, Query(ge=1, le=10**7)]


async def _shared(
    request: Request, name: str, view: Callable[..., views.Context], *arguments: Any, lane: Lane = "page"
) -> Response:
    """A page that is rendered once for all who wait for it with the same session, or with none."""

    def rendered() -> Response:
        visitor = visitor_of(request)
        with reading(visitor.database, name) as source:
            site = visitor.site(source.info)
            options = {"banned": visitor.may(site, "admin")} if view is views.search else {}
            context = view(site, source, *arguments, **options)
        return visitor.page(view.__name__, site, context)

    service: Service = request.app.state.service
    return await service.share(lane, _asked(request), rendered)


def _asked(request: Request) -> Hashable:
    """Requests that agree in this get the same page."""
    return session_secret(request), request.scope["path"], request.scope["query_string"]


def _player_pages(name: str, waiting: list[tuple[Request, str]]) -> list[Response | Exception]:
    """The pages of several players, read in one transaction. Each visitor's rights are checked on their own."""
    distinct = {_asked(request): (request, id) for request, id in waiting}
    visits = [(visitor_of(request), id) for request, id in distinct.values()]

    def pages(some: list[tuple[Visitor, str]]) -> list[Response]:
        with reading(some[0][0].database, name) as source:
            sites = [visitor.site(source.info) for visitor, _ in some]
            contexts = views.profiles(sites[0], source, [id for _, id in some])
        return [visitor.page("player", sites[0], each) for (visitor, _), each in zip(some, contexts, strict=True)]

    made = dict(zip(distinct, isolated(pages, visits), strict=True))
    return [made[_asked(request)] for request, _ in waiting]


@router.get("/ladders/{name:segment}")
async def standings(request: Request, name: str, page: Page = 1, season: int | None = None) -> Response:
    return await _shared(request, name, views.standings, page, season, lane="page" if season is None else "past")


@router.get("/ladders/{name:segment}/search")
async def search(request: Request, name: str, q: str = "", season: int | None = None, first: str = "") -> Response:
    # A search may read every name, so it waits with the other slow pages.
    return await _shared(request, name, views.search, q, season, first, lane="past")


@router.get("/ladders/{name:segment}/player")
async def player(request: Request, name: str, id: str) -> Response:
    service: Service = request.app.state.service
    return await service.together(_player_pages, name, (request, id))


@router.get("/ladders/{name:segment}/history")
async def history(request: Request, name: str, id: str, before: str | None = None) -> Response:
    return await _shared(request, name, views.history, id, before)


@router.get("/ladders/{name:segment}/match")
async def match(request: Request, name: str, id: str, page: Page = 1) -> Response:
    return await _shared(request, name, views.match, id, page)


@router.get("/ladders/{name:segment}/matches")
async def matches(request: Request, name: str, before: str | None = None) -> Response:
    return await _shared(request, name, views.matches, before)


@router.get("/ladders/{name:segment}/versus")
def versus(visitor: Visiting, name: str, first: str, second: str) -> Response:
    """`second` is whatever was typed. If it could be several players, or none, the visitor chooses from a search."""
    with reading(visitor.database, name) as source:
        site = visitor.site(source.info)
        opponent = views.opponent_meant(source, first, second)
        if opponent is None:
            return redirect(site.link("search", q=second, first=first) or "/")
        context = views.versus(site, source, first, opponent)
    return visitor.page("versus", site, context)


@router.get("/ladders/{name:segment}/distribution")
async def distribution(request: Request, name: str, id: str | None = None) -> Response:
    return await _shared(request, name, views.distribution, id)
