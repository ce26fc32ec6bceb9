"""Routes for load balancers and Prometheus."""

import asyncio
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import TypeVar

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.responses import PlainTextResponse

from prowess.model.errors import StorageError
from prowess.web.api.callers import Running, Secret, router_for
from prowess.web.limits import HEALTH_SECONDS
from prowess.web.service import Service

T = TypeVar("T")

router = router_for("Monitor", "")


@router.get("/healthz")
async def get_health(service: Running) -> dict[str, str]:
    """200 if the database answers promptly and takes writes, and otherwise 503."""
    await _promptly(service, "health", lambda: service.database.ping(write=True))
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(service: Running, secret: Secret) -> PlainTextResponse:
    """Prometheus metrics. Those of a private ladder need its key, and counts of requests need a key to all ladders."""

    def visible() -> tuple[set[str], bool]:
        key = service.access.key(secret)
        return {ladder.name for ladder in service.access.ladders(key)}, key is not None and key.ladder is None

    ladders: set[str] = set()
    traffic = False
    with suppress(StorageError):  # No key can be checked in an outage, and what needs none is still of use.
        ladders, traffic = await _promptly(service, ("metrics", secret), visible)
    return PlainTextResponse(service.metrics.text(ladders, traffic), media_type=CONTENT_TYPE_LATEST)


async def _promptly(service: Service, question: Hashable, answer: Callable[[], T]) -> T:
    """The answer, unless the database is too slow. A frozen one keeps its connections open, and never fails."""
    try:
        return await asyncio.wait_for(service.share("monitor", question, answer), HEALTH_SECONDS)
    except TimeoutError:
        raise StorageError(f"the database did not answer within {HEALTH_SECONDS} seconds") from None
