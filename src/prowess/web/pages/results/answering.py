"""What happens to a result after it is entered: undoing, confirming, disputing, and the organiser's decision."""

from collections.abc import Mapping
from functools import partial
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData

from prowess.ladder.club.entries import ClubResult
from prowess.ladder.club.rights import require
from prowess.model.errors import NotFoundError
from prowess.web.pages.fields import field
from prowess.web.pages.questions import Questions
from prowess.web.pages.render import Site
from prowess.web.pages.results.entering import ask_about_imported, result_address
from prowess.web.pages.results.wording import headline, listed, when
from prowess.web.pages.visitor import SignedForm, Visiting, Visitor, address, redirect

router = APIRouter()

Answer = Literal["undo", "confirm", "dispute", "let-stand", "discard"]

_LATEST = 15


@router.get("/ladders/{name:segment}/mine")
def own_games(visitor: Visiting, name: str) -> Response:
    ladder, site = visitor.open(name, "report")
    player = visitor.actor(name).player
    if player is None:
        return redirect(address(name, "matches"))
    (found,) = ladder.players([player])
    entries = ladder.history(player, _LATEST).entries if found else []
    context: dict[str, object] = {
        "player": found,
        "name": found.name if found else player,
        "sheets": [site.sheet(entry.match) for entry in entries if entry.match],
        "waiting": visitor.results(name).waiting(),
    }
    return _page(visitor, "results/mine", site, context)


@router.get("/ladders/{name:segment}/waiting")
def waiting_result(visitor: Visiting, name: str, id: str) -> Response:
    _, site = visitor.open(name, "report")
    results = visitor.results(name)
    result = results.get(id)
    if not result.waiting:
        return redirect(result_address(name, result))
    if not (visitor.may(site, "admin") or results.rights.plays_in(result)):
        raise NotFoundError("this result waits for confirmation, and until then only its players can see it")
    return _page(visitor, "results/waiting", site, {"result": result})


@router.get("/ladders/{name:segment}/disputes")
def disputes(visitor: Visiting, name: str) -> Response:
    _, site = visitor.open(name, "admin")
    results = visitor.results(name)
    waiting = [result for result in results.waiting() if not result.open_disputes]
    return _page(visitor, "admin/disputes", site, {"disputed": results.disputed(), "waiting": waiting})


@router.post("/ladders/{name:segment}/answer")
def answer(visitor: Visiting, name: str, id: str, kind: Answer, form: SignedForm) -> Response:
    _, site = visitor.open(name, "admin" if kind in ("let-stand", "discard") else "report")
    results = visitor.results(name)
    result = results.get(id)
    match kind:
        case "undo":
            results.undo(result)
            return redirect(address(name, "report", undone="yes"))
        case "confirm" if result.waiting:
            return _confirm(visitor, site, result, form)
        case "dispute":
            results.dispute(result, field(form, "note"))
        case "let-stand":
            results.let_stand(result)
            return redirect(address(name, "disputes"))
        case "discard":
            results.discard(result, lambda match, names: f"{headline(match, names)}, on {site.day(match.date)}")
            return redirect(address(name, "disputes"))
    return redirect(result_address(name, results.get(id)))


def _confirm(visitor: Visitor, site: Site, result: ClubResult, form: FormData) -> Response:
    name, version, questions = site.info.name, field(form, "version"), Questions(form)
    results = visitor.results(name)
    require(results.rights.why_not_confirm(result))
    # Whoever entered the result was asked about the rows that had been imported until then.
    row = results.imported_as(result.match, after=result.entry.entered if result.entry else None)
    if row:
        chosen = ask_about_imported(site, row, questions)
        if chosen is None:
            context = {"result": result, "questions": questions, "version": version}
            return _page(visitor, "results/confirm", site, context, 422)
        if chosen == "same":
            results.confirm_as_imported(result, version, row)
            return redirect(result_address(name, row, saved="again"))
    results.confirm(result, version)
    return redirect(result_address(name, results.get(result.id)))


def _page(visitor: Visitor, template: str, site: Site, context: Mapping[str, object], status: int = 200) -> Response:
    wording = {"headline": headline, "listed": listed, "when": partial(when, info=site.info)}
    return visitor.page(template, site, {**context, **wording}, status)
