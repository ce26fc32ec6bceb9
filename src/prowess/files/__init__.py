"""Reads results as people keep them, and writes tables safely. Polars loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from prowess.files.opening import File as InputFile
from prowess.files.options import ReadOptions
from prowess.files.whole import PathName, check_output, whole_file

if TYPE_CHECKING:
    from prowess.files.ratings import read_ratings
    from prowess.files.reader import Reading, read
    from prowess.files.sources import Source
    from prowess.files.writer import frame_text, write_frame

__all__ = [
    "InputFile",
    "PathName",
    "ReadOptions",
    "Reading",
    "Source",
    "check_output",
    "frame_text",
    "read",
    "read_ratings",
    "whole_file",
    "write_frame",
]

_MODULES = {
    "Reading": "reader",
    "Source": "sources",
    "frame_text": "writer",
    "read": "reader",
    "read_ratings": "ratings",
    "write_frame": "writer",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
