"""The live pages: reading, signing in, and errors."""

import re
from collections.abc import Callable
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

import prowess.web.paths  # noqa: F401
from prowess.model.errors import NotFoundError
from prowess.web.pages import corrections, reporting, teams, views
from prowess.web.pages.render import ASSETS, asset
from prowess.web.pages.visitor import (
    COOKIE,
    HEADERS,
    LocalForm,
    SignedForm,
    Visiting,
    Visitor,
    address,
    field,
    redirect,
    visitor_of,
)
from prowess.web.service import Lane, Service

router = APIRouter(include_in_schema=False)

Page = Annotated[int, Query(ge=1, le=10**7)]

_SIGNED_IN_SECONDS = 90 * 86_400
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")
_FOUND = 50


def error_page(request: Request, status: int, detail: str) -> Response:
    """It reads no database, since that may be what failed."""
    within = re.match(r"(/ladders/[\w.-]+)/.", request.scope["path"])
    context = {
        "heading": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        "ladder": within and within[1],
    }
    return Visitor(request, None).page("error", None, context, status)


@router.get("/")
def ladders(visitor: Visiting) -> Response:
    visible = [ladder.info() for ladder in visitor.access.ladders(visitor.key)]
    return visitor.page("ladders", None, {"ladders": visible, "address": address})


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in ASSETS:
        raise NotFoundError("there is no such file")
    return Response(asset(name), media_type=ASSETS[name], headers=HEADERS | {"Cache-Control": "max-age=600"})


@router.get("/sign-in")
def sign_in_form(visitor: Visiting, next: str = "/") -> Response:
    return visitor.page("sign-in", None, {"next": next, "failed": False})


@router.post("/sign-in")
def sign_in(request: Request, form: LocalForm) -> Response:
    secret, onward = field(form, "key").strip(), field(form, "next")
    visitor = Visitor(request, secret or None)
    if visitor.key is None:
        return visitor.page("sign-in", None, {"next": onward, "failed": True}, 403)
    response = redirect(onward if _LOCAL_PATH.fullmatch(onward) else "/")
    # Lax, so that a link to a private ladder opens from a chat or a mail.
    secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(COOKIE, secret, _SIGNED_IN_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


@router.post("/sign-out")
def sign_out(form: SignedForm) -> Response:
    response = redirect("/")
    response.delete_cookie(COOKIE)
    return response


async def _shared(
    request: Request, name: str, view: Callable[..., views.Context], *arguments: Any, lane: Lane = "page"
) -> Response:
    """A page that is rendered once for all who wait for it with the same key, or with none."""

    def rendered() -> Response:
        visitor = visitor_of(request)
        _, site = visitor.open(name)
        return visitor.page(view.__name__, site, view(site, *arguments))

    service: Service = request.app.state.service
    asked = request.cookies.get(COOKIE), request.scope["path"], request.scope["query_string"]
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
def match(visitor: Visiting, name: str, id: str, page: Page = 1, saved: str = "") -> Response:
    _, site = visitor.open(name)
    notice = {"saved": saved if visitor.may(site, "report") else ""}
    return visitor.page("match", site, views.match(site, id, page) | notice)


@router.get("/ladders/{name:segment}/matches")
async def matches(request: Request, name: str, before: str | None = None) -> Response:
    return await _shared(request, name, views.matches, before)


@router.get("/ladders/{name:segment}/versus")
def versus(visitor: Visiting, name: str, first: str, second: str) -> Response:
    ladder, site = visitor.open(name)
    if opponent := ladder.identify(second):
        return visitor.page("versus", site, views.versus(site, first, opponent))
    return redirect(address(name, "search", q=second))


@router.get("/ladders/{name:segment}/distribution")
async def distribution(request: Request, name: str, id: str | None = None) -> Response:
    return await _shared(request, name, views.distribution, id)


for forms in (reporting, teams, corrections):
    router.include_router(forms.router)
