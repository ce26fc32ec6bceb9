"""Polars and pandas frames, and Parquet."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from prowess.files.formats.records import record_grid
from prowess.files.grid import SAMPLE_ROWS, Grid, labelled
from prowess.files.words import is_known
from prowess.model.errors import FileError

FRAME = "the frame"


def is_pandas(source: object) -> bool:
    return type(source).__module__.startswith("pandas") and hasattr(source, "columns")


def polars_grid(name: str, frame: pl.DataFrame | pl.LazyFrame, expected: Collection[str]) -> Grid:
    def collected(columns: list[str], rows: int | None = None) -> pl.DataFrame:
        if isinstance(frame, pl.DataFrame):
            return pl.DataFrame([frame[column][:rows] for column in columns])
        with _unreadable(name):
            return frame.select(pl.nth([*map(list(schema).index, columns)])).slice(0, rows).collect()

    with _unreadable(name):
        schema = frame.collect_schema()
    flat = [column for column, kind in schema.items() if not kind.is_nested() and kind not in (pl.Object, pl.Binary)]
    if nested := [column for column, kind in schema.items() if kind.is_nested() and _matters(column, expected)]:
        return record_grid(name, collected(flat + nested).to_dicts())
    head = {cells.name: _python_cells(cells) for cells in collected(flat, SAMPLE_ROWS)}
    return Grid(name, head, lambda kinds: collected(list(kinds)), _places)


@contextmanager
def _unreadable(name: str) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        raise FileError(f"{name} cannot be read: {str(error).splitlines()[0]}") from None


def _python_cells(cells: pl.Series) -> list[Any]:
    return (cells.dt.replace_time_zone(None) if cells.dtype == pl.Datetime else cells).to_list()


def pandas_grid(frame: Any, expected: Collection[str]) -> Grid:
    """Each column crosses over through NumPy, so that pyarrow is not needed."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    headed = not all(isinstance(column, int) for column in frame.columns)
    labels = labelled([str(column) if headed else "" for column in frame.columns])
    frame = frame.set_axis(labels, axis="columns")
    first = frame.head(SAMPLE_ROWS).astype(object)
    head = first.where(first.notna(), None).to_dict("list")
    if any(_matters(label, expected) and any(map(_is_nested, head[label])) for label in labels):
        rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
        return record_grid(FRAME, [{key: _listed(cell) for key, cell in row.items()} for row in rows])

    def load(kinds: dict[str, Any]) -> pl.DataFrame:
        return pl.DataFrame({column: _from_pandas(frame[column], kind) for column, kind in kinds.items()})

    return Grid(FRAME, head, load, _places, headed)


def _from_pandas(column: Any, kind: Any) -> pl.Series:
    if getattr(column.dtype, "tz", None) is not None:
        column = column.dt.tz_convert(None)
    if column.dtype.kind in "Mm":
        return pl.Series(column.dt.as_unit("us").to_numpy())
    if column.dtype.kind in "iufb" and type(column.dtype).__module__.startswith("numpy"):
        return pl.Series(column.to_numpy(), nan_to_null=True)  # NaN is how pandas writes an empty cell.
    codes, values = column.factorize()
    texts = [f"{value:.15g}" if isinstance(value, float) else str(value) for value in values.tolist()]
    # The code of a missing value is -1, which is the last position.
    return pl.Series([*texts, None], dtype=kind).gather(codes)


def _matters(column: str, expected: Collection[str]) -> bool:
    return is_known(column) or any(name.startswith(column.lower()) for name in expected)


def _is_nested(cell: Any) -> bool:
    return isinstance(_listed(cell), list | dict)


def _listed(cell: Any) -> Any:
    return list(cell) if isinstance(cell, tuple) or getattr(cell, "ndim", None) else cell


def _places(rows: list[int]) -> list[str]:
    return [f"row {row + 1} (index {row})" for row in rows]
