"""The `--report` option of the commands that write a page."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from prowess.cli.output import note

ReportOption = Annotated[Path | None, typer.Option(metavar="OUT.html", help="Write a page with plots.")]

_FILES_IN_A_TITLE = 3


def write_report(write: Callable[[Path, str], None], path: Path | None, subject: str, sources: list[str]) -> None:
    """Writes the page if one was asked for, under a title that names the files, and says where it is."""
    if path is None:
        return
    names = [Path(source).name for source in sources if source != "-"]
    shown = ", ".join(names[:_FILES_IN_A_TITLE]) + (", …" if len(names) > _FILES_IN_A_TITLE else "")
    write(path, f"{subject}: {shown}" if names else subject)
    note(f"The report is in {path}")
