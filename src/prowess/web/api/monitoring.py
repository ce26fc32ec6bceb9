"""Routes for load balancers and Prometheus."""

from contextlib import suppress

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.responses import PlainTextResponse

from prowess.model.errors import StorageError
from prowess.web.api.callers import Running, Secret, router_for

router = router_for("Monitor", "")


@router.get("/healthz")
def get_health(service: Running) -> dict[str, str]:
    """200 if the database answers, else 503."""
    service.access.database.ping()
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(service: Running, secret: Secret) -> PlainTextResponse:
    """Prometheus metrics. Those of a private ladder need its key, and request counts a key to all ladders."""
    key, names = None, set()
    with suppress(StorageError):  # No key can be checked in an outage, and what needs none is still of use.
        key = service.access.key(secret)
        names = {ladder.name for ladder in service.access.ladders(key)}
    text = service.metrics.text(names, traffic=key is not None and key.ladder is None)
    return PlainTextResponse(text, media_type=CONTENT_TYPE_LATEST)
