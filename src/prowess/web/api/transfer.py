"""Routes that move a ladder's log in and out, and check it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field
from starlette.responses import FileResponse

from prowess.ladder import Ladder
from prowess.ladder.transfer.export_file import export_in, refuse_with_export
from prowess.model.errors import FileError, InvalidInputError
from prowess.queries.results import Event, Imported, Verification
from prowess.web.api.bodies import Limit
from prowess.web.api.callers import Admin, Running, router_for
from prowess.web.api.progress import JSON_LINES

router = router_for("Keep")

_FILE_BODY = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


class Upload(BaseModel):
    """How to read a file. The options are those of `prowess ladder import`."""

    filename: str = Field("upload.csv", pattern=r"^[A-Za-z0-9_-][A-Za-z0-9_. -]{0,99}$")
    amend: bool = Field(False, description="Amend the stored matches whose rows have changed.")
    reason: str = ""
    dry_run: bool = Field(
        False, description="Show what would happen, and change nothing.", json_schema_extra={"example": True}
    )
    add_all: bool = Field(False, description="Also add the rows that look like matches stored under other ids.")
    column: list[Annotated[str, Field(pattern="=")]] = Field([], description="`ROLE=NAME[,NAME]`.")
    date_format: str | None = None
    sheet: str | None = None
    skip_bad_rows: bool = False
    lower_wins: bool = False
    team_separator: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    timezone: str | None = Field(None, description="The zone of the file's times. By default it is the ladder's.")
    stats: list[str] = Field([], description="The columns of players' own figures: `stats=kills,deaths`.")


def _folder() -> Iterator[Path]:
    """A temporary folder that lasts until the answer has been sent."""
    with TemporaryDirectory(prefix="prowess-") as folder:
        yield Path(folder)


Folder = Annotated[Path, Depends(_folder)]


@router.get("/audit")
def list_events(
    visit: Admin,
    limit: Limit = 100,
    before: Annotated[int | None, Query(description="An event's number.")] = None,
) -> list[Event]:
    """The audit trail, newest first."""
    return visit.ladder.audit(limit, before)


@router.get("/verify")
async def verify_ladder(service: Running, visit: Admin) -> Verification:
    """Compares the stored ratings with a fresh replay of the log."""
    return await service.jobs.run(visit.ladder.name, Ladder.verify)


@router.post("/import", openapi_extra={"requestBody": _FILE_BODY})
async def import_file(
    service: Running, visit: Admin, request: Request, upload: Annotated[Upload, Query()], folder: Folder
) -> Imported:
    """Adds the new matches of a results file or an export, all or nothing. The body is the file."""
    options = upload.model_dump(exclude={"filename", "column", "stats", "add_all"}, exclude_none=True)
    if upload.add_all:
        options["same_games"] = ()
    if upload.stats:
        options["stats"] = ",".join(upload.stats).split(",")
    options["columns"] = _columns(upload.column)
    path, content = folder / upload.filename, await request.body()
    for_results = [*upload.model_dump(exclude={"filename", "dry_run"}, exclude_defaults=True)]
    return await service.jobs.run(visit.ladder.name, _import, path, content, for_results, by=visit.signature, **options)


def _columns(given: list[str]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for role, names in (each.split("=", 1) for each in given):
        if columns.setdefault(role, names.split(",")) != names.split(","):
            raise InvalidInputError(f"column gives the role {role!r} twice: join its columns with commas")
    return columns


def _import(ladder: Ladder, path: Path, content: bytes, for_results: list[str], **options: Any) -> Imported:
    """Imports the content from a temporary path. Messages name the file as the caller knows it.

    `for_results` names the given options that an export has no use for.
    """
    path.write_bytes(content)
    try:
        if for_results and export_in(path):
            refuse_with_export(for_results)
        done = ladder.import_matches(path, **options)
    except (FileError, InvalidInputError) as error:
        raise FileError(str(error).replace(str(path), path.name)) from None
    return replace(done, notes=[note.replace(str(path), path.name) for note in done.notes])


@router.get("/export", response_class=FileResponse, responses={200: {"content": {JSON_LINES: {}}}})
async def export_log(service: Running, visit: Admin, folder: Folder) -> FileResponse:
    """The whole log as JSON Lines, which `import` restores."""
    # It goes through a file, so that a slow download holds no transaction open.
    path = folder / "export.jsonl"
    await service.jobs.run(visit.ladder.name, Ladder.export, path)
    return FileResponse(path, media_type=JSON_LINES)
