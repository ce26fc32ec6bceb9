"""Who is looking at the live pages, what they may do, and the proof that a form came from them."""

import hmac
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Annotated, Any
from urllib.parse import quote, quote_plus, urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from starlette.datastructures import FormData

import prowess.web.paths  # noqa: F401  (It defines the `segment` in every page's route.)
from prowess.ladder import Database, Ladder
from prowess.ladder.club.entries import Actor
from prowess.ladder.club.members import Members, accounts
from prowess.ladder.club.results import ClubResults
from prowess.ladder.club.sessions import Session, find_session
from prowess.ladder.keys import Key, Scope
from prowess.model.errors import NotFoundError
from prowess.queries.results import LadderInfo
from prowess.queries.source import Source
from prowess.web.limits import MAX_PLAYERS
from prowess.web.pages.fields import field
from prowess.web.pages.render import Site, policy, render
from prowess.web.problems import Refusal
from prowess.web.service import Service

COOKIE = "prowess_session"
HEADERS = {
    "Content-Security-Policy": f"{policy()}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

_MOST_FIELDS = 5 * MAX_PLAYERS
"""Enough for the largest race: a name, a place, points and an answer for each runner."""

_NO_LADDER = "there is no such ladder, or it is private and you are not signed in to it"
_NOT_SIGNED_IN: dict[Scope, str] = {
    "read": "sign in to see this page",
    "report": "sign in to enter results",
    "admin": "this page is for the organiser: sign in first",
}
_NOT_ALLOWED: dict[Scope, str] = {
    "read": "you are not signed in to this ladder: ask its organiser for a link",
    "report": "you cannot enter results on this ladder: ask its organiser for a link",
    "admin": "only an organiser of this ladder can do that",
}


def address(ladder: str, view: str, /, **arguments: Any) -> str:
    """Players and matches go in the query, since a browser rewrites a path that holds `..`."""
    if len(arguments) == 1 and isinstance(arguments.get("id"), str):  # Most links are these, and urlencode is slow.
        return f"/ladders/{quote(ladder)}/{view}?id={quote_plus(arguments['id'])}"
    query = urlencode({name: value for name, value in arguments.items() if value is not None}, doseq=True)
    return f"/ladders/{quote(ladder)}{'' if view == 'standings' else '/' + view}{'?' if query else ''}{query}"


def redirect(location: str) -> Response:
    return RedirectResponse(location, 303, HEADERS)


class Visitor:
    """A member counts as having the scope `report`. `ClubResults` then keeps them to their own games."""

    def __init__(self, request: Request, secret: str | None) -> None:
        self.request, self.secret = request, secret
        service: Service = request.app.state.service
        self.database, self.jobs = service.database, service.jobs
        self.session = find_session(self.database, secret) if secret else Session()
        self.token = hmac.new(secret.encode(errors="replace"), b"form", "sha256").hexdigest() if secret else ""
        """Goes in each form. Another site cannot work it out without the session's secret."""
        self._actors: dict[str, Actor] = {}

    @property
    def signed_in(self) -> bool:
        return bool(self.session.keys or self.session.members)

    @property
    def server_key(self) -> Key | None:
        """Their admin key for every ladder, which making a ladder and backing up the database need."""
        key = self.session.key_for(None)
        return key if key and key.scope == "admin" else None

    @property
    def sign_in(self) -> str:
        """Where to sign in and come back from."""
        path, query = self.request.scope["path"], self.request.scope["query_string"].decode("latin-1")
        if self.request.method != "GET" or path.startswith("/join/"):
            return "/sign-in"
        return "/sign-in?" + urlencode({"next": f"{path}?{query}" if query else path})

    def allows(self, ladder: str, scope: Scope) -> bool:
        key = self.session.key_for(ladder)
        return bool(key and key.allows(ladder, scope)) or (scope != "admin" and ladder in self.session.members)

    def may(self, site: Site, scope: Scope) -> bool:
        return self.allows(site.info.name, scope)

    def require(self, ladder: str, scope: Scope) -> None:
        if not self.allows(ladder, scope):
            raise Refusal(403, _NOT_ALLOWED[scope]) if self.signed_in else Refusal(401, _NOT_SIGNED_IN[scope])

    def require_server_key(self) -> Key:
        if key := self.server_key:
            return key
        raise Refusal(403 if self.signed_in else 401, "only the organiser who runs this server can do that")

    def open(self, name: str, scope: Scope = "read") -> tuple[Ladder, Site]:
        """To those who may not read it, a private ladder looks like one that is not there."""
        if scope != "read":
            self.require(name, scope)
        with _hiding_absence():
            ladder = self.database.ladder(name)
            return ladder, self.site(ladder.info())

    def site(self, info: LadderInfo) -> Site:
        """The ladder as pages show it, if this visitor may read it."""
        if not (info.public or self.allows(info.name, "read")):
            raise Refusal(404, _NO_LADDER)
        return Site(info, info.name, partial(address, info.name))

    def actor(self, ladder: str) -> Actor:
        if ladder not in self._actors:
            player, name = None, ""
            if member := self.session.members.get(ladder):
                ((player, name),) = accounts(self.database.ladder(ladder), [member])
            key = self.session.key_for(ladder)
            if key and key.allows(ladder, "report"):
                self._actors[ladder] = Actor(key.signature, player, key.id, key.scope == "admin")
            else:
                self._actors[ladder] = Actor(name, player)
        return self._actors[ladder]

    def results(self, ladder: str) -> ClubResults:
        return ClubResults(self.database, self.database.ladder(ladder), self.actor(ladder))

    def members(self, ladder: str) -> Members:
        return Members(self.database, self.database.ladder(ladder))

    def tabs(self, site: Site) -> list[tuple[str, str]]:
        offered = [
            ("report", "Enter result", self.may(site, "report")),
            ("mine", "Your games", site.info.name in self.session.members),
            ("balance", "Balance teams", self.may(site, "read")),
            ("manage", "Manage", self.may(site, "admin")),
        ]
        return [(view, label) for view, label, shown in offered if shown]

    def page(self, template: str, site: Site | None, context: Mapping[str, Any], status: int = 200) -> Response:
        view = template.rpartition("/")[2]
        html = render(template, view=view, site=site, assets="/static/", visitor=self, **context)
        return HTMLResponse(html.encode(errors="replace"), status, HEADERS)

    def form_page(self, template: str, site: Site | None, context: Mapping[str, Any], status: int = 200) -> Response:
        """A page that the browser may keep for its Back button, so that what was typed in it comes back.

        A browser drops its copy of an address that it posts to, so such a form posts with `sent=yes` added.
        """
        page = self.page(template, site, context, status)
        page.headers["Cache-Control"] = "private, no-cache"
        return page


@contextmanager
def reading(database: Database, name: str) -> Iterator[Source]:
    """One state of a ladder. Before any of it is shown, `Visitor.site` must admit the visitor."""
    with ExitStack() as stack:
        with _hiding_absence():
            source = stack.enter_context(database.ladder(name).reading())
        yield source


@contextmanager
def _hiding_absence() -> Iterator[None]:
    try:
        yield
    except NotFoundError:
        raise Refusal(404, _NO_LADDER) from None


def session_secret(request: Request) -> str | None:
    """What tells one visitor from another, without asking the database."""
    return request.cookies.get(COOKIE) or None


def visitor_of(request: Request) -> Visitor:
    return Visitor(request, session_secret(request))


Visiting = Annotated[Visitor, Depends(visitor_of)]


def _check_origin(request: Request) -> None:
    """Refuses a form if the browser says that another site sent it."""
    fetched, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    # Browsers send Sec-Fetch-Site only over TLS and to localhost. It stays true behind a proxy.
    if fetched is not None:
        local = fetched in ("same-origin", "none")
    else:
        local = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not local:
        raise Refusal(403, "this form was sent from another site")


async def _local_form(request: Request) -> FormData:
    _check_origin(request)
    return await request.form(max_files=0, max_fields=_MOST_FIELDS)


async def signed_form(visitor: Visitor, files: int = 0) -> FormData:
    """The posted form, if it came from one of this visitor's own pages."""
    _check_origin(visitor.request)
    if not visitor.signed_in:
        raise Refusal(401, "you are not signed in, so nothing was saved")
    form = await visitor.request.form(max_files=files, max_fields=_MOST_FIELDS)
    if not hmac.compare_digest(field(form, "token").encode(errors="replace"), visitor.token.encode()):
        raise Refusal(403, "this form is out of date, so nothing was saved: open its page again")
    return form


async def _signed_form(visitor: Visiting) -> FormData:
    return await signed_form(visitor)


LocalForm = Annotated[FormData, Depends(_local_form)]
SignedForm = Annotated[FormData, Depends(_signed_form)]
