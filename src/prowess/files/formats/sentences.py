"""Results typed as lines of text, such as `Ashby United 2-1 Brill` or `Ann 10, Ben 7, Cy 4`."""

import re
from collections import Counter
from dataclasses import replace

import polars as pl

from prowess.files.formats.opening import InputFile
from prowess.files.grid import Grid, frame_grid
from prowess.files.values.cells import plain
from prowess.files.values.dates import is_date

_PERSON = r"[^\W\d][^,;|\t:]*?"
_NAME = rf"(?:\d+\.? )?{_PERSON}"
"""A club's name may start with a number."""
_DAY = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_POINTS = r"(?P<points_a>\d+) ?[-–:x] ?(?P<points_b>\d+)(?: +(?:a\.?e\.?t|n\.? ?V)\.?)?(?: +\([-–:\d ,]+\))?"
"""A score, which that at half time may follow."""
_AGAINST = r" +(?:[-–]|vs?\.?) +"
_SIDES = (
    rf"(?P<a>{_NAME}) +{_POINTS} +(?P<b>{_NAME})",
    rf"(?P<a>{_NAME}){_AGAINST}(?P<b>{_NAME}):? +{_POINTS}",
    rf"(?P<a>{_NAME}) (?P<points_a>\d+)(?:,| [-–]) (?P<b>{_NAME}) (?P<points_b>\d+)",
)
_DATED = rf"^(?:(?P<date>{_DAY})(?: ?:)? +)?"
_ASIDES = r"^(?:\(\d+\) +)?(?:[012]?\d[.:][0-5]\d +)?| +[@#] .*$"
"""A match's number, its time, its ground or a comment."""
_TITLE = r"^(?:[=»▪]|#+ )|^\[[^\]]*\]$|^\(.*\d'.*\)$|^[^\d]*\d{4}[-/]\d\d(?:\d\d)?$"
"""A heading, a comment, a season, or the scorers in brackets."""
_MONTH = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_DAY_OF_NO_YEAR = rf"^\[?(?:[^\W\d]{{2,3}}\.?,? +)?(?:\d\d?\.\d\d?\.|(?:{_MONTH})[ /]\d\d?)\]?$"
_ENTRY = r"(.+) (-?\d+\D*)"
_ENTRIES = rf"{_DATED}(?P<entries>{_PERSON} -?\d+ *(?:, {_PERSON} -?\d+ *)+)$"
_SHARE = 0.7


def read_sentences(file: InputFile) -> Grid | None:
    """The table of a file in which most lines have one of the forms above, with or without a date before it."""
    head = [line.strip()[:300] for line in file.head().decode("utf-8-sig", "replace").splitlines()[:100]]
    head = list(filter(_should_hold_a_score, [re.sub(_ASIDES, "", line) for line in head]))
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


def _should_hold_a_score(line: str) -> bool:
    """Titles, days and fixtures may have two numbers too."""
    if len(re.findall(r"\d+", line)) < 2 or re.search(f"{_TITLE}|{_DAY_OF_NO_YEAR}", line) or _is_day(line):
        return False
    return not re.search(_AGAINST, line) or any(re.search(score, line) for score in (_POINTS, r"\d [-–] .* \d+$"))


def _is_day(line: str) -> bool:
    return len(line) < 40 and is_date(plain(line.strip("[]:")))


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
    lines, text = _lines(file), pl.col("text")
    lines = lines.with_columns(parts=text.str.extract_groups(pattern)).unnest("parts")
    # A second score, as after penalties, must not become part of a name.
    fits = ~pl.concat_str("a", "b", separator="|").str.contains(r"(?:^| )\d\d?[-–]\d\d?\b")
    lines = lines.with_columns(pl.when(fits).then(pl.col("a", "b", "points_a")))
    # Two known names with no score between them are a match that is still to come.
    known = pl.concat([lines["a"], lines["b"]]).drop_nulls().unique().implode()
    a, b = [text.str.extract(rf"^(?:{_DAY}:? +)?(.+?){_AGAINST}(.+)$", group) for group in (1, 2)]
    to_come = pl.col("a").is_null() & a.is_in(known) & b.is_in(known)
    score = pl.coalesce(pl.format("{}-{}", "points_a", "points_b"), "text")
    rows = lines.filter(pl.col("scored") | to_come).select(
        "line",
        date=pl.coalesce(text.str.extract(_DATED), "day"),
        a=pl.when(to_come).then(a).otherwise(pl.coalesce("a", "text")),
        b=pl.when(to_come).then(b).otherwise("b"),
        score=pl.when(to_come).then(None).otherwise(score),
    )
    return _grid(file, rows, lines)


def _participants(file: InputFile) -> Grid:
    lines = _lines(file)
    rows = lines.filter("scored").with_columns(parts=pl.col("text").str.extract_groups(f"{_DATED}(?P<entries>.*)"))
    rows = rows.unnest("parts").with_columns(pl.col("entries").str.split(",")).explode("entries")
    entry = pl.col("entries").str.strip_chars()
    player, points = [entry.str.extract(f"^{_ENTRY}$", group).fill_null(entry) for group in (1, 2)]
    rows = rows.select("line", date=pl.coalesce("date", "day"), record="line", player=player, points=points)
    return _grid(file, rows, lines)


def _lines(file: InputFile) -> pl.DataFrame:
    """The lines that are not empty, each with the day that stands above it, and whether it should hold a score.

    A line with two numbers should, unless it is a title or a day. If it does not, it is reported as a bad row.
    """
    text = pl.col("text")
    lines = pl.DataFrame({"text": file.path.read_text("utf-8-sig").split("\n")}).with_row_index("line", 1)
    lines = lines.with_columns(text.str.strip_chars()).filter(text != "")
    # An aside that holds the line's only score is none.
    bare = text.str.replace_all(_ASIDES, "")
    loses_score = text.str.contains(r" [@#] .*\d ?[-–:] ?\d") & ~bare.str.contains(_POINTS)
    lines = lines.with_columns(text=pl.when(loses_score).then(text).otherwise(bare))
    short = lines.filter(text.str.contains(rf"^\[?{_DAY}\]?:?$|\d\D+\d{{4}}\]?:?$"))["text"].unique()
    is_day = text.is_in(list(filter(_is_day, short)))
    # Where some days have no year, the last full date would be the wrong one for the matches under them.
    partly = text.str.contains(_DAY_OF_NO_YEAR)
    day = pl.when(is_day & ~partly.any()).then(text.str.strip_chars("[]:")).forward_fill()
    heading = is_day | partly | text.str.contains(_TITLE)
    return lines.with_columns(day=day, scored=~heading & (text.str.count_matches(r"\d+") > 1))


def _grid(file: InputFile, rows: pl.DataFrame, lines: pl.DataFrame) -> Grid:
    table = rows.drop("line", "date") if rows["date"].is_null().all() else rows.drop("line")
    grid = frame_grid(file.name, table, "line", rows["line"])
    days = int(lines["text"].str.contains(_DAY_OF_NO_YEAR).sum())
    headings = lines.height - rows["line"].n_unique() - days
    return replace(grid, left_out=Counter({"that hold no score": headings, "of days with no year": days}))
