"""Opens whatever the user points at as sheets, telling formats by their contents."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import polars as pl

from prowess.files.cells import plain
from prowess.files.delimited import read_delimited
from prowess.files.frames import FRAME, is_pandas, pandas_sheet, polars_sheet
from prowess.files.opening import HEAD, File
from prowess.files.options import ReadOptions
from prowess.files.pgn import is_pgn, read_pgn
from prowess.files.records import flat_lines_sheet, parse_json, record_sheet
from prowess.files.sheet import Sheet
from prowess.files.trf import is_trf, read_trf
from prowess.model.errors import FileError
from prowess.model.match import Match

Source = Any
"""A path, "-" for standard input, a Polars or pandas frame, a list of those, `Match` objects or a `MatchTable`."""

Opened = list[Sheet] | list[Match]
"""One source: its only sheet, a workbook's sheets to choose from, or matches that need no reading."""


def is_table(source: object) -> bool:
    return isinstance(source, str | os.PathLike | pl.DataFrame | pl.LazyFrame) or is_pandas(source)


@contextmanager
def reading_files() -> Iterator[ExitStack]:
    """Holds temporary files while sheets are read."""
    try:
        with ExitStack() as stack:
            yield stack
    except OSError as error:
        raise FileError(f"cannot read {error.filename or 'the input'}: {error.strerror or error}") from None


class Opener:
    def __init__(self, options: ReadOptions, stack: ExitStack, headers: Iterable[str] = ()) -> None:
        """`headers` are names that mark a header row, beside the usual ones and the user's."""
        named = [name for given in options.columns.values() for name in _names(given)]
        self.expected: Collection[str] = {*headers, *map(plain, named)}
        self.options, self.stack = options, stack
        self.notes: list[str] = []

    def open(self, source: Source) -> Iterator[Opened]:
        if isinstance(source, pl.DataFrame | pl.LazyFrame):
            yield [polars_sheet(FRAME, source, self.expected)]
        elif is_pandas(source):
            yield [pandas_sheet(source, self.expected)]
        elif isinstance(source, list):
            yield self._records("the list", source, None)
        else:
            yield from self._file(File.named(source, self.stack))

    def _file(self, file: File, archived: bool = False) -> Iterator[Opened]:
        head = file.head()
        if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            file = file.unpacked()
            if not (members := file.members() if head.startswith(b"PK") else []):
                from prowess.files.workbook import read_workbook

                yield read_workbook(file, self.options.sheet, self.expected)
            elif archived:
                raise FileError(f"{file.name} is an archive in an archive: unpack it first")
            for member in members:
                yield from self._file(member, archived=True)
        elif head.startswith(b"PAR1"):
            yield [polars_sheet(file.name, pl.scan_parquet(file.unpacked().path, glob=False), self.expected)]
        else:
            yield self._text(file.as_text(self.options.encoding))

    def _text(self, file: File) -> Opened:
        if not file.encoding.startswith("utf") and not self.options.encoding:
            self.notes.append(f"{file.name}: read as {file.encoding} text; if names look wrong, give --encoding")
        head = next(file.utf8_blocks(HEAD), b"").removeprefix(b"\xef\xbb\xbf")
        if is_pgn(head):
            return [read_pgn(file, head, self.expected)]
        file = file.in_utf8()
        if is_trf(head):
            return [read_trf(file)]
        if re.match(rb'\s*(?:\{\s*["}]|\[\s*[\[{\]"])', head) or re.search(r"(?i)\.(?:nd)?jsonl?$", file.name):
            flat = flat_lines_sheet(file) if re.match(rb"\{[^\n{[]*\}\s*\n", head) else None
            return [flat] if flat else self._records(file.name, *parse_json(file))
        if re.match(rb"(?i)\s*<(?:!doctype|html|\?xml)|%PDF", head):
            raise FileError(f"{file.name} is a web page or a document: save its table as CSV or xlsx")
        return [read_delimited(file, self.expected)]

    def _records(self, name: str, records: list[Any], lines: Any) -> Opened:
        if records and all(isinstance(record, Mapping) and _lists_sides(record) for record in records):
            return [_match(name, number, record) for number, record in enumerate(records, 1)]
        return [record_sheet(name, records, lines, self.expected)]


def _names(given: Any) -> list[str]:
    names = list(map(str, given)) if isinstance(given, list | tuple) else [str(given)]
    return [*names, *",".join(names).split(",")]


def _lists_sides(record: Mapping[str, Any]) -> bool:
    sides = record.get("sides")
    return isinstance(sides, list) and not any(isinstance(side, dict) for side in sides)


def _match(name: str, number: int, record: Mapping[str, Any]) -> Match:
    """A match as the HTTP API takes it."""
    try:
        return Match(**{field: record[field] for field in Match.__dataclass_fields__ if field in record})
    except ValueError as error:
        raise FileError(f"{name}, record {number}: {error}") from None
