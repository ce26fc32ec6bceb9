"""Reading an uploaded file. The reader needs Polars, so it runs, and is imported, only in a job's process."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from prowess.ladder import Ladder
from prowess.ladder.transfer.export_file import export_in
from prowess.model.errors import FileError, InvalidInputError, ProwessError
from prowess.queries.results import Correction, Imported

_LONGEST_NAME = 60
_ON_THE_PAGE = {
    " (--exact-names keeps them apart)": "",
    "Give it as --start": "Load it as starting ratings",
    ". If these are other games, give --add-all": "",
    "--amend": "“Apply edits”",
    "--team-separator": "“Between team-mates”",
    "--skip-bad-rows": "“Skip rows that cannot be read”",
    "--lower-wins": "“The lower score wins”",
    "--date-format": "“Dates”",
    "--encoding": "“Encoding”",
    "--column ": "“Columns”: ",
    "--sheet": "“Sheet”",
    "`prowess ladder merge`": "Merge, under Manage,",
}
"""What the page calls the options that the reader's messages name."""


@dataclass(frozen=True)
class OfferedLayout:
    """One way to read a file, as in `prowess.files.Proposal`."""

    description: str
    matches: list[str]
    keywords: dict[str, Any]
    certain: bool


def propose(ladder: Ladder, name: str, content: bytes, options: dict[str, Any]) -> tuple[list[OfferedLayout], str]:
    """The ways to read the file, best first, and why none of them is certain, if none is."""
    from prowess import files

    options = options | {"exact_names": ladder.exact_names, "timezone": ladder.info().timezone}
    doubt = ""
    with _on_disk(name, content) as path:
        if export_in(path):
            return [
                OfferedLayout("A ladder that was downloaded from Prowess. It is restored whole.", [], {}, True)
            ], doubt
        found = files.layouts(path, **options)
        try:
            if not found[0].certain:
                files.read(path, files.ReadOptions(**options))
        except FileError as error:
            doubt = "\n".join(line for line in str(error).splitlines() if not line.startswith(("Give ", "Correct ")))
    return [
        OfferedLayout(each.description, each.matches, each.keywords, each.certain) for each in found
    ], doubt.replace(str(path), name)


def import_upload(ladder: Ladder, name: str, content: bytes, keywords: dict[str, Any], **choices: Any) -> Imported:
    from prowess.files import ReadOptions

    if not keywords.keys() <= {option.name for option in fields(ReadOptions)}:
        raise InvalidInputError("choose how the file is to be read")
    # The ladder supplies its own time zone.
    reading = {option: value for option, value in keywords.items() if option != "timezone"}
    with _on_disk(name, content) as path:
        done = ladder.import_matches(path, **choices, **reading)
    done.notes[:] = [note.replace(str(path), name) for note in done.notes]
    return done


def seed_upload(ladder: Ladder, name: str, content: bytes, **why: Any) -> Correction:
    with _on_disk(name, content) as path:
        return ladder.seed(path, **why)


def safe_name(name: str) -> str:
    """The file's name with its ending, but nothing that would make it a path or a pattern."""
    return re.sub(r"[^\w .()-]", "_", name)[-_LONGEST_NAME:].lstrip(". ") or "results"


def for_organiser(message: str) -> str:
    """A message of the reader's, with the page's fields in the place of the command line's options."""
    message = re.sub(r"\nGive the columns.*", "\nIf it has them, name them under “Columns” below.", message)
    message = re.sub(r"(=[\w,]+) --column ", r"\1 and ", message)
    for option, label in _ON_THE_PAGE.items():
        message = message.replace(option, label)
    return message


@contextmanager
def _on_disk(name: str, content: bytes) -> Iterator[Path]:
    with TemporaryDirectory(prefix="prowess-upload-") as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        try:
            yield path
        except ProwessError as error:
            if str(path) in str(error) or isinstance(error, FileError):
                raise FileError(str(error).replace(str(path), name)) from None
            raise
