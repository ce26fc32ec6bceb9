"""What a route knows of its caller, and the routers that demand each scope."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Request
from fastapi.security import HTTPBearer

import prowess.web.paths  # noqa: F401
from prowess.ladder.keys import Key, Scope
from prowess.web.problems import MEDIA_TYPE, Refusal
from prowess.web.service import Service, Ticket, Visit

API = "/api/v1"
LADDER = API + "/ladders/{name:segment}"


def secret_of(scope: Mapping[str, Any]) -> str | None:
    if (header := dict(scope["headers"]).get(b"authorization")) is None:
        return None
    scheme, _, secret = str(header, "latin-1").partition(" ")
    if scheme.lower() != "bearer":
        raise Refusal(401, "send the key as `Authorization: Bearer KEY`")
    return secret.strip()


class _Bearer(HTTPBearer):
    async def __call__(self, request: Request) -> str | None:  # type: ignore[override]
        return secret_of(request.scope)


Secret = Annotated[str | None, Depends(_Bearer(scheme_name="key", description="A key from `prowess key create`."))]


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _ticket(name: Annotated[str, Path(description="The ladder.")], secret: Secret) -> Ticket:
    return secret, name


Running = Annotated[Service, Depends(_service)]
Asking = Annotated[Ticket, Depends(_ticket)]


def _key(service: Running, secret: Secret) -> Key | None:
    return service.access.key(secret)


def _visiting(scope: Scope) -> Callable[..., Awaitable[Visit]]:
    async def visit(service: Running, ticket: Asking) -> Visit:
        return await service.visit(ticket, scope)

    return visit


AnyKey = Annotated[Key | None, Depends(_key)]
Reader = Annotated[Visit, Depends(_visiting("read"))]
Admin = Annotated[Visit, Depends(_visiting("admin"))]


def router_for(tag: str, prefix: str = LADDER) -> APIRouter:
    problem: dict[str, Any] = {"content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}
    responses: dict[int | str, dict[str, Any]] = {
        "4XX": problem | {"description": "The request is refused. After 429, wait and repeat it."},
        "5XX": problem | {"description": "The server cannot answer. After 503, wait and repeat the request."},
    }
    return APIRouter(prefix=prefix, tags=[tag], responses=responses)
