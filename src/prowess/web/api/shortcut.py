"""Calls the busiest routes directly: FastAPI's routing and injection cost more than their own work."""

import re
from urllib.parse import parse_qsl, unquote

from fastapi.routing import APIRoute
from pydantic import ValidationError
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Receive, Scope

from prowess.web.api import readings, reports
from prowess.web.api.callers import API, secret_of
from prowess.web.problems import EXPECTED, log, problem_response
from prowess.web.service import Service

_PATH = re.compile(
    f"(?:POST {API}/ladders/([^/]+)/matches(/batch)?|GET {API}/ladders/([^/]+)/(?:standings|players/([^/]+)))"
)
_ROUTES = {
    route.endpoint: route for route in (*reports.router.routes, *readings.router.routes) if isinstance(route, APIRoute)
}


async def shortcut(service: Service, scope: Scope, receive: Receive) -> Response | None:
    found = _PATH.fullmatch(f"{scope['method']} {scope['path']}")
    if not found or b"among" in scope["query_string"]:
        return None
    written, batch, read, player = found.groups()
    try:
        if written:
            scope["route"] = _ROUTES[reports.record_batch if batch else reports.record_match]
            ticket = secret_of(scope), unquote(written)
            await service.admit_reporter(ticket)
            body = await _body(receive)
            if batch:
                return await reports.record_batch(service, ticket, reports.Batch.model_validate_json(body))
            return await reports.record_match(service, ticket, reports.Report.model_validate_json(body))
        scope["route"] = _ROUTES[readings.get_player if player else readings.get_standings]
        ticket = secret_of(scope), unquote(read)
        if player:
            return await readings.get_player(service, ticket, unquote(player))
        query = dict(parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True))
        return await readings.get_standings(service, ticket, readings.Table.model_validate(query))
    except Exception as error:
        if not isinstance(error, (*EXPECTED, ValidationError)):
            log.exception("A request failed")
        return problem_response(error)


async def _body(receive: Receive) -> bytes:
    parts = []
    while (message := await receive())["type"] == "http.request":
        parts.append(message.get("body", b""))
        if not message.get("more_body"):
            return b"".join(parts)
    raise ClientDisconnect
