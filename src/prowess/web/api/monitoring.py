"""Routes for load balancers and Prometheus."""

from contextlib import suppress

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.responses import PlainTextResponse

from prowess.errors import StorageError
from prowess.web.api.callers import Running, Secret, router_for

router = router_for("Monitor", "")


@router.get("/healthz")
def get_health(service: Running) -> dict[str, str]:
    """200 if the database answers, else 503."""
    service.access.database.ping()
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(service: Running, secret: Secret) -> PlainTextResponse:
    """Prometheus metrics. Those of a private ladder need its key."""
    names = set()
    with suppress(StorageError):  # An outage is when the other metrics matter most.
        names = {ladder.name for ladder in service.access.ladders(service.access.key(secret))}
    return PlainTextResponse(service.metrics.text(names), media_type=CONTENT_TYPE_LATEST)
