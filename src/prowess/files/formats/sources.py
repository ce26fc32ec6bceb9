"""Opens whatever the user points at, and tells formats by their contents."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from glob import glob
from typing import Any

import polars as pl

from prowess.files.formats.delimited import read_delimited
from prowess.files.formats.frames import FRAME, is_pandas, pandas_grid, polars_grid
from prowess.files.formats.opening import HEAD, InputFile
from prowess.files.formats.pgn import is_pgn, read_pgn
from prowess.files.formats.records import read_json, read_records
from prowess.files.formats.trf import is_trf, read_trf
from prowess.files.grid import Grid, RawGrid
from prowess.files.options import ReadOptions
from prowess.model.errors import FileError
from prowess.model.match import Match

Source = Any
"""A path, "-" for standard input, a Polars or pandas frame, a list of those, `Match` objects or a `MatchTable`."""

Opened = Grid | RawGrid | dict[str, RawGrid] | list[Match]
"""One source: its table, a workbook's sheets by name, or matches that need no reading."""

Note = Callable[[str, str], None]
"""Takes the name of a source and a remark on it."""


@contextmanager
def inputs(source: Source) -> Iterator[list[Any]]:
    """The files, frames and lists in a source. Within the block, each can be opened as often as needed."""
    if _is_table(source):
        items = [source]
    elif not isinstance(source, Iterable) or isinstance(source, bytes | Mapping) or hasattr(source, "read"):
        raise FileError(f"expected a path, a frame or Match objects, not a {type(source).__name__}")
    elif not (items := list(source)) or not all(map(_is_table, items)):
        items = [items]
    try:
        with ExitStack() as stack:
            yield [
                one
                for item in items
                for one in (_files(item, stack) if isinstance(item, str | os.PathLike) else [item])
            ]
    except OSError as error:
        raise FileError(f"cannot read {error.filename or 'the input'}: {error.strerror or error}") from None


def _files(path: str | os.PathLike[str], stack: ExitStack) -> list[InputFile]:
    """The shell of Windows leaves * and ? to the program."""
    name = os.path.expanduser(path)
    found = sorted(glob(name)) if re.search("[*?]", name) and not os.path.exists(name) else []
    return [InputFile.named(one, stack) for one in found or [os.fspath(path)]]


def _is_table(source: object) -> bool:
    return isinstance(source, str | os.PathLike | pl.DataFrame | pl.LazyFrame) or is_pandas(source)


def opened(item: Any, options: ReadOptions, expected: Collection[str], note: Note) -> Iterator[Opened]:
    """`expected` holds the plain names of columns that the user has asked for."""
    if isinstance(item, pl.DataFrame | pl.LazyFrame):
        yield polars_grid(FRAME, item, expected)
    elif is_pandas(item):
        yield pandas_grid(item, expected)
    elif isinstance(item, list):
        yield read_records("the list", item) if item and all(isinstance(one, dict) for one in item) else item
    else:
        for file in item.members() or [item]:
            yield _file(file, options, expected, note)


def _file(file: InputFile, options: ReadOptions, expected: Collection[str], note: Note) -> Opened:
    if file.head().startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from prowess.files.formats.workbook import read_workbook

        if file.in_archive and file.members():
            raise FileError(f"{file.name} is an archive in an archive: unpack it first")
        return read_workbook(file.unpacked(), options.sheet)
    if file.head().startswith(b"PAR1"):
        return polars_grid(file.name, pl.scan_parquet(file.unpacked().path, glob=False), expected)
    file = file.as_text(options.encoding)
    if not file.encoding.startswith("utf") and not options.encoding:
        note(file.name, f"read as {file.encoding} text; if names look wrong, give --encoding")
    head = next(file.texts(HEAD)).removeprefix("\ufeff").encode()
    if is_pgn(head):
        return read_pgn(file, head, expected)
    file = file.in_utf8()
    if is_trf(head):
        return read_trf(file)
    if re.match(rb'\s*(?:\{\s*["}]|\[\s*[\[{\]"])', head) or re.search(r"(?i)\.(?:nd)?jsonl?$", file.name):
        return read_json(file)
    if re.match(rb"(?i)\s*<(?:!doctype|html|\?xml)|%PDF", head):
        raise FileError(f"{file.name} is a web page or a document: save its table as CSV or xlsx")
    return read_delimited(file, options.delimiter)
