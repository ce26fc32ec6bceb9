"""Copies to download: the whole database, one ladder, or its public pages."""

import shutil
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import FileResponse, Response
from starlette.background import BackgroundTask

from prowess.ladder import Ladder
from prowess.web.pages.site import write_ladder_site
from prowess.web.pages.visitor import HEADERS, SignedForm, Visiting

router = APIRouter()


@router.get("/ladders/{name:segment}/backup")
def downloads(visitor: Visiting, name: str) -> Response:
    _, site = visitor.open(name, "admin")
    return visitor.page("admin/backup", site, {})


@router.post("/ladders/{name:segment}/backup")
def download(visitor: Visiting, name: str, kind: Literal["database", "ladder", "site"], form: SignedForm) -> Response:
    _, site = visitor.open(name, "admin")
    if kind == "database":
        visitor.require_server_key()
    today = datetime.now(site.zone).date()
    file, write = {
        "database": (f"prowess-{today}.db", Ladder.backup),
        "ladder": (f"{name}-{today}.jsonl.gz", Ladder.export),
        "site": (f"{name}-site-{today}.zip", _write_zipped_site),
    }[kind]
    # If anything fails from here on, the folder is removed when it is collected as garbage.
    folder = TemporaryDirectory(prefix="prowess-download-")
    path = Path(folder.name, file)
    visitor.jobs.call(name, write, path)
    return FileResponse(path, 200, HEADERS, "application/octet-stream", BackgroundTask(folder.cleanup), file)


def _write_zipped_site(ladder: Ladder, path: Path) -> None:
    shutil.make_archive(str(path.with_suffix("")), "zip", write_ladder_site(ladder, path.parent / "site").parent)
