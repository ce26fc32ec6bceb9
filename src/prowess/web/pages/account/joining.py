"""Using a one-time link. Only the button on its page spends it, and never opening the page."""

from fastapi import APIRouter
from fastapi.responses import Response

from prowess.ladder.club import links, sessions
from prowess.ladder.club.members import accounts
from prowess.model.errors import InvalidInputError
from prowess.web.pages.account.signing_in import with_session
from prowess.web.pages.fields import field
from prowess.web.pages.visitor import LocalForm, Visiting, Visitor, address, redirect

router = APIRouter()


@router.get("/join/{secret}")
def welcome(visitor: Visiting, secret: str) -> Response:
    try:
        return _welcome_page(visitor, secret)
    except links.SpentLinkError:
        return _used_page(visitor)


@router.post("/join/{secret}")
def join(visitor: Visiting, secret: str, form: LocalForm) -> Response:
    try:
        database, link = visitor.database, links.look_at(visitor.database, secret)
    except links.SpentLinkError:
        return _used_page(visitor)
    if link != links.FIRST_RUN:
        response = redirect(address(link.ladder, "mine") if link.ladder else "/")
        return with_session(response, visitor.request, links.use(database, secret, visitor.secret))
    try:
        key_secret, key = links.claim(database, secret, field(form, "name"))
    except InvalidInputError as error:
        return _welcome_page(visitor, secret, error)
    page = visitor.page("account/first-key", None, {"secret": key_secret, "has_ladders": bool(database.ladders())})
    return with_session(page, visitor.request, sessions.sign_in(database, visitor.secret, key))


def _used_page(visitor: Visitor) -> Response:
    """People reload the page, or keep the message with their link and tap it again to reach the ladder."""
    if not visitor.signed_in:
        raise links.SpentLinkError
    return visitor.page("account/used-link", None, {"address": address}, 410)


def _welcome_page(visitor: Visitor, secret: str, error: Exception | None = None) -> Response:
    link, name = links.look_at(visitor.database, secret), None
    if link.ladder and link.player:
        ((_, name),) = accounts(visitor.database.ladder(link.ladder), [link.player])
    context = {"link": link, "first_run": link == links.FIRST_RUN, "name": name, "error": error}
    return visitor.page("account/join", None, context, 422 if error else 200)
