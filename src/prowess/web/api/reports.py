"""Routes that record matches."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends
from pydantic import ConfigDict, Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from prowess.model.errors import ProwessError
from prowess.model.match import Match
from prowess.queries.results import Recorded
from prowess.web.api.callers import Asking, Running, router_for
from prowess.web.api.shapes import Body, Json, Name, Result, encode
from prowess.web.limits import MAX_BATCH
from prowess.web.problems import Problem, Refusal
from prowess.web.service import tally

router = router_for("Report")


class Report(Result):
    """A finished match. Give `ranks`, `points` or both."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"id": "g1", "sides": [["ann"], ["ben"]], "ranks": [1, 2]}]}
    )

    id: Name = Field(description="Your own id for the match, which makes it safe to repeat the request.")


def _or_error(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError as error:
        return error


class Batch(Body):
    matches: list[Annotated[Report, WrapValidator(_or_error)]] = Field(max_length=MAX_BATCH)
    atomic: bool = Field(False, description="Store nothing, and fail the request, if any match is refused.")
    details: bool = Field(False, description="Give each stored match with its players' before and after.")


@dataclass
class Refused:
    """A match that was not stored, and its `position` in the batch, from 0."""

    position: int
    problem: Problem


@dataclass
class Tally:
    """What became of a batch. With `details`, `matches` lists all but the refused, in the order given."""

    recorded: int
    repeated: int
    refused: list[Refused]
    matches: list[Recorded] | None


async def _admit(service: Running, ticket: Asking) -> None:
    await service.admit_reporter(ticket)


@router.post(
    "/matches",
    dependencies=[Depends(_admit)],
    status_code=201,
    response_model=Recorded,
    response_description="Committed.",
    responses={200: {"model": Recorded, "description": "A repeat of a stored match, which changed nothing."}},
)
async def record_match(service: Running, ticket: Asking, report: Report) -> Json:
    """Rates a match, and answers once it is committed. The same id with other content gets 409."""
    (outcome,) = await service.record(ticket, [report.to_match(report.id)], details=True)
    if isinstance(outcome, Exception):
        raise outcome
    assert isinstance(outcome, Recorded)
    return Json(encode(Recorded, outcome), 201 if outcome.new else 200)


@router.post(
    "/matches/batch",
    dependencies=[Depends(_admit)],
    response_model=Tally,
    response_description="Every match is stored.",
    responses={207: {"model": Tally, "description": "Some matches were refused, and the rest are stored."}},
)
async def record_batch(service: Running, ticket: Asking, batch: Batch) -> Json:
    """Rates many matches in one transaction. A bad one fails alone, unless `atomic` is set."""
    checked = list(map(_match_or_error, batch.matches))
    batch.matches.clear()  # They would double what the batch holds while it waits.
    matches = [match for match in checked if isinstance(match, Match)]
    if batch.atomic:
        for bad in _refused(checked):
            raise Refusal(bad.problem.status, f"matches.{bad.position}: {bad.problem.detail}")
    outcomes = await service.record(ticket, matches, batch.details, batch.atomic)
    counts, rated = tally(outcomes), iter(outcomes)
    refused = _refused([next(rated) if isinstance(match, Match) else match for match in checked])
    stored = [outcome for outcome in outcomes if isinstance(outcome, Recorded)] if batch.details else None
    return Json(encode(Tally, Tally(counts["recorded"], counts["repeated"], refused, stored)), 207 if refused else 200)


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
