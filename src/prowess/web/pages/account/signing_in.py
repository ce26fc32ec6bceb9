"""Signing in with a key, and signing out."""

import re

from fastapi import APIRouter, Request
from fastapi.responses import Response

from prowess.ladder.club import sessions
from prowess.ladder.keys import Keys
from prowess.web.pages.fields import field
from prowess.web.pages.visitor import COOKIE, LocalForm, SignedForm, Visiting, redirect

router = APIRouter()

_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
def sign_in_form(visitor: Visiting, next: str = "/") -> Response:
    return visitor.page("account/sign-in", None, {"next": next, "failed": False})


@router.post("/sign-in")
def sign_in(visitor: Visiting, form: LocalForm) -> Response:
    key, onward = Keys(visitor.database).find(field(form, "key").strip()), field(form, "next")
    if key is None:
        return visitor.page("account/sign-in", None, {"next": onward, "failed": True}, 403)
    response = redirect(onward if _LOCAL_PATH.fullmatch(onward) else "/")
    return with_session(response, visitor.request, sessions.sign_in(visitor.database, visitor.secret, key))


@router.get("/sign-out")
def sign_out_form(visitor: Visiting) -> Response:
    """A member has no password to come back with, so a stray tap must not sign them out."""
    return visitor.page("account/sign-out", None, {}) if visitor.signed_in else redirect("/")


@router.post("/sign-out")
def sign_out(visitor: Visiting, form: SignedForm) -> Response:
    sessions.sign_out(visitor.database, visitor.secret or "")
    response = redirect("/")
    response.delete_cookie(COOKIE)
    return response


def with_session(response: Response, request: Request, secret: str) -> Response:
    # Lax, so that a link to a private ladder opens from a chat or a mail.
    secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(COOKIE, secret, int(sessions.SESSION_SECONDS), secure=secure, httponly=True, samesite="lax")
    return response
