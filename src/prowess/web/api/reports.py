"""Routes that record matches."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from prowess.model.errors import ProwessError
from prowess.model.match import Match
from prowess.queries.results import Recorded
from prowess.web.access import Credentials
from prowess.web.api.answers import Json, encode
from prowess.web.api.bodies import Body, Name, Result, example
from prowess.web.api.callers import LadderName, router_for, secret_of, service_of
from prowess.web.limits import MAX_BATCH
from prowess.web.problems import Problem, Refusal
from prowess.web.recorder import tally

router = router_for("Report")

# Guests are never rated, so trying the example on a real ladder moves nobody and adds no player.
_EXAMPLE = {"id": "example", "sides": [["ann"], ["ben"]], "ranks": [1, 2], "guests": ["ann", "ben"]}


class Report(Result):
    """A finished match. Give `ranks`, `points` or both."""

    model_config = example(_EXAMPLE)

    id: Name = Field(description="Your own id for the match, which makes it safe to repeat the request.")


def _or_error(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError as error:
        return error


class ReportBatch(Body):
    model_config = example({"matches": [_EXAMPLE]})

    matches: list[Annotated[Report, WrapValidator(_or_error)]] = Field(max_length=MAX_BATCH)
    atomic: bool = Field(False, description="Store nothing, and fail the request, if any match is refused.")
    details: bool = Field(False, description="Give each stored match with its players' before and after.")


@dataclass
class Refused:
    """A match that was not stored, and its `position` in the batch, from 0."""

    position: int
    problem: Problem


@dataclass
class BatchTally:
    """What became of a batch. With `details`, `matches` lists all but the refused, in the order given."""

    recorded: int
    repeated: int
    refused: list[Refused]
    matches: list[Recorded] | None


def body_schemas() -> dict[str, Any]:
    """The schemas of the two bodies, for the OpenAPI description.

    The routes below read their own keys and bodies, and not through FastAPI. So they check the key before
    they read a body, accept it under any Content-Type, and parse a large one outside the event loop.
    """
    batch = ReportBatch.model_json_schema(ref_template="#/components/schemas/{model}")
    return {**batch.pop("$defs"), "ReportBatch": batch}


def _taking(body: type[Body]) -> dict[str, Any]:
    schema = {"$ref": f"#/components/schemas/{body.__name__}"}
    content = {"application/json": {"schema": schema}}
    return {"security": [{"key": []}], "requestBody": {"required": True, "content": content}}


@router.post(
    "/matches",
    openapi_extra=_taking(Report),
    status_code=201,
    response_model=Recorded,
    response_description="Committed.",
    responses={200: {"model": Recorded, "description": "A repeat of a stored match, which changed nothing."}},
)
async def record_match(request: Request, name: LadderName) -> Json:
    """Rates a match, and answers once it is committed. The same id with other content gets 409."""
    service = service_of(request)
    visit = await service.visit(Credentials(secret_of(request), name), "report")
    report = Report.model_validate_json(await request.body())
    outcome = await service.recorder.record(visit, report.to_match(report.id))
    return Json(encode(Recorded, outcome), 201 if outcome.new else 200)


@router.post(
    "/matches/batch",
    openapi_extra=_taking(ReportBatch),
    response_model=BatchTally,
    response_description="Every match is stored.",
    responses={207: {"model": BatchTally, "description": "Some matches were refused, and the rest are stored."}},
)
async def record_batch(request: Request, name: LadderName) -> Json:
    """Rates many matches in one transaction. A bad one fails alone, unless `atomic` is set."""
    service = service_of(request)
    visit = await service.visit(Credentials(secret_of(request), name), "report")
    batch, checked = await run_in_threadpool(_parse_batch, await request.body())
    matches = [match for match in checked if isinstance(match, Match)]
    if batch.atomic and (bad := _refused(checked)):
        raise Refusal(bad[0].problem.status, f"matches.{bad[0].position}: {bad[0].problem.detail}")
    outcomes = await service.recorder.record_batch(visit, matches, batch.details, batch.atomic)
    counts, rated = tally(outcomes), iter(outcomes)
    refused = _refused([next(rated) if isinstance(match, Match) else match for match in checked])
    stored = [outcome for outcome in outcomes if isinstance(outcome, Recorded)] if batch.details else None
    return Json(
        encode(BatchTally, BatchTally(counts["recorded"], counts["repeated"], refused, stored)), 207 if refused else 200
    )


def _parse_batch(body: bytes) -> tuple[ReportBatch, list[Match | Exception]]:
    batch = ReportBatch.model_validate_json(body)
    checked = list(map(_match_or_error, batch.matches))
    batch.matches.clear()  # They would double the memory that the batch holds while it waits.
    return batch, checked


def _match_or_error(report: Report | ValidationError) -> Match | Exception:
    try:
        return report.to_match(report.id) if isinstance(report, Report) else report
    except ProwessError as error:
        return error


def _refused(outcomes: list[Any]) -> list[Refused]:
    return [
        Refused(position, Problem.of(outcome))
        for position, outcome in enumerate(outcomes)
        if isinstance(outcome, Exception)
    ]
