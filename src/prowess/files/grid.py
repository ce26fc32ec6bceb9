"""A table from any source, before its columns have a meaning."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

SAMPLE_ROWS = 300
OVERFLOW = "\0overflow"
"""A column that `load` may add: whether the row goes on past the header's last cell."""


@dataclass(frozen=True)
class Grid:
    name: str
    head: Mapping[str, Sequence[Any]]
    """For each column in order, its first cells."""
    load: Callable[[dict[str, Any]], pl.DataFrame]
    """Gives all rows of some columns. A reader of text gives each the type asked for; others keep their own."""
    places: Callable[[list[int]], list[str]]
    """Says where rows stand in the source, such as `line 7`."""
    headed: bool = True
    delimiter: str | None = None
    in_utc: bool = False
    """Whether the format says that its times are in UTC."""
    roles: Mapping[str, str | list[str]] = field(default_factory=dict)
    """The roles of columns that the format itself fixes."""
    left_out: Counter[str] = field(default_factory=Counter)
    """How many entries are not among the rows, by reason."""


@dataclass(frozen=True)
class RawGrid:
    """Rows of cells, among which the header is still to be found."""

    name: str
    rows: list[list[str]]
    """The first rows."""
    table: Callable[[int, list[str]], Grid]
    """Gives the table that starts at a row, with these names for its columns."""


def frame_grid(name: str, frame: pl.DataFrame, unit: str, numbers: Sequence[int] | pl.Series) -> Grid:
    """`numbers` gives each row's number in the source."""
    return Grid(
        name,
        frame.head(SAMPLE_ROWS).to_dict(as_series=False),
        lambda kinds: pl.DataFrame([frame[column] for column in kinds]),
        lambda rows: [f"{unit} {numbers[row]}" for row in rows],
    )


def raw_frame_grid(name: str, frame: pl.DataFrame, unit: str) -> RawGrid:
    def table(start: int, labels: list[str]) -> Grid:
        body = pl.DataFrame(dict(zip(labels, frame.slice(start), strict=False)))
        return frame_grid(name, body, unit, range(start + 1, frame.height + 1))

    return RawGrid(name, [[cell or "" for cell in row] for row in frame.head(SAMPLE_ROWS).iter_rows()], table)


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
