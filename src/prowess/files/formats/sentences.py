"""Results typed as lines of text, such as `Ashby United 2-1 Brill` or `Ann 10, Ben 7, Cy 4`."""

import re
from collections import Counter
from dataclasses import replace

import polars as pl

from prowess.files.formats.opening import InputFile
from prowess.files.grid import Grid, frame_grid

_NAME = r"[^\W\d][^,;|\t:]*?"
_DAY = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_SIDES = (
    rf"(?P<a>{_NAME}) +(?P<points_a>\d+) ?[-–:x] ?(?P<points_b>\d+) +(?P<b>{_NAME})",
    rf"(?P<a>{_NAME}) (?:[-–]|vs?\.?) (?P<b>{_NAME}):? +(?P<points_a>\d+) ?[-–:] ?(?P<points_b>\d+)",
    rf"(?P<a>{_NAME}) (?P<points_a>\d+)(?:,| [-–]) (?P<b>{_NAME}) (?P<points_b>\d+)",
)
_DATED = rf"^(?:(?P<date>{_DAY})(?: ?:)? +)?"
_ENTRY = r"(.+) (-?\d+\D*)"
_ENTRIES = rf"{_DATED}(?P<entries>{_NAME} -?\d+ *(?:, {_NAME} -?\d+ *)+)$"
_SHARE = 0.7


def read_sentences(file: InputFile) -> Grid | None:
    """The table of a file in which most lines have one of the forms above, with or without a date before it."""
    head = [line.strip() for line in file.head().decode("utf-8-sig", "replace").splitlines()[:100]]
    head = [line[:300] for line in head if len(re.findall(r"\d+", line)) > 1 and not re.fullmatch(_DAY, line)]
    if _list_points(head):
        return _participants(file)
    for sides in _SIDES if head else ():
        pattern = f"{_DATED}{sides}$"
        found = [one for line in head if (one := re.match(pattern, line))]
        # In `Team 1, Team 2` the figures are part of the names, and `Ann Ben 3-1 final` has no name after the score.
        names = [{one[side] for one in found} for side in "ab"]
        if sum(one["a"] != one["b"] for one in found) >= _SHARE * len(head) and names[0] & names[1]:
            return _matches(file, pattern)
    return None


def _list_points(lines: list[str]) -> bool:
    """Whether the lines list players with their points, and some list more than two."""
    found = [one["entries"].split(",") for line in lines if (one := re.match(_ENTRIES, line))]
    matches = [[entry.strip().rpartition(" ") for entry in entries] for entries in found]
    matches = [entries for entries in matches if len({name for name, _, _ in entries}) == len(entries)]
    scores = {entry for entries in matches for entry in entries}
    # A figure that is part of a name is the same in every line.
    figures_change = len(scores) > len({name for name, _, _ in scores})
    return figures_change and len(matches) >= _SHARE * len(lines) and max(map(len, matches)) > 2


def _matches(file: InputFile, pattern: str) -> Grid:
    rows, headings = _lines(file, pattern)
    score = pl.coalesce(pl.format("{}-{}", "points_a", "points_b"), "text")
    return _grid(file, rows.select("line", "date", pl.coalesce("a", score), "b", score=score), headings)


def _participants(file: InputFile) -> Grid:
    rows, headings = _lines(file, f"{_DATED}(?P<entries>.*)")
    rows = rows.with_columns(pl.col("entries").str.split(",")).explode("entries")
    entry = pl.col("entries").str.strip_chars()
    player, points = [entry.str.extract(f"^{_ENTRY}$", group).fill_null(entry) for group in (1, 2)]
    return _grid(file, rows.select("line", "date", record="line", player=player, points=points), headings)


def _lines(file: InputFile, pattern: str) -> tuple[pl.DataFrame, int]:
    """The lines that hold scores, each with the pattern's groups and its date, and the number of other lines."""
    text = pl.col("text")
    lines = pl.DataFrame({"text": file.path.read_text("utf-8-sig").split("\n")}).with_row_index("line", 1)
    lines = lines.with_columns(text.str.strip_chars()).filter(text != "")
    lines = lines.with_columns(parts=text.str.extract_groups(pattern), day=text.str.extract(rf"^({_DAY}):?$"))
    lines = lines.unnest("parts").with_columns(pl.col("date").fill_null(pl.col("day").forward_fill()))
    # A line that does not fit is a heading, unless it has two numbers. Then it stays, to be reported as a bad row.
    rows = lines.filter(pl.col("day").is_null(), text.str.count_matches(r"\d+") > 1)
    return rows, lines.height - rows.height


def _grid(file: InputFile, rows: pl.DataFrame, headings: int) -> Grid:
    table = rows.drop("line", "date") if rows["date"].is_null().all() else rows.drop("line")
    grid = frame_grid(file.name, table, "line", rows["line"])
    return replace(grid, left_out=Counter({"that hold no score": headings}))
