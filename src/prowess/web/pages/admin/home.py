"""The organiser's front page, and the flags."""

from fastapi import APIRouter
from fastapi.responses import Response

from prowess.ladder import Ladder
from prowess.ladder.club.members import accounts
from prowess.web.pages.visitor import Visiting

router = APIRouter()

_FLAGS_SHOWN = 200


@router.get("/ladders/{name:segment}/manage")
def manage(visitor: Visiting, name: str) -> Response:
    _, site = visitor.open(name, "admin")
    results = visitor.results(name)
    counts = {"disputed": len(results.disputed()), "waiting": len(results.waiting())}
    return visitor.page("admin/manage", site, counts | {"members": len(visitor.members(name).all())})


@router.get("/ladders/{name:segment}/flags")
def flags(visitor: Visiting, name: str) -> Response:
    ladder, site = visitor.open(name, "admin")
    found = visitor.jobs.call(name, Ladder.flags)
    shown = found[:_FLAGS_SHOWN]
    names = dict(accounts(ladder, [flag.player for flag in shown]))
    return visitor.page("admin/flags", site, {"flags": shown, "names": names, "total": len(found)})
