"""CSV and its kin. Polars reads large regular files; the csv module reads the others, and finds lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import polars as pl

from prowess.files.limits import MAX_CELL_LENGTH, too_long
from prowess.files.opening import File
from prowess.files.sheet import OVERFLOW, SAMPLE_ROWS, Grid, Sheet
from prowess.model.errors import FileError

_SEPARATORS = "\t;|,"
_BATCH_ROWS = 100_000
_SMALL_BYTES = 50_000


def read_delimited(file: File, expected: Collection[str]) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    head = file.head().decode("utf-8-sig", "replace")
    text = _Text(file, _separator(head))
    if re.search(f'{re.escape(text.separator)} +"', head) or head.count(text.separator + " ") > head.count("\n"):
        text = replace(text, padded=True)
    first = list(islice(text.rows(), SAMPLE_ROWS + 50))
    grid = Grid.find(file.name, [cells for _, cells in first], expected)
    regular = not text.padded and not re.search("\r[^\n]", head) and grid.start < len(first)
    quick = regular and file.path.stat().st_size > _SMALL_BYTES

    def load(kinds: dict[str, Any]) -> pl.DataFrame:
        if quick and (frame := _scan(text, grid, first[grid.start][0] - 1, kinds)) is not None:
            return frame
        return _parse(text, grid, kinds)

    places = partial(text.places, grid.start)
    return Sheet(
        file.name, grid.head, load, places, grid.headed, escapes_formulas=True, continental=text.separator == ";"
    )


@dataclass(frozen=True)
class _Text:
    file: File
    separator: str
    padded: bool = False
    """Whether a space follows each separator."""

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with the line that it starts on."""
        with self.file.path.open(encoding="utf-8-sig", newline="") as lines:
            # The empty line at the end is a row of its own, unless an open quotation mark swallows it.
            reader = csv.reader(chain(lines, ["\n"]), delimiter=self.separator, skipinitialspace=self.padded)
            line, last = 1, None
            try:
                for cells in reader:
                    if last is not None:
                        yield last
                    last, line = (line, cells), reader.line_num + 1
            except csv.Error:
                raise too_long(f"{self.file.name}, line {line}", '. Is a quotation mark (") left open?') from None
        if last is not None and last[1]:
            raise FileError(f'{self.file.name}, line {last[0]}: a quotation mark (") is never closed')

    def places(self, start: int, rows: list[int]) -> list[str]:
        wanted = {row + start for row in rows}
        numbered = enumerate(islice(self.rows(), max(wanted) + 1))
        lines = {number - start: line for number, (line, _) in numbered if number in wanted}
        return [f"line {lines.get(row, row + start + 1)}" for row in rows]


def _separator(head: str) -> str:
    """The one that cuts the most of the first rows into equally many cells."""
    if stated := re.match(r'"?sep=(.)"?\s*$', head.partition("\n")[0], re.IGNORECASE):
        return stated[1]
    lines = head.splitlines(keepends=True)[:100]

    def evenness(separator: str) -> int:
        if separator not in head:
            return 0
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(_SEPARATORS, key=evenness)
    return best if evenness(best) else " "


def _scan(text: _Text, grid: Grid, skipped: int, kinds: dict[str, Any]) -> pl.DataFrame | None:
    """None if the file has quotation marks where the standard allows none."""
    scan = pl.scan_csv(
        text.file.path,
        has_header=False,
        separator=text.separator,
        skip_lines=skipped,
        schema=dict.fromkeys([*grid.head, OVERFLOW], pl.String),
        missing_columns="insert",
        truncate_ragged_lines=True,
        raise_if_empty=False,
        glob=False,
    )
    try:
        # Casting each batch is twice as fast as parsing into categories.
        wanted = [pl.nth(grid.position(column)).cast(kind) for column, kind in kinds.items()]
        overflows = pl.col(OVERFLOW).str.strip_chars().fill_null("") != ""
        return scan.select(*wanted, overflows).collect(engine="streaming")
    except pl.exceptions.PolarsError:
        return None


def _parse(text: _Text, grid: Grid, kinds: dict[str, Any]) -> pl.DataFrame:
    rows = (cells for _, cells in islice(text.rows(), grid.start, None))
    positions = {column: grid.position(column) for column in kinds}
    width = len(grid.head)

    def frame(batch: list[list[str]]) -> pl.DataFrame:
        columns = {
            column: [row[at] or None if at < len(row) else None for row in batch] for column, at in positions.items()
        }
        overflow = [len(row) > width and bool(row[width].strip()) for row in batch]
        return pl.DataFrame(columns | {OVERFLOW: overflow}, kinds | {OVERFLOW: pl.Boolean})

    batches = iter(lambda: list(islice(rows, _BATCH_ROWS)), [])
    return pl.concat([frame(batch) for batch in batches] or [frame([])])
