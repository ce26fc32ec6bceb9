"""Errors as pages, in words for a club's members. The API has its own, for programmers."""

import re

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.exceptions import HTTPException

from prowess.ladder.club.links import SpentLinkError
from prowess.ladder.club.rights import NotAllowedError
from prowess.web.limits import MAX_BODY
from prowess.web.pages.visitor import Visitor
from prowess.web.problems import Problem, Refusal, headers_of

_HEADINGS = {
    401: "Please sign in",
    403: "Not allowed",
    404: "Not found",
    405: "Not found",
    409: "Something has changed",
    410: "This link no longer works",
    413: "Too large",
    429: "The server is busy",
    503: "The server is busy",
}
_TRY_AGAIN = "wait a moment, then go back and try again"
_DETAILS = {
    413: f"a file or form may be {MAX_BODY // 2**20} MB at most. A larger spreadsheet may fit as a zip file",
    429: _TRY_AGAIN,
    500: "the server failed. If it happens again, tell the organiser: the server's log says why",
    503: _TRY_AGAIN,
}


def error_page(request: Request, error: Exception) -> Response:
    """It reads no database, since that may be what failed."""
    status, detail = _explain(error)
    within = re.match(r"(/ladders/[\w.-]+)/.", request.scope["path"])
    context = {
        "heading": _HEADINGS.get(status, "That did not work"),
        "status": status,
        "detail": _DETAILS.get(status, detail),
        "ladder": within and within[1],
    }
    page = Visitor(request, None).page("error", None, context, status)
    page.headers.update(headers_of(error, status))
    return page


def _explain(error: Exception) -> tuple[int, str]:
    match error:
        case NotAllowedError():
            return 403, str(error)
        case SpentLinkError():
            return 410, str(error)
        case RequestValidationError():
            return 422, "this address is mistyped or cut short, and leads to no page"
        case HTTPException(status_code=404 | 405) if not isinstance(error, Refusal):
            return error.status_code, "there is no page at this address"
        case HTTPException(status_code=400) if not isinstance(error, Refusal):
            return 400, "the form did not arrive whole, or holds too much. Go back and try again"
    problem = Problem.of(error)
    return problem.status, problem.detail
