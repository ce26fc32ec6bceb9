"""Importing a spreadsheet: upload it, see how it was read, preview, and confirm."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends
from fastapi.responses import Response
from starlette.datastructures import FormData, UploadFile

from prowess.ladder import Ladder
from prowess.ladder.club.entries import as_match
from prowess.ladder.club.uploads import drop_upload, find_upload, keep_upload
from prowess.model.errors import ConflictError, FileError, InvalidInputError
from prowess.queries.results import RatedMatch
from prowess.web.pages.admin import spreadsheets
from prowess.web.pages.fields import field, lines
from prowess.web.pages.render import Site
from prowess.web.pages.results.wording import headline
from prowess.web.pages.visitor import SignedForm, Visiting, Visitor, address, redirect, signed_form

router = APIRouter()

_TEXT_OPTIONS = ("team_separator", "sheet", "date_format", "encoding", "columns")
_TICKED_OPTIONS = ("lower_wins", "skip_bad_rows")
_LISTED = 20
_REFUSALS = (FileError, InvalidInputError, ConflictError)


async def _upload_form(visitor: Visiting, name: str) -> FormData:
    visitor.require(name, "admin")
    return await signed_form(visitor, files=1)


@router.get("/ladders/{name:segment}/import")
def upload_or_choose(visitor: Visiting, name: str, file: str | None = None) -> Response:
    _, site = visitor.open(name, "admin")
    if file is None:
        return visitor.page("admin/upload", site, {"error": None})
    return _layouts_page(visitor, site, file, visitor.request.query_params)


@router.post("/ladders/{name:segment}/upload")
def upload(visitor: Visiting, name: str, form: Annotated[FormData, Depends(_upload_form)]) -> Response:
    _, site = visitor.open(name, "admin")
    sent = form.get("file")
    if not isinstance(sent, UploadFile) or not (content := sent.file.read()):
        return visitor.page("admin/upload", site, {"error": "choose a file that is not empty"}, 422)
    id = keep_upload(visitor.database, name, spreadsheets.safe_name(sent.filename or ""), content)
    return redirect(address(name, "import", file=id))


@router.post("/ladders/{name:segment}/import")
def preview_or_import(visitor: Visiting, name: str, file: str, form: SignedForm) -> Response:
    ladder, site = visitor.open(name, "admin")
    upload, confirmed, amend = find_upload(visitor.database, name, file), "confirmed" in form, "amend" in form
    try:
        run = partial(visitor.jobs.call, name, spreadsheets.import_upload, *upload, _keywords(form), amend=amend)
        done = run(dry_run=True)
        # A game that was typed in since the preview may be in the file too, and has then not been offered yet.
        if confirmed and {game.row for game in done.same_games} <= set(form.getlist("offered")):
            done = run(same_games=form.getlist("same"), by=visitor.actor(name).name, reason=upload[0])
            drop_upload(visitor.database, name, file)
            return visitor.page("admin/imported", site, {"done": done, "amended": amend})
    except _REFUSALS as error:
        return _layouts_page(visitor, site, file, visitor.request.query_params, error, amend)
    context = {
        "done": done,
        "file_name": upload[0],
        "notes": [spreadsheets.for_organiser(note) for note in done.notes],
        "same": [(game, *_told(ladder, game.match)) for game in done.same_games],
        "edited": [site.sheet(ladder.match(id)) for id in done.edited[:_LISTED]],
        "removed": [site.sheet(ladder.match(id)) for id in done.removed[:_LISTED]],
        "fields": [("layout", field(form, "layout")), *(("offered", game.row) for game in done.same_games)],
        "amend": amend,
        "outdated": confirmed,
        "back": address(name, "import", **dict(visitor.request.query_params)),
    }
    return visitor.form_page("admin/import-preview", site, context)


def _layouts_page(
    visitor: Visitor,
    site: Site,
    file: str,
    given: Mapping[str, str],
    error: Exception | None = None,
    amend: bool = False,
) -> Response:
    name = site.info.name
    upload = find_upload(visitor.database, name, file)
    options: dict[str, Any] = {
        option: given[option].strip() for option in _TEXT_OPTIONS if given.get(option, "").strip()
    }
    options |= {option: True for option in _TICKED_OPTIONS if option in given}
    try:
        reading = options | {"columns": _columns(options.get("columns", ""))}
        proposals, doubt = visitor.jobs.call(name, spreadsheets.propose, *upload, reading)
    except _REFUSALS as refusal:
        proposals, doubt, error = [], "", refusal
    context = {
        "file": file,
        "file_name": upload[0],
        "proposals": [(proposal, json.dumps(proposal.keywords)) for proposal in proposals],
        "doubt": spreadsheets.for_organiser(doubt),
        "options": options,
        "amend": amend,
        "action": address(name, "import", file=file, **options),
        "error": error and spreadsheets.for_organiser(str(error)),
    }
    return visitor.form_page("admin/layouts", site, context, 422 if error else 200)


def _columns(text: str) -> dict[str, list[str]]:
    """From lines such as `winner=Champion`, the columns for each role."""
    pairs = [line.partition("=") for line in lines(text)]
    if not all(sign for _, sign, _ in pairs):
        raise InvalidInputError("under “Columns”, write a role and a heading on each line, such as winner=Champion")
    return {role.strip(): [name.strip() for name in names.split(",") if name.strip()] for role, _, names in pairs}


def _keywords(form: FormData) -> dict[str, Any]:
    """The reading options of the layout that was chosen."""
    try:
        return dict(json.loads(field(form, "layout")))
    except (ValueError, TypeError):
        raise InvalidInputError("choose how the file is to be read") from None


def _told(ladder: Ladder, id: str) -> tuple[RatedMatch, str]:
    match = ladder.match(id)
    return match, headline(as_match(match), {seat.player: seat.name for seat in match.players})
