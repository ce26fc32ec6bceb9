"""The route that gives a ladder's feed of changes."""

import asyncio
import time
from typing import Annotated

from fastapi import Query, Request

from prowess.queries.results import Changes
from prowess.web.api.answers import Json, encode
from prowess.web.api.bodies import Limit
from prowess.web.api.callers import Asking, router_for, service_of
from prowess.web.limits import MAX_WAIT_SECONDS

router = router_for("Read")

_POLL_SECONDS = 0.2
"""Another process or host may write, so only the database can say whether there is news."""

After = Annotated[
    str | None, Query(max_length=100, description="The `next` of the last answer, or `now`. Left out, it is the start.")
]
Wait = Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait if there is no change yet.")]


@router.get("/changes", response_model=Changes)
async def list_changes(
    request: Request, credentials: Asking, after: After = None, limit: Limit = 100, wait: Wait = 0
) -> Json:
    """Every new match, correction and season, in the order of their commits. Only an admin sees who did it and why."""
    service, deadline = service_of(request), time.monotonic() + wait

    async def look(cursor: str | None) -> tuple[Changes, bytes]:
        def read() -> tuple[Changes, bytes]:
            # The key is checked at each look, so that one which is revoked meanwhile sees nothing more.
            visit = service.access.visit(credentials, "read")
            page = visit.ladder.changes(cursor or None, limit, admin=visit.admin)
            visit.hide_private(change.result for change in page.changes if change.result)
            return page, encode(Changes, page)

        return await service.share("read", ("changes", credentials, cursor, limit), read)

    page, body = await look(after)
    if wait and not page.changes:
        with service.followers.place():
            while not page.changes and time.monotonic() < deadline:
                # All who wait wake on the same beat, so that those with the same question share one query.
                await asyncio.sleep(_POLL_SECONDS - time.monotonic() % _POLL_SECONDS)
                if service.stopping or await request.is_disconnected():
                    break
                page, body = await look(page.next)
    return Json(body)
