"""Who is looking at the live pages, and the proof that a form came from them.

Signing in keeps the key in a cookie that scripts cannot read. So there is no session to share
between servers, and revoking a key signs its holders out.
"""

import hmac
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Annotated, Any
from urllib.parse import quote, urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from starlette.datastructures import FormData

from prowess.ladder import Ladder
from prowess.ladder.keys import Key, Scope
from prowess.web.pages.render import Site, policy, render
from prowess.web.problems import Refusal
from prowess.web.service import Service

COOKIE = "prowess_key"
HEADERS = {
    "Content-Security-Policy": f"{policy()}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_MOST_FIELDS = 2_000


def address(ladder: str, view: str, /, **arguments: Any) -> str:
    """Players and matches go in the query, since a browser rewrites a path that holds `..`."""
    query = urlencode({name: value for name, value in arguments.items() if value is not None}, doseq=True)
    return f"/ladders/{quote(ladder)}{'' if view == 'standings' else '/' + view}{'?' if query else ''}{query}"


def redirect(location: str) -> Response:
    return RedirectResponse(location, 303, HEADERS)


class Visitor:
    def __init__(self, request: Request, secret: str | None) -> None:
        self.request = request
        service: Service = request.app.state.service
        self.access, self.writer = service.access, service.jobs
        self.key: Key | None = None
        # Public pages stay open to someone whose key was revoked.
        with suppress(Refusal):
            self.key = self.access.key(secret)
        self.token = hmac.new(secret.encode(), b"form", "sha256").hexdigest() if secret else ""
        """Goes in each form. Another site cannot work it out without the key."""

    @property
    def sign_in(self) -> str:
        """Where to sign in and come back from."""
        if self.request.method != "GET":
            return "/sign-in"
        path, query = self.request.scope["path"], self.request.scope["query_string"].decode("latin-1")
        return "/sign-in?" + urlencode({"next": f"{path}?{query}" if query else path})

    def open(self, name: str, scope: Scope = "read") -> tuple[Ladder, Site]:
        ladder = self.access.ladder(name, self.key, scope)
        return ladder, Site(ladder.info(), ladder.name, partial(address, ladder.name))

    def may(self, site: Site, scope: Scope) -> bool:
        return self.key is not None and self.key.allows(site.info.name, scope)

    def tabs(self, site: Site) -> list[tuple[str, str]]:
        offered: list[tuple[Scope, str, str]] = [
            ("report", "report", "Enter result"),
            ("read", "balance", "Balance teams"),
            ("admin", "audit", "Audit"),
        ]
        return [(view, label) for scope, view, label in offered if self.may(site, scope)]

    def page(self, view: str, site: Site | None, context: Mapping[str, Any], status: int = 200) -> Response:
        html = render(view, view=view, site=site, assets="/static/", visitor=self, **context)
        return HTMLResponse(html.encode(errors="replace"), status, HEADERS)


def session_secret(request: Request) -> str | None:
    """What tells one visitor from another, without asking the database."""
    return request.cookies.get(COOKIE) or None


def visitor_of(request: Request) -> Visitor:
    return Visitor(request, session_secret(request))


Visiting = Annotated[Visitor, Depends(visitor_of)]


async def _local_form(request: Request) -> FormData:
    """The posted form, unless the browser says that another site sent it."""
    fetched, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    # Browsers send Sec-Fetch-Site only over TLS and to localhost. It stays true behind a proxy.
    if fetched is not None:
        local = fetched in ("same-origin", "none")
    else:
        local = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not local:
        raise Refusal(403, "this form was sent from another site")
    return await request.form(max_files=0, max_fields=_MOST_FIELDS)


LocalForm = Annotated[FormData, Depends(_local_form)]


async def _signed_form(visitor: Visiting, form: LocalForm) -> FormData:
    if not visitor.token:
        raise Refusal(401, "sign in first")
    if not hmac.compare_digest(field(form, "token").encode(errors="replace"), visitor.token.encode()):
        raise Refusal(403, "this form is out of date, or from another site: open its page again")
    return form


SignedForm = Annotated[FormData, Depends(_signed_form)]


def field(form: Mapping[str, Any], name: str) -> str:
    return str(form.get(name, ""))
