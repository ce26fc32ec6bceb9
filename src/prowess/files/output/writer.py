"""Writes frames as CSV, JSON, Parquet or xlsx."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import polars as pl
import polars.selectors as cs

from prowess.files.output.replacing import PathName, whole_file
from prowess.model.errors import FileError
from prowess.model.names import printable

FORMULA_START = r"^('*[=+\-@\t\r])"
"""Text that a spreadsheet would run as a formula. In CSV it is written after an apostrophe."""

_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_ISO = "%Y-%m-%dT%H:%M:%S%.f%:z"
_SHEET_ROWS = 1_048_575


def write_frame(frame: pl.DataFrame, path: PathName, inputs: Iterable[object] = ()) -> None:
    """Writes the frame in the format that the path's extension names."""
    write = _writer(path)
    with whole_file(path, inputs) as draft:
        try:
            write(frame, draft)
        except pl.exceptions.PolarsError as error:
            raise FileError(f"cannot write {path}: {error}") from error


def frame_text(frame: pl.DataFrame, format: str) -> str:
    """The frame as `csv` or `json` text that is safe to show on a terminal."""
    text = _iso_dates(frame).write_json() + "\n" if format == "json" else _for_csv(frame).write_csv()
    if not pl.Series([text]).str.contains(_CONTROLS).item():
        return text
    escape = (lambda c: f"\\u{ord(c):04x}") if format == "json" else printable
    return re.sub(_CONTROLS, lambda found: escape(found[0]), text)


def _writer(path: PathName) -> Callable[[pl.DataFrame, Path], object]:
    writers: dict[str, Callable[[pl.DataFrame, Path], object]] = {
        ".csv": lambda frame, to: _for_csv(frame).write_csv(to),
        ".tsv": lambda frame, to: _for_csv(frame).write_csv(to, separator="\t"),
        ".json": lambda frame, to: _iso_dates(frame).write_json(to),
        ".jsonl": lambda frame, to: _iso_dates(frame).write_ndjson(to),
        ".parquet": pl.DataFrame.write_parquet,
        ".xlsx": _write_workbook,
    }
    if (suffix := Path(path).suffix.lower()) not in writers:
        raise FileError(f"cannot tell how to write {path}: end its name with one of {', '.join(writers)}")
    return writers[suffix]


def _iso_dates(frame: pl.DataFrame) -> pl.DataFrame:
    """Each time with the offset of its zone. A time that has no zone is in UTC."""
    zoned = frame.with_columns(cs.datetime(time_zone=None).dt.replace_time_zone("UTC"))
    return zoned.with_columns(cs.datetime().dt.strftime(_ISO).str.replace(r"\+00:00$", "Z"))


def _for_csv(frame: pl.DataFrame) -> pl.DataFrame:
    text = (cs.string() | cs.categorical() | cs.enum()).cast(pl.String)
    return _iso_dates(frame.with_columns(text.str.replace(FORMULA_START, "'$1")))


def _write_workbook(frame: pl.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook  # type: ignore[import-untyped]
    from xlsxwriter.exceptions import XlsxWriterException  # type: ignore[import-untyped]

    if frame.height > _SHEET_ROWS:
        raise FileError(f"a sheet holds {_SHEET_ROWS:,} rows, not {frame.height:,}: write .csv or .parquet")
    plain = frame.with_columns(cs.datetime().dt.replace_time_zone(None), cs.float().fill_nan(None))
    settings = {"constant_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    try:
        with Workbook(path, settings) as book:
            sheet = book.add_worksheet()
            # Left to itself, the library turns some text into formulas and links.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, frame.width - 1, 17)
            sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
            for number, row in enumerate(plain.iter_rows(), 1):
                sheet.write_row(number, 0, row)
    except XlsxWriterException as error:
        raise OSError(str(error)) from error
