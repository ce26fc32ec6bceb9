"""Reads results as people keep them, and writes tables safely. Polars loads on first use.

`formats` turns a source into a grid, `layout` works out what its columns mean, and `build` makes the matches.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from prowess.files.formats.opening import InputFile as InputFile
from prowess.files.options import ReadOptions as ReadOptions
from prowess.files.output.replacing import PathName as PathName
from prowess.files.output.replacing import check_output as check_output
from prowess.files.output.replacing import whole_file as whole_file

if TYPE_CHECKING:
    from prowess.files.formats.sources import Source as Source
    from prowess.files.output.writer import frame_text as frame_text
    from prowess.files.output.writer import write_frame as write_frame
    from prowess.files.proposals import Proposal as Proposal
    from prowess.files.proposals import UnclearFileError as UnclearFileError
    from prowess.files.ratings import read_ratings as read_ratings
    from prowess.files.reader import Reading as Reading
    from prowess.files.reader import layouts as layouts
    from prowess.files.reader import read as read
    from prowess.files.reader import read_cells as read_cells
    from prowess.files.reader import read_fixtures as read_fixtures

_LAZY_NAMES = {
    "formats.sources": ("Source",),
    "output.writer": ("frame_text", "write_frame"),
    "proposals": ("Proposal", "UnclearFileError"),
    "ratings": ("read_ratings",),
    "reader": ("Reading", "layouts", "read", "read_cells", "read_fixtures"),
}


def __getattr__(name: str) -> Any:
    for module, names in _LAZY_NAMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
