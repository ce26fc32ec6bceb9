"""Results typed as lines of text, such as `Ashby United 2-1 Brill`."""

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
_SHARE = 0.7


def read_sentences(file: InputFile) -> Grid | None:
    """The table of a file in which most lines have one of the forms above, with or without a date before it."""
    head = [line.strip() for line in file.head().decode("utf-8-sig", "replace").splitlines()[:100]]
    head = [line[:300] for line in head if len(re.findall(r"\d+", line)) > 1 and not re.fullmatch(_DAY, line)]
    for sides in _SIDES if head else ():
        pattern = rf"^(?:(?P<date>{_DAY}):? +)?{sides}$"
        found = [one for line in head if (one := re.match(pattern, line))]
        # In `Team 1, Team 2` the figures are part of the names, and `Ann Ben 3-1 final` has no name after the score.
        names = [{one[side] for one in found} for side in "ab"]
        if sum(one["a"] != one["b"] for one in found) >= _SHARE * len(head) and names[0] & names[1]:
            return _grid(file, pattern)
    return None


def _grid(file: InputFile, pattern: str) -> Grid:
    text = pl.col("text")
    lines = pl.DataFrame({"text": file.path.read_text("utf-8-sig").split("\n")}).with_row_index("line", 1)
    lines = lines.with_columns(text.str.strip_chars()).filter(text != "")
    lines = lines.with_columns(parts=text.str.extract_groups(pattern), day=text.str.extract(rf"^({_DAY}):?$"))
    lines = lines.unnest("parts").with_columns(pl.col("date").fill_null(pl.col("day").forward_fill()))
    # A line that does not fit is a heading, unless it has two numbers. Then it stays, to be reported as a bad row.
    rows = lines.filter(pl.col("day").is_null(), text.str.count_matches(r"\d+") > 1)
    table = rows.select("date", "a", "b", score=pl.coalesce(pl.format("{}-{}", "points_a", "points_b"), text))
    table = table.with_columns(pl.col("a").fill_null(pl.col("score")))
    grid = frame_grid(file.name, table.drop("date") if table["date"].is_null().all() else table, "line", rows["line"])
    return replace(grid, left_out=Counter({"that hold no score": lines.height - rows.height}))
