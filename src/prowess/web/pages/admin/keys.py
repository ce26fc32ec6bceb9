"""Keys: for other organisers and devices, for whoever keeps the score, and for programs."""

from collections.abc import Mapping
from typing import Any, cast

from fastapi import APIRouter
from fastapi.responses import Response

from prowess.ladder import checks
from prowess.ladder.club.links import LINK_DAYS, link_to_key
from prowess.ladder.keys import Key, Keys, Scope
from prowess.model.errors import InvalidInputError, NotFoundError
from prowess.web.pages.admin.invitations import invitation, is_local_only
from prowess.web.pages.fields import field
from prowess.web.pages.render import Site
from prowess.web.pages.visitor import SignedForm, Visiting, Visitor, address, redirect

router = APIRouter()

_ROLES = {
    "admin": ("Organiser", "May do everything."),
    "report": ("Scorekeeper", "May enter anyone’s results."),
    "read": ("Viewer", "May look, and make teams."),
}


@router.get("/ladders/{name:segment}/keys")
def keys(visitor: Visiting, name: str) -> Response:
    _, site = visitor.open(name, "admin")
    return _keys_page(visitor, site, {"scope": "report"})


@router.post("/ladders/{name:segment}/keys")
def create_key(visitor: Visiting, name: str, form: SignedForm) -> Response:
    _, site = visitor.open(name, "admin")
    if "everywhere" in form:
        visitor.require_server_key()
    try:
        scope, label = cast(Scope, field(form, "scope")), checks.name(field(form, "label"), "the name")
        secret, key = Keys(visitor.database).create(scope, None if "everywhere" in form else name, label)
    except InvalidInputError as error:
        return _keys_page(visitor, site, form, error)
    invitations = [invitation(visitor.request, key.label, link_to_key(visitor.database, key))]
    context = {"invitations": invitations, "days": LINK_DAYS, "local": is_local_only(visitor.request), "key": secret}
    return visitor.page("admin/invitations", site, context | {"back": address(name, "keys")})


@router.get("/ladders/{name:segment}/revoke-key")
def revoke_form(visitor: Visiting, name: str, id: str) -> Response:
    _, site = visitor.open(name, "admin")
    context = {
        "heading": f"Revoke the key of {_revocable(visitor, name, id).signature}",
        "explanation": "Every browser and program that uses it is shut out at once. This cannot be undone.",
        "back": address(name, "keys"),
    }
    return visitor.page("admin/revoke", site, context)


@router.post("/ladders/{name:segment}/revoke-key")
def revoke(visitor: Visiting, name: str, id: str, form: SignedForm) -> Response:
    visitor.open(name, "admin")
    Keys(visitor.database).revoke(_revocable(visitor, name, id).id)
    return redirect(address(name, "keys"))


def _visible(visitor: Visitor, ladder: str) -> list[Key]:
    """The organiser of one ladder has no say over the keys to every ladder."""
    reach = (ladder, None) if visitor.server_key else (ladder,)
    return [key for key in Keys(visitor.database).all() if key.ladder in reach and not key.revoked]


def _revocable(visitor: Visitor, ladder: str, id: str) -> Key:
    if id in _own(visitor, ladder):
        raise InvalidInputError("you are signed in with this key, and would lock yourself out")
    for key in _visible(visitor, ladder):
        if key.id == id:
            return key
    raise NotFoundError("there is no such key on this ladder, or it was revoked already")


def _own(visitor: Visitor, ladder: str) -> list[str]:
    return [key.id for key in visitor.session.keys if key.allows(ladder, "admin")]


def _keys_page(visitor: Visitor, site: Site, values: Mapping[str, Any], error: Exception | None = None) -> Response:
    context = {"keys": _visible(visitor, site.info.name), "own": _own(visitor, site.info.name), "roles": _ROLES}
    shown = {"values": values, "error": error, "local": is_local_only(visitor.request)}
    return visitor.form_page("admin/keys", site, context | shown, 422 if error else 200)
