"""Finds the header among the first rows of a text file or a worksheet."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise, zip_longest

from prowess.files.grid import Grid, RawGrid, labelled
from prowess.files.limits import check_width
from prowess.files.values.cells import plain
from prowess.files.values.dates import is_date
from prowess.files.values.numbers import parse_number
from prowess.files.values.results import parse_result
from prowess.files.words import is_known, marks, squashed
from prowess.model.errors import FileError

_TITLE_ROWS = 50


def with_header(raw: RawGrid | Grid, expected: Collection[str]) -> Grid:
    """The table below its titles and header. `expected` holds plain headings to look for, beside the usual ones."""
    if isinstance(raw, Grid):
        return raw
    check_width(raw.name, max(map(len, raw.rows), default=0))
    rows = [list(map(plain, row)) for row in raw.rows[:_TITLE_ROWS]]
    if not any(map(any, rows)):
        raise FileError(f"{raw.name} is empty")
    top = _usual_header(rows, expected)
    headed = top is not None
    if top is None:
        widths = [sum(map(bool, row)) for row in rows]
        usual = Counter(filter(None, widths)).most_common(1)[0][0]
        top = next(number for number, width in enumerate(widths) if width >= min(usual, 3))
        headed = _differs_from_the_rest(rows[top], rows[top + 1 :])
    header, start = (raw.rows[top], top + 1) if headed else ([""] * max(map(len, raw.rows[top:])), top)
    for upper in (top - 1, top) if headed else ():
        if 0 <= upper < len(raw.rows) - 1 and (stacked := _stacked(raw.rows[upper], raw.rows[upper + 1])):
            top, header, start = upper, stacked, upper + 2
            break
    titles = Counter({"above the table": sum(map(any, rows[:top]))})
    return replace(raw.table(start, labelled(header)), headed=headed, left_out=titles)


def _usual_header(rows: list[list[str]], expected: Collection[str]) -> int | None:
    """The first row with the most of the usual headings, if one has two or more."""
    top, most = None, 1
    for number, row in enumerate(rows):
        known = [at for at, cell in enumerate(row) if is_known(cell) or (cell in expected and not cell.isdigit())]
        if len(known) <= most or (number and any(len(cell) > 7 and _is_data(cell) for cell in row)):
            continue
        if any(":" in cell and cell[:1].isdigit() and is_date(cell) for cell in row):
            continue  # A date with a time of day is that of a match.
        below_table = number > 1 and all(sum(map(bool, above)) >= len(row) for above in rows[:number])
        if below_table and 2 * sum(len(row[at]) == 1 for at in known) > len(known):
            continue  # Below full rows, single letters are players' initials.
        if below_table and any(cell and above[at] == cell for above in rows[:number] for at, cell in enumerate(row)):
            continue  # No heading stands in its own column further up.
        # Home and W are no headings if they come again further down their columns, unless the row stands over figures.
        others = [other for other in rows if other != row]
        once = [at for at in known if sum(other[at : at + 1] == [row[at]] for other in others) < 2]
        headings = known if len(once) < len(known) and _words_over_figures(row, others[number:]) else once
        if (likeness := len(headings) - sum(map(_is_data, row))) > most:
            top, most = number, likeness
    return top


def _differs_from_the_rest(first: list[str], rest: list[list[str]]) -> bool:
    """Whether a row of unknown words is a header: it has words over figures, or nothing that the other rows have."""
    seen = {cell for row in rest if row != first for cell in row}
    # A column of winners may repeat headings such as system_1, but their own columns do not.
    sides = [at for at, cell in enumerate(first) if marks(cell) and all(row[at : at + 1] != [cell] for row in rest)]
    if _words_over_figures(first, rest) > (len(sides) < 2 or len(rest) < 10):
        return True
    if len(first) == 2 and len(seen) == 2 * len(rest) and not any(map(is_known, first)):
        return False  # In a list of pairings where no name comes twice, the first row is one more.
    return not any(cell in seen or _is_data(cell) for cell in first if cell)


def _words_over_figures(row: list[str], rest: list[list[str]]) -> int:
    """In how many columns the row has a word, and the rows below have only numbers, dates or scores."""
    columns = zip(row, zip_longest(*rest, fillvalue=""), strict=False)
    return sum(cell[:1].isalpha() and any(below) and all(map(_is_data, filter(None, below))) for cell, below in columns)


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
        stands_alone = not cell or squashed(cell) in ("date", "time", "round", "result", "winner")
        heading = above or ("" if stands_alone else heading)
        header.append(f"{heading} {cell}")
    return header


def _is_data(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and (parse_number(cell) is not None or is_date(cell) or bool(parse_result(cell)))
