"""The ASGI application: the API, its docs and the pages, for every ladder in a database."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from threading import Thread
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response

from prowess.files import PathName
from prowess.web.api import changes, corrections, forecasts, ladders, monitoring, ranked, reads, reports, transfer
from prowess.web.api.progress import JSON_LINES
from prowess.web.middleware import LoadLimits
from prowess.web.pages import routes as pages
from prowess.web.problems import EXPECTED, Problem, problem_response
from prowess.web.service import Service

API_ROUTERS = (reports, reads, changes, forecasts, ranked, corrections, ladders, transfer, monitoring)
"""The modules of the API, in the order in which /docs lists them."""

_DESCRIPTION = """
Ratings, leaderboards and corrections for every ladder in a database.

Send a key as `Authorization: Bearer KEY`. Its scope is `read`, `report` (which may also record matches) or
`admin` (which may do everything, and alone sees bomb counts). A public ladder can be read without a key.
The examples of corrections are sent with `dry_run=true`, and change nothing until you turn that off.
Percent-encode a player or a match id in a path. Errors are RFC 9457 problem details.
"""


def create_app(location: PathName, origins: Sequence[str] = ()) -> FastAPI:
    """The application for the database at a path or URL. Scripts on the sites in `origins` may call it."""
    service = Service(os.fspath(location))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # A ladder that an older release rated is rated again now, so that no request has to begin that.
        Thread(target=service.upgrade, daemon=True).start()
        yield
        service.close()

    app = FastAPIOffline(
        title="Prowess",
        version=version("prowess"),
        description=_DESCRIPTION,
        lifespan=lifespan,
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys((*EXPECTED, Exception), _answer_error),
    )
    app.state.service = service
    for part in (*API_ROUTERS, pages):
        app.include_router(part.router)
    describe = app.openapi
    app.openapi = lambda: app.openapi_schema or _completed(describe())  # type: ignore[method-assign]
    app.add_middleware(LoadLimits, metrics=service.metrics)
    if origins:
        # Cookies are not allowed, so another site can never act as someone who is signed in to the pages.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "HEAD", "POST"],
            allow_headers=["Authorization"],
            expose_headers=["Retry-After"],
        )
    return app


def _answer_error(request: Request, error: Exception) -> Response:
    if request.scope["path"].startswith(("/api/", "/healthz", "/metrics")):
        return problem_response(error)
    return pages.error_page(request, error)


def _completed(description: dict[str, Any]) -> dict[str, Any]:
    """Adds to the OpenAPI description what FastAPI cannot tell from the routes."""
    schemas = description["components"]["schemas"]
    schemas["Problem"] = Problem.model_json_schema()
    schemas |= reports.body_schemas()
    for name in ("Player", "Standing"):
        schemas[name]["required"].remove("bombs")
    for operation in (each for path in description["paths"].values() for each in path.values()):
        if any(parameter["name"] == "progress" for parameter in operation.get("parameters", ())):
            operation["responses"]["200"]["content"][JSON_LINES] = {}
    return description
