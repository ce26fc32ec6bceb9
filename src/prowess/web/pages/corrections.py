"""An admin's corrections. Each goes from a form, by way of a preview, to its confirmation."""

from functools import partial
from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData

from prowess.ladder import Ladder
from prowess.model.errors import InvalidInputError
from prowess.queries.results import Correction
from prowess.web.pages.drafts import Draft
from prowess.web.pages.render import Site
from prowess.web.pages.reporting import described_match, form_context, posted
from prowess.web.pages.views import PAGE
from prowess.web.pages.visitor import SignedForm, Visiting, address, field, redirect

router = APIRouter()

Kind = Literal["void", "restore", "amend", "ban", "unban"]
_OF_PLAYERS = ("ban", "unban")


@router.get("/ladders/{name:segment}/audit")
def audit(visitor: Visiting, name: str, before: int | None = None) -> Response:
    ladder, site = visitor.open(name, "admin")
    events = ladder.audit(PAGE, before=before)
    return visitor.page("audit", site, {"events": events, "more": len(events) == PAGE})


@router.get("/ladders/{name:segment}/correct")
def correction_form(visitor: Visiting, name: str, kind: Kind, id: str) -> Response:
    ladder, site = visitor.open(name, "admin")
    context = _subject(ladder, site, kind, id) | {"reason": "", "since": "", "error": None}
    if kind == "amend":
        context |= form_context(ladder, Draft.of_match(ladder.match(id)), id)
    return visitor.page("correct", site, context)


@router.post("/ladders/{name:segment}/correct")
def correct(visitor: Visiting, name: str, kind: Kind, id: str, form: SignedForm) -> Response:
    ladder, site = visitor.open(name, "admin")
    context = _subject(ladder, site, kind, id) | {name: field(form, name) for name in ("reason", "since")}
    confirmed = "confirm" in form
    by = visitor.key.signature if visitor.key else ""
    try:
        action = _action(ladder, kind, id, form)
        done = visitor.writer.call(name, action, by=by, reason=context["reason"], dry_run=not confirmed)
    except InvalidInputError as error:
        again = form_context(ladder, posted(form), id, error) if kind == "amend" else {"error": error}
        return visitor.page("correct", site, context | again, 422)
    if confirmed:
        return redirect(context["back"])
    preview = {"moves": done.moves[:PAGE], "moved": len(done.moves), "fields": form.multi_items()}
    return visitor.page("preview", site, context | preview | {"amended": action.keywords.get("match")})


def _action(ladder: Ladder, kind: Kind, id: str, form: FormData) -> partial[Correction]:
    if kind == "amend":
        return partial(Ladder.amend, match=described_match(ladder, posted(form), id))
    if kind == "ban":
        return partial(Ladder.ban, player=id, since=field(form, "since") or None)
    if kind == "unban":
        return partial(Ladder.unban, player=id)
    return partial(Ladder.void if kind == "void" else Ladder.restore, match_id=id)


def _subject(ladder: Ladder, site: Site, kind: Kind, id: str) -> dict[str, Any]:
    of_player = kind in _OF_PLAYERS
    return {
        "kind": kind,
        "heading": f"{kind.capitalize()} {ladder.player(id).name if of_player else 'a match'}",
        "sheets": [] if of_player else [site.sheet(ladder.match(id))],
        "action": address(ladder.name, "correct", kind=kind, id=id),
        "back": address(ladder.name, "player" if of_player else "match", id=id),
    }
