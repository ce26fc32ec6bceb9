"""Calls the busiest routes directly: FastAPI's routing and injection cost more than their own work."""

import re
from urllib.parse import unquote

from fastapi.routing import APIRoute
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import Response

from prowess.web.api import readings, reports
from prowess.web.api.callers import API, bearer, service_of
from prowess.web.problems import EXPECTED, log, problem_response

_PATH = re.compile(
    f"(?:POST {API}/ladders/([^/]+)/matches(/batch)?|GET {API}/ladders/([^/]+)/(?:standings|players/([^/]+)))"
)
_ROUTES = {
    route.endpoint: route for route in (*reports.router.routes, *readings.router.routes) if isinstance(route, APIRoute)
}


async def shortcut(request: Request) -> Response | None:
    scope = request.scope
    found = _PATH.fullmatch(f"{scope['method']} {scope['path']}")
    if not found or b"among" in scope["query_string"]:
        return None
    written, batch, read, player = found.groups()
    service = await service_of(request)
    try:
        if written:
            scope["route"] = _ROUTES[reports.record_batch if batch else reports.record_match]
            ticket = await bearer(request), unquote(written)
            await service.admit_reporter(ticket)
            body = await request.body()
            if batch:
                return await reports.record_batch(service, ticket, reports.Batch.model_validate_json(body))
            return await reports.record_match(service, ticket, reports.Report.model_validate_json(body))
        scope["route"] = _ROUTES[readings.get_player if player else readings.get_standings]
        ticket = await bearer(request), unquote(read)
        if player:
            return await readings.get_player(service, ticket, unquote(player))
        table = readings.Table.model_validate(dict(request.query_params))
        return await readings.get_standings(service, ticket, table)
    except Exception as error:
        if not isinstance(error, (*EXPECTED, ValidationError)):
            log.exception("A request failed")
        return problem_response(error)
