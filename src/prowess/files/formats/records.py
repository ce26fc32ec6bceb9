"""JSON and JSON Lines. Nested fields become columns such as `white.name` and `team1.2`."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, zip_longest
from typing import Any

import polars as pl

from prowess.files.formats.opening import InputFile
from prowess.files.grid import SAMPLE_ROWS, Grid, RawGrid, labelled, raw_frame_grid
from prowess.files.limits import MAX_NESTING, check_width
from prowess.files.values.dates import is_date
from prowess.files.words import ROLE_HEADINGS, is_known, marks, squashed
from prowess.model.errors import FileError, nearest
from prowess.model.match import Match

Record = dict[str, Any]
Path = tuple[str | int, ...]

_LINE_UPS = ("players", "participants", "teams", "sides")
_ORDERS = ("ranking", "order", "finish_order", "placements")
_LISTS_OF_PLAYERS = ("players", "participants", "results", "standings", "entries", "scores", *_ORDERS)
_LISTS_OF_ROWS = ("matches", "games", "fixtures", "rounds", *_LISTS_OF_PLAYERS)


def read_json(file: InputFile) -> Grid | RawGrid | list[Match]:
    values, lines = _parsed(file)
    if len(values) != 1:
        return read_records(file.name, values, lines)
    others: Counter[str] = Counter()
    found = read_records(file.name, _records_in(values[0], file.name, others))
    return replace(found, left_out=others) if isinstance(found, Grid) else found


def _parsed(file: InputFile) -> tuple[list[Any], list[int]]:
    """Each value in the file, and its line. JSON has one, and JSON Lines has many."""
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
    return values, lines


def _records_in(document: Any, name: str, others: Counter[str]) -> list[Any]:
    """The records of a document. Those that are of another kind are counted in `others`."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else []
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    if values and all(isinstance(value, dict) and _is_column(value) for value in values):
        return [{column: cells.get(row) for column, cells in document.items()} for row in values[0]]
    of_rows = all(isinstance(value, list) and all(isinstance(row, list) for row in value) for value in values)
    if values and of_rows and all(map(_is_day, document)):
        return [[day, *row] for day, rows in document.items() for row in rows]
    of_columns = all(isinstance(value, list) and not _holds_records(value) for value in values)
    if of_columns and len(values) > 1 and document.keys().isdisjoint(_LINE_UPS):
        return [dict(zip(document, row, strict=False)) for row in zip_longest(*values)]
    if not (lists := dict(_record_lists(document, name, ()))):
        return [document]
    best = max(lists, key=lambda path: (path[-1] not in _LINE_UPS, path[-1] in _LISTS_OF_ROWS, len(lists[path])))
    if best in [(key,) for key in _LINE_UPS]:
        return [document]
    if best[-1] == "rounds":
        return [{"rounds": lists[best]}]
    records, fields = [], lists[best][0].keys()
    if all(path[-1].isdecimal() and len(path[-1]) < 5 and path[:-1] == best[:-1] for path in lists):
        # A program that sorts its keys as text puts round 10 before round 2.
        lists = {path: lists[path] for path in sorted(lists, key=lambda path: int(path[-1]))}
    for path, listed in lists.items():
        # Records may be grouped under days or events, so every list with the same fields belongs to the table.
        if 2 * len(fields & listed[0].keys()) > min(len(fields), len(listed[0])):
            days = list(filter(_is_day, path))
            day = {"date": days[-1]} if days and "date" not in map(str.lower, listed[0]) else {}
            records += [day | record if isinstance(record, dict) else record for record in listed]
        else:
            others[f"under {'.'.join(path)[:50]!r}, which are not matches"] += len(listed)
    return records


def _record_lists(document: Record, name: str, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    """Each list of records in an object, with the keys that lead to it. Records may also stand under their ids."""
    if len(path) > MAX_NESTING:
        raise _too_deep(name)
    yield from (((*path, key), value) for key, value in document.items() if _holds_records(value))
    inner = {key: value for key, value in document.items() if isinstance(value, dict)}
    if _is_match(document) or not inner:
        return
    deeper = [] if all(map(_is_match, inner.values())) else inner.items()
    lists = [found for key, value in deeper for found in _record_lists(value, name, (*path, key))]
    yield from lists or ([((*path, ""), list(inner.values()))] if len(inner) == len(document) else [])


def _is_match(record: Record) -> bool:
    """Whether several fields have the usual headings. `game1` and `game2` may be the ids of two matches."""
    fields = [key for key, value in record.items() if not (key[-1:].isdigit() and isinstance(value, dict))]
    return sum(is_known(key) for key in fields if key not in _LISTS_OF_ROWS[:4]) > 1


def _is_day(key: str) -> bool:
    return len(key) > 7 and not key.isdigit() and is_date(key.lower())


def _is_column(cells: Record) -> bool:
    return bool(cells) and all(row.isdigit() and not isinstance(cell, dict | list) for row, cell in cells.items())


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _too_deep(name: str) -> FileError:
    return FileError(f"{name} is nested more than {MAX_NESTING} levels deep, which is the limit")


def read_records(name: str, records: list[Any], lines: Sequence[int] | None = None) -> Grid | RawGrid | list[Match]:
    """Records may be objects with any fields, rows of cells, or matches as the HTTP API takes them."""
    if records and all(isinstance(record, list | str) for record in records):
        records = list(map(_listed, records))
        width = len(_paths(name, records, ()))
        cells = {str(at): _cells(records, (at,)) for at in range(width)}
        return raw_frame_grid(name, pl.DataFrame(cells, dict.fromkeys(cells, pl.String)), "record")
    if records and all(isinstance(record, dict) and _lists_sides(record) for record in records):
        return [_match(f"{name}, record {number}", record) for number, record in enumerate(records, 1)]
    return record_grid(name, records, lines)


def _lists_sides(record: Record) -> bool:
    sides = record.get("sides")
    return isinstance(sides, list) and not any(isinstance(side, dict) for side in sides)


def _match(place: str, record: Record) -> Match:
    for field in record.keys() - Match.__dataclass_fields__:
        raise FileError(f"{place}: a match has no field {field!r}.{nearest(field, Match.__dataclass_fields__)}")
    try:
        return Match(**record)
    except ValueError as error:
        raise FileError(f"{place}: {error}") from None


def record_grid(name: str, records: list[Any], lines: Sequence[int] | None = None) -> Grid:
    unit, numbers = ("record", range(1, len(records) + 1)) if lines is None else ("line", lines)
    if not records:
        raise FileError(f"{name} is empty")
    for number, record in zip(numbers, records, strict=True):
        if not isinstance(record, dict):
            raise FileError(f"{name}, {unit} {number}: expected an object, not {str(record)[:40]!r}")
    wrapper = [key for key in records[0] if key != "scores"]
    if len(wrapper) == 1 and all(list(record) == wrapper and type(record[wrapper[0]]) is dict for record in records):
        records = [record[wrapper[0]] for record in records]
    while key := _inner_list(records[:50]):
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
    return Grid(name, head, load, lambda rows: [f"{unit} {numbers[row]}" for row in rows])


def _inner_list(records: list[Record]) -> str | None:
    """The field whose entries are the rows: one with a usual name, or one that lists whole matches."""
    unusual = [
        key
        for key, value in records[0].items()
        if _holds_records(value) and _is_match(value[0]) and not _is_match(records[0])
        if key not in _LINE_UPS and not marks(str(key))
    ]
    for key in (*_LISTS_OF_ROWS, *unusual):
        if record := next((one for one in records if _entries(one, key)), None):
            # The games of a match that has its own sides and winner are details of that one match.
            whole = key not in _LISTS_OF_PLAYERS and _names_sides(record) and any(map(_says_who_won, record))
            if not whole or _names_sides(_entries(record, key)[0]):
                return key
    return None


def _says_who_won(field: str) -> bool:
    return squashed(str(field)) in ROLE_HEADINGS["winner"]


def _names_sides(record: Record) -> bool:
    """Whether fields such as `white` and `black`, or `team1` and `team2`, hold more than figures."""
    return _are_sides(tuple(str(field) for field, value in record.items() if isinstance(value, str | list | dict)))


@lru_cache(maxsize=256)
def _are_sides(fields: tuple[str, ...]) -> bool:
    found = {mark for field in fields for mark in marks(field) if mark.family != "first"}
    return any(mark._replace(side=mark.side + 1) in found for mark in found)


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
    without_winner = {field: value for field, value in outer.items() if not _says_who_won(field)}
    for entry in _entries(record, key) or [{}]:
        fields = entry if isinstance(entry, dict) else {"player": entry}
        # A tournament's winner is not the winner of each of its matches.
        shared = without_winner if _names_sides(fields) else outer
        yield shared | ({"round": fields.get("name")} if key == "rounds" else {}) | fields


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
