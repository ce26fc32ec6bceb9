"""Tells the roles of columns from their contents alone."""

from prowess.files.cells import NO_VALUE, is_number, mostly
from prowess.files.dates import is_date, parse_clock
from prowess.files.results import DRAWS, OWN_RESULTS, parse_result
from prowess.files.sheet import Sheet

_RESULTS = OWN_RESULTS | {"h": 1.0, "a": 0.0}


def inferred_roles(sheet: Sheet) -> dict[str, list[str]]:
    """The columns of each role, if the contents leave no doubt about them."""
    kinds = {column: _kind(sheet, column) for column in sheet.columns}
    names, scores, numbers, dates, times = (
        [column for column in kinds if kinds[column] == kind] for kind in ("name", "score", "number", "date", "time")
    )
    found = {role: columns[:1] for role, columns in (("date", dates), ("time", times)) if columns}
    if len(names) > 2:
        seen = {column: {*sheet.sample(column)} - NO_VALUE for column in names[:50]}
        names = [one for one in seen if any(seen[one] & seen[other] for other in seen if other != one)]
    if not names and len(numbers) == 2 and len(scores) == 1:
        names, numbers = numbers, []
    if len(names) == 3 and not scores:
        rows = zip(*map(sheet.sample, names), strict=True)
        if all(third in (one, other, "") or third in DRAWS for one, other, third in rows):
            return {"a": names[:1], "b": names[1:2], "winner": names[2:]} | found
    if len(names) != 2:
        return {}
    # A column of numbers to the left of both names counts the rows or the rounds.
    to_the_right = sheet.columns[sheet.columns.index(names[0]) :]
    whole = {*numbers, *[column for column in scores if all(map(str.isdigit, sheet.distinct(column)))]}
    counts = [column for column in to_the_right if column in whole]
    sides = {"a": names[:1], "b": names[1:]}
    if len(counts) == 2 and {*scores} <= {*counts}:
        return sides | {"points_a": counts[:1], "points_b": counts[1:]} | found
    scores = [column for column in scores if column in to_the_right] or scores
    return sides | {"score": scores} | found if len(scores) == 1 else {}


def is_unmistakable(sheet: Sheet, roles: dict[str, list[str]]) -> bool:
    """Whether inferred roles hold whatever the headings say. Numbers under an unknown one could be anything."""
    if "points_a" in roles:
        return all(column.isdigit() for column in roles["points_a"] + roles["points_b"])
    scores = [text for column in roles.get("score", ()) for text in sheet.distinct(column)]
    return "winner" in roles or {"1-0", "0-1"} <= {*scores}


def scorecard_columns(sheet: Sheet) -> list[str]:
    """The columns that could each hold one player's points."""
    kinds = {column: _kind(sheet, column) for column in sheet.columns}
    return [column for column, kind in kinds.items() if kind == "number"] if sheet.headed else []


def _kind(sheet: Sheet, column: str) -> str | None:
    texts = [text for text in sheet.distinct(column) if text not in NO_VALUE]
    if not texts or {*texts} <= {"white", "black", "home", "away"}:
        return None
    if mostly(texts, lambda text: len(text) > 5 and is_date(text)):
        return "date"
    if all(len(text) > 4 and parse_clock(text) is not None for text in texts):
        return "time"
    if all(is_number(text) and ":" not in text for text in texts):
        return "score" if 4 * sum(bool(parse_result(text, {})) for text in texts) >= 3 * len(texts) else "number"
    return "score" if 3 * sum(bool(parse_result(text, _RESULTS)) for text in texts) > 2 * len(texts) else "name"
