"""What a route knows of its caller, and the router that every module of the API starts from."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.openapi.models import Example
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.responses import Response

import prowess.web.paths  # noqa: F401
from prowess.ladder.keys import Key, Scope
from prowess.web.access import Credentials, Visit, require
from prowess.web.problems import MEDIA_TYPE, Refusal
from prowess.web.service import Service

API = "/api/v1"
LADDER = API + "/ladders/{name:segment}"
PLAYER = "/players/{player:text}"
MATCH = "/matches/{id:text}"


def filled_in(value: Any) -> dict[str, Example]:
    """The `openapi_examples` that make /docs fill in this value for a parameter."""
    return {"example": {"value": value}}


PlayerId = Annotated[str, Path(description="A player's id.", openapi_examples=filled_in("ann"))]
MatchId = Annotated[str, Path(description="A match's id.", openapi_examples=filled_in("g1"))]
# Only an example inside the schema takes the place of a default in /docs.
DryRun = Annotated[
    bool, Query(description="Show what would happen, and change nothing.", json_schema_extra={"example": True})
]
LadderName = Annotated[str, Path(description="The ladder.", openapi_examples=filled_in("chess"))]


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def secret_of(request: Request) -> str | None:
    if (header := request.headers.get("authorization")) is None:
        return None
    scheme, _, secret = header.partition(" ")
    if scheme.lower() != "bearer":
        raise Refusal(401, "send the key as `Authorization: Bearer KEY`")
    return secret.strip()


class _Bearer(HTTPBearer):
    """A dependency that reads the key, and makes /docs offer to send one."""

    def __init__(self) -> None:
        super().__init__(scheme_name="key", description="A key from `prowess key create`.")


class _Secret(_Bearer):
    async def __call__(self, request: Request) -> str | None:  # type: ignore[override]
        return secret_of(request)


class _Credentials(_Bearer):
    async def __call__(self, request: Request, name: LadderName) -> Credentials:  # type: ignore[override]
        return Credentials(secret_of(request), name)


async def _service(request: Request) -> Service:
    return service_of(request)


Running = Annotated[Service, Depends(_service)]
Secret = Annotated[str | None, Depends(_Secret())]
Asking = Annotated[Credentials, Depends(_Credentials())]
"""Credentials that are not checked yet, for a route that checks them in the same trip as its own work."""


def _key(request: Request, secret: Secret) -> Key | None:
    return service_of(request).access.key(secret)


def _visiting(scope: Scope, needs_key: bool = False) -> Any:
    async def visit(request: Request, credentials: Asking) -> Visit:
        opened = await service_of(request).visit(credentials, scope)
        if needs_key:
            require(opened.key, credentials.ladder, scope)
        return opened

    return Depends(visit)


AnyKey = Annotated[Key | None, Depends(_key)]
Reader = Annotated[Visit, _visiting("read")]
Keyholder = Annotated[Visit, _visiting("read", needs_key=True)]
"""A reader who has a key, even if the ladder is public. It guards the routes that are costly."""
Admin = Annotated[Visit, _visiting("admin")]


class _StrictRoute(APIRoute):
    """Refuses the query parameters that FastAPI would ignore. An ignored `dry_run` would make a real change."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            if request.scope["query_string"]:
                operation = request.app.openapi()["paths"][self.path_format][request.method.lower()]
                _check_query(request, [each for each in operation.get("parameters", ()) if each["in"] == "query"])
            return await handle(request)

        return handle_strictly


def _check_query(request: Request, described: list[dict[str, Any]]) -> None:
    types = {parameter["name"]: parameter["schema"].get("type") for parameter in described}
    for name, count in Counter(name for name, _ in request.query_params.multi_items()).items():
        if name not in types:
            raise Refusal(
                422, f"there is no query parameter {name[:100]!r} here: it takes {', '.join(types) or 'none'}"
            )
        if count > 1 and types[name] != "array":
            raise Refusal(422, f"give the query parameter {name!r} only once")


def router_for(tag: str, prefix: str = LADDER) -> APIRouter:
    problem: dict[str, Any] = {"content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}
    responses: dict[int | str, dict[str, Any]] = {
        "4XX": problem | {"description": "The request is refused. After 429, wait and repeat it."},
        "5XX": problem | {"description": "The server cannot answer. After 503, wait and repeat the request."},
    }
    return APIRouter(prefix=prefix, tags=[tag], responses=responses, route_class=_StrictRoute)
