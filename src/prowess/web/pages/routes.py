"""The live pages: reading, signing in, and errors."""

import re
from http import HTTPStatus

from fastapi import APIRouter, Request
from fastapi.responses import Response

import prowess.web.paths  # noqa: F401
from prowess.model.errors import NotFoundError
from prowess.web.pages import corrections, public, reporting, teams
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
)
from prowess.web.problems import Problem, headers_of

router = APIRouter(include_in_schema=False)

_SIGNED_IN_SECONDS = 90 * 86_400
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


def error_page(request: Request, error: Exception) -> Response:
    """It reads no database, since that may be what failed."""
    problem = Problem.of(error)
    status, detail = problem.status, problem.detail
    within = re.match(r"(/ladders/[\w.-]+)/.", request.scope["path"])
    context = {
        "heading": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        "ladder": within and within[1],
    }
    page = Visitor(request, None).page("error", None, context, status)
    page.headers.update(headers_of(error, status))
    return page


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


for forms in (public, reporting, teams, corrections):
    router.include_router(forms.router)
