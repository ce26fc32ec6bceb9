"""Routes that make ladders, and move and check their logs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Annotated, Any

from fastapi import Query, Request
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import StreamingResponse

from prowess.ladder import Ladder
from prowess.model.errors import FileError, InvalidInputError
from prowess.queries.results import Event, Imported, LadderInfo, Verification
from prowess.systems import DEFAULT
from prowess.systems.base import System
from prowess.web.access import require
from prowess.web.api.callers import API, Admin, AnyKey, Running, router_for
from prowess.web.api.shapes import Body, Limit

router = router_for("Keep", API + "/ladders")

_ONE = "/{name:segment}"
_LINES = "application/x-ndjson"


class NewLadder(Body):
    name: str = Field(examples=["chess"])
    system: str = DEFAULT
    parameters: dict[str, Any] = Field({}, description="As `prowess systems NAME` lists them.")
    public: bool = Field(False, description="Whether it can be read without a key.")
    home: bool = Field(False, description="Whether the first side is at home unless a match says not.")
    exact_names: bool = Field(False, description="Whether case and surrounding space tell players apart.")
    inactive_days: float | None = Field(None, description="Days idle before a player leaves the table.")


class Upload(BaseModel):
    """How to read a file. The options are those of `prowess ladder import`."""

    model_config = ConfigDict(extra="forbid")

    filename: str = Field("upload.csv", pattern=r"^[A-Za-z0-9_-][A-Za-z0-9_. -]{0,99}$")
    amend: bool = Field(False, description="Amend the stored matches whose rows have changed.")
    reason: str = ""
    dry_run: bool = False
    column: list[Annotated[str, Field(pattern="=")]] = Field([], description="`ROLE=NAME[,NAME]`.")
    date_format: str | None = None
    sheet: str | None = None
    skip_bad_rows: bool = False
    lower_wins: bool = False
    team_separator: str | None = None
    encoding: str | None = None


@router.get("")
def list_ladders(service: Running, key: AnyKey) -> list[LadderInfo]:
    """The public ladders, and those that the key opens."""
    return [ladder.info() for ladder in service.access.ladders(key)]


@router.post("", status_code=201)
async def create_ladder(service: Running, key: AnyKey, new: NewLadder) -> LadderInfo:
    """Makes a ladder. It needs an admin key that is not bound to one."""
    by = require(key, None, "admin").signature
    system = System.from_dict({"system": new.system} | new.parameters)
    options = new.model_dump(exclude={"system", "parameters"})
    return await service.alone(lambda: service.access.database.create_ladder(system=system, by=by, **options).info())


@router.get(_ONE + "/audit")
def list_events(
    visit: Admin,
    limit: Limit = 100,
    before: Annotated[int | None, Query(description="An event's number.")] = None,
) -> list[Event]:
    """The audit trail, newest first."""
    return visit.ladder.audit(limit, before)


@router.get(_ONE + "/verify")
async def verify_ladder(service: Running, visit: Admin) -> Verification:
    """Compares the stored ratings with a fresh replay of the log."""
    return await service.alone(lambda: service.writer.call(visit.ladder.name, Ladder.verify))


@router.post(
    _ONE + "/import",
    openapi_extra={
        "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
    },
)
async def import_file(service: Running, visit: Admin, request: Request, upload: Annotated[Upload, Query()]) -> Imported:
    """Adds the new matches of a results file or an export, all or nothing. The body is the file."""
    content = await request.body()
    options = upload.model_dump(exclude={"filename", "column"})
    options["columns"] = {role: names.split(",") for role, names in (each.split("=", 1) for each in upload.column)}

    def work() -> Imported:
        with TemporaryDirectory() as folder:
            path = Path(folder, upload.filename)
            path.write_bytes(content)
            # Messages name the file as the caller knows it.
            try:
                done = service.writer.call(
                    visit.ladder.name, Ladder.import_matches, path, by=visit.signature, **options
                )
            except (FileError, InvalidInputError) as error:
                raise FileError(str(error).replace(str(path), path.name)) from None
            return replace(done, notes=[note.replace(str(path), path.name) for note in done.notes])

    return await service.alone(work)


@router.get(_ONE + "/export", response_class=StreamingResponse, responses={200: {"content": {_LINES: {}}}})
async def export_log(service: Running, visit: Admin) -> StreamingResponse:
    """The whole log as JSON Lines, which `import` restores."""

    def spool() -> IO[bytes]:
        # Through a file, so that a slow download holds no transaction open.
        file = TemporaryFile()  # noqa: SIM115
        file.writelines(line.encode() for line in visit.ladder.export_lines())
        return file

    file = await service.alone(spool)
    return StreamingResponse(_parts(file), headers={"Content-Length": str(file.tell())}, media_type=_LINES)


def _parts(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while part := file.read(2**18):
            yield part
