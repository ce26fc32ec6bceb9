"""Reads a bracket's draw, from a list or from a file as people type one."""

import re
from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any

from prowess import files
from prowess.engine.result import player_id
from prowess.model.errors import InvalidInputError

Knows = Callable[[str], bool]
"""Says whether the history has a name, or any of several that are joined by +."""
Rows = list[list[str]]

_HEADING = re.compile(
    r"(home|away|white|black)?[ _]?(team|player|club|side|name|entrant|opponent)?s?[ _]?(name|id)?[ _]?[ab12]?", re.I
)
_NUMBERING = re.compile(r"^\d+[.):]\s+")
_VERSUS = re.compile(r"\s+(?:vs?\.?|[-–])\s+", re.I)


def read_entrants(source: Any, reading: files.ReadOptions, knows: Knows) -> tuple[list[str | None], list[str]]:
    """The names in the order of the draw, with None for a bye, and notes on what was not read as a name."""
    notes: list[str] = []
    if isinstance(source, str | PathLike) or hasattr(source, "columns"):
        headings = [*map(str, getattr(source, "columns", ()))]
        cells: Iterable[Any] = _name_cells(headings, files.read_cells(source, reading), knows, notes)
    elif isinstance(source, Iterable):
        cells = [cell for each in source for cell in (each if isinstance(each, list | tuple) else [each])]
    else:
        raise InvalidInputError(f"a bracket is a file, a frame, or a list of names or pairs, not {source!r}")
    names = ["" if cell is None else player_id(cell).strip() for cell in cells]
    return [None if _is_bye(name) and not knows(name) else name for name in names], notes


def _is_bye(text: str) -> bool:
    return text.casefold() in ("", "-", "bye", "(bye)")


def _name_cells(headings: list[str], lines: Rows, knows: Knows, notes: list[str]) -> list[str]:
    """The cells of the one or two columns of names, without any title or heading above them.

    `headings` are a frame's. Those of a file are among its lines.
    """
    rows = [[name for cell in line for name in _names_in(cell, knows)] for line in lines]
    if len(rows) == 1 and not headings:
        return rows[0]
    width = max(map(len, rows), default=0)
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    headed = _under_headings([headings, *rows] if len(headings) == width > 0 else rows, knows)
    rows, columns = headed or (rows, _columns_of_known_names(rows, knows))
    if not 1 <= len(columns) <= 2:
        raise InvalidInputError(
            "a bracket lists teams of the history from top to bottom, one to a row or as first-round pairs, "
            f"but this has {len(columns)} columns of their names"
        )
    if len(columns) < width:
        notes.append(f"the bracket's names are in column {' and '.join(str(each + 1) for each in columns)} of {width}")
    names = [[row[column] for column in columns] for row in rows]
    names = [row for row in names if any(row)]
    # A first row of unknown names holds newcomers if the bracket is complete with it, and is otherwise a title.
    while not headed and len(names).bit_count() > 1 and not any(map(knows, names[0])):
        notes.append(f"the bracket's row {', '.join(filter(None, names.pop(0)))!r} is taken as a title")
    return [cell for row in names for cell in row]


def _names_in(cell: str, knows: Knows) -> list[str]:
    """A cell may number its name, or hold a pair, as in `1. Ash v Birch`."""
    if knows(cell) and "+" not in cell:
        return [cell]
    text = _NUMBERING.sub("", cell)
    parts = _VERSUS.split(text)
    return parts if any(map(knows, parts)) and ("+" in text or not knows(text)) else [text]


def _under_headings(rows: Rows, knows: Knows) -> tuple[Rows, list[int]] | None:
    """If a row above the first known name has headings such as `team` or `home`: the rows below, and those columns."""
    for number, row in enumerate(rows):
        below = rows[number + 1 :]
        # Teams may be called A and B, as columns are. Then a complete bracket below shows that the row is a heading.
        if any(map(knows, row)) and (number > 0 or len(below).bit_count() != 1 or len(below) == 1):
            break
        columns = [column for column, cell in enumerate(row) if cell[:1].isalpha() and _HEADING.fullmatch(cell)]
        # The other side of a pair may have a heading that is not known here. Numbers under one are seeds or positions.
        others = [each for each in _columns_of_known_names(below, knows) if not below[0][each].isdigit()]
        if any(knows(each[column]) for each in below for column in columns):
            return below, columns if len(columns) > 1 else sorted({*columns, *others})
    return None


def _columns_of_known_names(rows: Rows, knows: Knows) -> list[int]:
    """A column of seeds may hold some players' ids by chance, so a column of numbers needs a third of them known."""
    columns = []
    for number, column in enumerate(zip(*rows, strict=True)):
        cells = [cell for cell in column if not _is_bye(cell)]
        known = [cell for cell in cells if knows(cell)]
        if known and (3 * len(known) >= len(cells) or not all(map(str.isdigit, known))):
            columns.append(number)
    return columns
