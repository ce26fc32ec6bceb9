"""JSON and JSON Lines. Nested fields become columns such as `white.name` and `team1.2`."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, zip_longest
from typing import Any

import polars as pl

from prowess.files.limits import MAX_NESTING, check_width
from prowess.files.opening import File
from prowess.files.sheet import SAMPLE_ROWS, Grid, Sheet, frame_sheet, labelled
from prowess.files.words import is_known
from prowess.model.errors import FileError

Record = dict[str, Any]
Path = tuple[str | int, ...]

# Polars would turn half of an escaped character into another, so that is no plain value.
_PLAIN_VALUE = r'(?i:[^"\[{,]+|"(?:[^"\\]|\\(?:[^u]|u[^d]|ud[0-7]|ud[89ab]..\\ud))*")'
_LINE_UPS = ("players", "participants", "teams", "sides")
_ORDERS = ("ranking", "order", "finish_order", "placements")
_LISTS_OF_PLAYERS = ("players", "participants", "results", "standings", "entries", "scores", *_ORDERS)
_LISTS_OF_ROWS = ("matches", "games", "fixtures", "rounds", *_LISTS_OF_PLAYERS)


def flat_lines_sheet(file: File) -> Sheet | None:
    """JSON Lines, read by Polars. None unless each line has only plain values, under the keys of the first lines."""
    try:
        # As an open file, a name such as games[1].jsonl is no pattern.
        with file.path.open("rb") as data:
            keys = pl.scan_ndjson(data, infer_schema_length=2000).collect_schema().names()
            check_width(file.name, len(keys))
            flat = rf'^\{{(?: ?"(?:{"|".join(map(pl.escape_regex, keys))})" ?: ?{_PLAIN_VALUE},?)+ ?\}}\s*$'
            lines = pl.scan_lines(data, row_index_name="number", row_index_offset=1).filter(pl.col("line") != "")
            numbers, fits = lines.select("number", pl.col("line").str.contains(flat)).collect(engine="streaming")
            if len(numbers) < 2 or not fits.all():
                return None
            frame = pl.read_ndjson(data, schema=dict.fromkeys(keys, pl.String))
    except pl.exceptions.PolarsError:
        return None
    frame.columns = labelled(keys)
    return frame_sheet(file.name, frame, "line", numbers) if frame.height == len(numbers) else None


def parse_json(file: File) -> tuple[list[Any], Sequence[int] | None]:
    """The file's records, and for JSON Lines the line of each."""
    text = file.path.read_text("utf-8-sig")
    values: list[Any] = []
    lines: list[int] = []
    decode, next_value = json.JSONDecoder(strict=False).raw_decode, re.compile(r"[^\s,\x1e]").search
    line, counted = 1, 0
    try:
        end = 0
        while found := next_value(text, end):
            start = found.start()
            line, counted = line + text.count("\n", counted, start), start
            value, end = decode(text, start)
            values.append(value)
            lines.append(line)
    except json.JSONDecodeError as error:
        shown = text[error.pos : error.pos + 30].partition("\n")[0]
        raise FileError(f"{file.name}, line {error.lineno}: this is not JSON: {error.msg} at {shown!r}") from None
    except RecursionError:
        raise _too_deep(file.name) from None
    except ValueError as error:
        raise FileError(f"{file.name}, line {line}: {error}") from None
    return (values, lines) if len(values) != 1 else (_records_in(values[0], file.name), None)


def _records_in(document: Any, name: str, depth: int = 0) -> list[Any]:
    if depth > MAX_NESTING:
        raise _too_deep(name)
    if not isinstance(document, dict):
        return document if isinstance(document, list) else []
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    if values and all(isinstance(value, dict) and value and all(map(str.isdigit, value)) for value in values):
        return [{column: cells.get(row) for column, cells in document.items()} for row in values[0]]
    lists = {key: value for key, value in document.items() if _holds_records(value)}
    key = max(lists, key=lambda key: (key not in _LINE_UPS, key in _LISTS_OF_ROWS, len(lists[key])), default=None)
    if key == "rounds":
        return [{key: lists[key]}]
    if key is not None and key not in _LINE_UPS:
        return list(lists[key])
    if document.keys() & _LINE_UPS:
        return [document]
    if len(values) > 1 and all(isinstance(value, list) for value in values):
        return [dict(zip(document, row, strict=False)) for row in zip_longest(*values)]
    fields = [key for key, value in document.items() if not (key[-1:].isdigit() and isinstance(value, dict))]
    if sum(map(is_known, fields)) > 1 or not any(isinstance(value, dict) for value in values):
        return [document]
    # The records lie deeper, or else each stands under its id.
    longest = max((_records_in(value, name, depth + 1) for value in values), key=len)
    return longest if len(longest) > 1 or not all(isinstance(value, dict) for value in values) else values


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _too_deep(name: str) -> FileError:
    return FileError(f"{name} is nested more than {MAX_NESTING} levels deep, which is the limit")


def record_sheet(name: str, records: list[Any], lines: Sequence[int] | None, expected: Collection[str]) -> Sheet:
    unit, numbers = ("record", range(1, len(records) + 1)) if lines is None else ("line", lines)
    if not records:
        raise FileError(f"{name} is empty")
    headed = True
    if all(isinstance(record, list) for record in records):
        _paths(name, records[:SAMPLE_ROWS], ())
        grid = Grid.find(name, [[_text(cell) or "" for cell in row] for row in records[:SAMPLE_ROWS]], expected)
        records = [dict(zip(grid.head, row, strict=False)) for row in records[grid.start :]]
        numbers, headed = numbers[grid.start :], grid.headed
    for number, record in zip(numbers, records, strict=True):
        if not isinstance(record, dict):
            raise FileError(f"{name}, {unit} {number}: expected an object, not {str(record)[:40]!r}")
    wrapper = [key for key in records[0] if key != "scores"] if records else []
    if len(wrapper) == 1 and all(list(record) == wrapper and type(record[wrapper[0]]) is dict for record in records):
        records = [record[wrapper[0]] for record in records]
    while key := next((k for k in _LISTS_OF_ROWS if any(_entries(r, k) for r in records[:50])), None):
        rows = [(number, row) for n, number in enumerate(numbers) for row in _inner_rows(records[n], key, n)]
        numbers, records = [number for number, _ in rows], [row for _, row in rows]
    paths = _paths(name, records, ())
    labels = [".".join(str(step + 1) if isinstance(step, int) else step for step in path) for path in paths]
    columns = dict(zip(labelled(labels), paths, strict=True))

    def load(kinds: dict[str, Any]) -> pl.DataFrame:
        try:
            return pl.DataFrame({column: _cells(records, columns[column]) for column in kinds}, kinds)
        except (UnicodeError, TypeError):
            raise FileError(f"{name} has a \\u escape that is only half of a character") from None

    head = {column: _cells(records[:SAMPLE_ROWS], path) for column, path in columns.items()}
    return Sheet(name, head, load, lambda rows: [f"{unit} {numbers[row]}" for row in rows], headed)


def _entries(record: Record, key: str) -> list[Any]:
    """The rows in a field: a list of records, names in the order of finishing, or each name's points."""
    value = record.get(key)
    if key == "scores" and isinstance(value, dict) and not any(map(is_known, value)):
        return [{"player": name, "points": points} for name, points in value.items()]
    if key in _ORDERS and isinstance(value, list) and not _holds_records(value):
        return [{"player": name, "place": place} for place, name in enumerate(value, 1)]
    return value if isinstance(value, list) and _holds_records(value) else []


def _inner_rows(record: Record, key: str, number: int) -> Iterator[Record]:
    """The entries of a list in a record, each with the record's other fields."""
    outer = {field: value for field, value in record.items() if field != key}
    if key in _LISTS_OF_PLAYERS:
        outer = {"match" if field == "id" else field: value for field, value in outer.items() if field != "name"}
        outer["record"] = number
    else:
        outer.pop("id", None)
    for entry in _entries(record, key) or [{}]:
        fields = entry if isinstance(entry, dict) else {"player": entry}
        yield outer | ({"round": fields.get("name")} if key == "rounds" else {}) | fields


def _paths(name: str, values: list[Any], prefix: Path) -> list[Path]:
    """The way to each plain value, among the values at one place in all the records."""
    if len(prefix) > MAX_NESTING:
        raise _too_deep(name)
    kinds = set(map(type, values))
    if kinds == {dict} and {dict, list}.isdisjoint(map(type, chain.from_iterable(map(dict.values, values)))):
        paths: list[Path] = [(*prefix, key) for key in dict.fromkeys(chain.from_iterable(values))]
        check_width(name, len(paths))
        return paths or [prefix]
    inner: dict[str | int, list[Any]] = {}
    for value in values if kinds & {dict, list} else ():
        if isinstance(value, dict | list):
            for step, cell in value.items() if isinstance(value, dict) else enumerate(value):
                if step in inner:
                    inner[step].append(cell)
                else:
                    inner[step] = [cell]
    paths = [prefix] if not inner or (list not in kinds and kinds - {dict, type(None)}) else []
    for step, cells in inner.items():
        paths += _paths(name, cells, (*prefix, step))
        check_width(name, len(paths))
    return paths


def _cells(records: list[Any], path: Path) -> list[str | None]:
    values = records
    for step in path:
        if isinstance(step, str):
            values = [value.get(step) if type(value) is dict else None for value in values]
        else:
            values = [next(iter(_listed(value)[step : step + 1]), None) for value in values]
    return [value if type(value) is str else _text(value) for value in values]


def _listed(value: Any) -> list[Any]:
    """Among lists, a plain value is a list of one, and a score by periods is that at full time."""
    value = value.get("ft") if type(value) is dict and "ft" in value else value
    return value if type(value) is list else [value]


def _text(value: Any) -> str | None:
    return None if value is None or isinstance(value, dict | list) else str(value).removesuffix(".0")
