"""How an export is told from other files. docs/ladders.md describes the format."""

import os
import re
import sys
from contextlib import ExitStack
from typing import Any

from prowess.files import InputFile, PathName
from prowess.model.errors import InvalidInputError

FORMAT = "prowess-ladder"


def export_in(source: Any) -> PathName | None:
    """The path, if the source is one file that is an export."""
    path = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if isinstance(path, str) and path == "-":
        start = sys.stdin.buffer.peek(64)  # type: ignore[union-attr]
    elif isinstance(path, str | os.PathLike) and os.path.isfile(path) and os.access(path, os.R_OK):
        start = InputFile.named(path, ExitStack()).head()
    else:
        return None
    return path if f'"format":"{FORMAT}"'.encode() in start[:64].replace(b" ", b"") else None


def is_earlier_export(path: PathName, ladder: str, matches: int) -> bool:
    """Whether a file is an export of a ladder with this name, and with no more matches than it has now."""
    if not export_in(path):
        return False
    file, end = InputFile.named(path, ExitStack()), b""
    for block in file.blocks():
        end = (end + block[-200:])[-200:]
    # A season's name stands later in the first line, and a ladder's needs no escapes.
    name, count = re.search(rb'"name": ?"([^"]*)"', file.head()), re.search(rb'"end".*"matches": ?(\d+)', end)
    return name is not None and name[1] == ladder.encode() and (count is None or int(count[1]) <= matches)


def refuse_with_export(options: list[str]) -> None:
    """`options` names those that were given and that only a file of results can use, as the caller spells them."""
    if options:
        raise InvalidInputError(f"an export is restored as it is: leave out {', '.join(options)}")
