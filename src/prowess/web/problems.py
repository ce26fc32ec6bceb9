"""Errors as RFC 9457 problem details."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, Self

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from prowess.model.errors import ConflictError, NotFoundError, ProwessError, StorageError

MEDIA_TYPE = "application/problem+json"
EXPECTED = (ProwessError, HTTPException, RequestValidationError, ValidationError, ClientDisconnect)
"""The errors that are answers, not faults."""

_FAULTS_LISTED = 10
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "1"}}

log = logging.getLogger("uvicorn.error")


class Refusal(HTTPException, ProwessError):
    """A request that is turned away with a given HTTP status."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets a job raise one in its own process."""
        return Refusal, (self.status_code, self.detail, self.headers)


class Problem(BaseModel):
    """Why a request failed."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str

    @classmethod
    def of(cls, error: Exception) -> Self:
        status, detail = _explain(error)
        # An error may quote bad input, and a lone surrogate in it has no UTF-8 form.
        detail = detail.encode(errors="backslashreplace").decode()
        return cls(title=HTTPStatus(status).phrase, status=status, detail=detail)


def headers_of(error: Exception, status: int) -> dict[str, str]:
    own = error.headers if isinstance(error, HTTPException) else None
    return {**_HEADERS.get(status, {}), **(own or {})}


def problem_response(error: Exception) -> Response:
    problem = Problem.of(error)
    return Response(problem.model_dump_json(), problem.status, headers_of(error, problem.status), MEDIA_TYPE)


def _explain(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException(status_code=404 | 405) if not isinstance(error, Refusal):
            return error.status_code, "nothing answers this method at this address"
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError() | ValidationError():
            return 422, "; ".join(map(_fault, error.errors()[:_FAULTS_LISTED]))
        case ClientDisconnect():
            return 400, "the body was cut short"
        case NotFoundError():
            return 404, str(error)
        case ConflictError():
            return 409, str(error)
        case StorageError():
            # The cause names hosts and files, which are the operator's business.
            log.warning("%s", error)
            return 503, "the database cannot be used just now: repeat the request"
        case ProwessError():
            return 422, str(error)
    return 500, "the server failed: its log says why"


def _fault(fault: Mapping[str, Any]) -> str:
    if fault["loc"] == ("body",) and isinstance(fault["input"], bytes):
        return "send the body with `Content-Type: application/json`"
    if fault["type"] == "json_invalid":
        return f"the body is not valid JSON: {fault['ctx']['error']}"
    place = ".".join(map(str, fault["loc"])).removeprefix("body.")[:100]
    return f"{place}: {fault['msg']}" if place else str(fault["msg"])
