"""Every live page's route, and the two that belong to no ladder: the list of ladders and the static files."""

from fastapi import APIRouter
from fastapi.responses import Response

from prowess.model.errors import NotFoundError
from prowess.web.pages import public
from prowess.web.pages.account import joining, signing_in
from prowess.web.pages.admin import audit, downloads, home, imports, keys, members, new_ladder, previews
from prowess.web.pages.errors import error_page
from prowess.web.pages.render import ASSETS, asset
from prowess.web.pages.results import answering, entering, teams
from prowess.web.pages.visitor import HEADERS, Visiting, address

__all__ = ["error_page", "router"]

router = APIRouter(include_in_schema=False)

_LIVE_ASSETS = ASSETS | {"club.css": "text/css", "club.js": "text/javascript"}


@router.get("/")
def ladders(visitor: Visiting) -> Response:
    visible = [info for info in visitor.database.ladders() if info.public or visitor.allows(info.name, "read")]
    return visitor.page("ladders", None, {"ladders": visible, "address": address})


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in _LIVE_ASSETS:
        raise NotFoundError("there is no such file")
    return Response(asset(name), media_type=_LIVE_ASSETS[name], headers=HEADERS | {"Cache-Control": "max-age=600"})


for part in (public, signing_in, joining, entering, answering, teams):
    router.include_router(part.router)
for part in (home, new_ladder, imports, previews, members, keys, audit, downloads):
    router.include_router(part.router)
