"""A table from any source, before its columns have a meaning."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile, zip_longest
from typing import Any

import polars as pl

from prowess.files.cells import is_number, mostly, plain
from prowess.files.dates import is_date
from prowess.files.limits import check_width
from prowess.files.results import parse_result
from prowess.files.words import is_known, squashed
from prowess.model.errors import FileError

SAMPLE_ROWS = 300
OVERFLOW = "\0overflow"
"""A column that `load` may add: whether the row goes on past the header's last cell."""

_TITLE_ROWS = 50
_PAIRINGS = ("match", "fixture", "game", "pairing", "players", "teams", "matchup", "spiel", "paarung", "begegnung")
_PAIRING = r"(?i)^(?P<a>.+?) (?:vs?\.?|versus|[-–]) (?P<b>.+)$"


@dataclass
class Sheet:
    name: str
    head: Mapping[str, Sequence[Any]]
    """For each column in order, its first cells."""
    load: Callable[[dict[str, Any]], pl.DataFrame]
    """All rows of the given columns. A reader of text gives each the type asked for; others keep their own."""
    places: Callable[[list[int]], list[str]]
    """Where rows stand in the source, such as `line 7`."""
    headed: bool = True
    escapes_formulas: bool = False
    """Whether Prowess writes an apostrophe before `=1+1` in this format."""
    continental: bool = False
    """Whether it has the semicolons of places where a point sets off thousands."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The roles of columns that the format itself fixes."""
    left_out: Counter[str] = field(default_factory=Counter)
    """How many entries the format's reader passed over, by reason."""
    _samples: dict[str, list[str]] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return list(self.head)

    def sample(self, column: str) -> list[str]:
        """The first cells of a column, as plain text."""
        if column not in self._samples:
            cells = ["" if cell is None or cell != cell else str(cell)[:200] for cell in self.head[column]]
            self._samples[column] = list(map(plain, cells))
        return self._samples[column]

    def distinct(self, column: str) -> list[str]:
        """A few of the different values in a column: enough to tell what it holds."""
        return [text for text in dict.fromkeys(self.sample(column)) if text][:40]

    def precedes(self, column: str, other: str) -> bool:
        return self.columns.index(column) < self.columns.index(other)

    def under(self, column: str) -> list[str]:
        """The columns with no heading that follow this one, as under a merged cell."""
        after = list(enumerate(self.head, 1))[self.columns.index(column) + 1 :]
        return [label for _, label in takewhile(lambda one: one[1] == str(one[0]), after)] if self.headed else []


def frame_sheet(name: str, frame: pl.DataFrame, unit: str, numbers: int | Sequence[int] | pl.Series) -> Sheet:
    """`numbers` gives each row's number in the source, or that of the first."""

    def places(rows: list[int]) -> list[str]:
        return [f"{unit} {numbers + row if isinstance(numbers, int) else numbers[row]}" for row in rows]

    head = frame.head(SAMPLE_ROWS).to_dict(as_series=False)
    return Sheet(name, head, lambda kinds: pl.DataFrame([frame[column] for column in kinds]), places)


def with_pairing_split(sheet: Sheet) -> Sheet:
    """The sheet with `a` and `b` in place of a column such as Fixture that holds `Ann v Ben`."""
    named = [column for column in sheet.columns if squashed(column) in _PAIRINGS and sheet.distinct(column)]
    pairing = next((one for one in named if mostly(sheet.distinct(one), re.compile(_PAIRING).match)), None)
    if pairing is None:
        return sheet

    def sides(cells: pl.Series) -> pl.DataFrame:
        a, b = cells.cast(pl.String).str.extract_groups(_PAIRING).struct.unnest()
        return pl.DataFrame([a.fill_null(cells.cast(pl.String)), b])

    def load(kinds: dict[str, Any]) -> pl.DataFrame:
        frame = sheet.load({name: kind for name, kind in kinds.items() if name in sheet.head} | {pairing: pl.String})
        return frame.drop(pairing).hstack(sides(frame[pairing]))

    head = {column: cells for column, cells in sheet.head.items() if column != pairing}
    return replace(sheet, head=head | sides(pl.Series(sheet.sample(pairing))).to_dict(as_series=False), load=load)


def labelled(header: Sequence[str]) -> list[str]:
    """Names that differ: an empty one is the column's number, and the second `Score` is `Score.1`."""
    labels: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for number, cell in enumerate(header, 1):
        label = name = " ".join(cell.split()) or str(number)
        while label in labels:
            repeats[name] += 1
            label = f"{name}.{repeats[name]}"
        labels[label] = None
    return list(labels)


@dataclass(frozen=True)
class Grid:
    """Where the table stands among the first rows of a text file or a worksheet."""

    head: dict[str, list[str]]
    start: int
    """The first row of data."""
    headed: bool

    @classmethod
    def find(cls, name: str, rows: list[list[str]], expected: Collection[str]) -> "Grid":
        """`expected` holds plain names that mark the header, beside the usual ones."""
        check_width(name, max(map(len, rows), default=0))
        filled = [[cell for cell in map(plain, row) if cell] for row in rows[:_TITLE_ROWS]]
        if not any(filled):
            raise FileError(f"{name} is empty")
        top, fit = 0, 1
        for number, (row, cells) in enumerate(zip(rows, filled, strict=False)):
            if len(cells) <= fit:
                continue
            known = sum(is_known(cell) or (plain(cell) in expected and not cell.isdigit()) for cell in row)
            if known > fit and (likeness := known - sum(map(_is_data, cells))) > fit:
                top, fit = number, likeness
        headed = fit > 1
        if not headed:
            usual = Counter(len(cells) for cells in filled if cells).most_common(1)[0][0]
            top = next(number for number, cells in enumerate(filled) if len(cells) >= min(usual, 3))
            below = {cell for cells in filled[top + 1 :] for cell in cells}
            headed = not any(cell in below or _is_data(cell) for cell in filled[top])
        header = rows[top] if headed else [""] * max(map(len, rows[top:]))
        for upper in (top - 1, top) if headed else ():
            if 0 <= upper < len(rows) - 1 and (joined := _stacked(rows[upper], rows[upper + 1])):
                top, header = upper + 1, joined
                break
        start, labels = top + headed, labelled(header)
        data = rows[start : start + SAMPLE_ROWS]
        head = {label: [row[at] if at < len(row) else "" for row in data] for at, label in enumerate(labels)}
        return cls(head, start, headed)

    def position(self, column: str) -> int:
        return list(self.head).index(column)


def _stacked(upper: list[str], lower: list[str]) -> list[str] | None:
    """A header of two rows as one, where each upper cell spans the columns up to the next."""
    pairs = [(above.strip(), below.strip()) for above, below in zip_longest(upper, lower, fillvalue="")]
    spanned = [above for (above, one), (gap, other) in pairwise(pairs) if above and one and other and not gap]
    below = [cell for _, cell in pairs if cell]
    if not spanned or not all(map(is_known, spanned)) or 2 * sum(map(is_known, below)) <= len(below):
        return None
    if spanned == [pairs[0][0]] or any(_is_data(plain(cell)) for cell in below):
        return None
    header, heading = [], ""
    for above, cell in pairs:
        heading = above or (heading if cell and not _stands_alone(cell) else "")
        header.append(f"{heading} {cell}")
    return header


def _stands_alone(cell: str) -> bool:
    return squashed(cell) in ("date", "time", "round", "result", "winner")


def _is_data(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and (is_number(cell) or is_date(cell) or bool(parse_result(cell, {})))
