"""Finds what a row says beside its players and its result: a date, a round, an id and so on."""

import re
from itertools import pairwise

from prowess.files.layout.survey import Column, Roles, Survey, columns_of, holding, names_of
from prowess.files.values.clocks import is_time_of_day
from prowess.files.values.dates import is_date, runs_backwards
from prowess.files.values.numbers import parse_number, round_orders
from prowess.files.values.results import VENUES
from prowess.files.words import LISTS, NOUN_LISTS, NOUNS, ROLE_HEADINGS

_FULL_DATE = re.compile(r"\d+([-/.])\d+\1\d+|[a-z]{3}.* \d{4}")
_SINCE_1970 = re.compile(r"1\d{9}(?:\d{3})?(?:\.\d*)?")
_NO_YEAR = re.compile(r"\d{1,3}|(?:[a-z]+,? )?(?:\d\d?[-/. ]+(?:\d\d?|[a-z]+)\.?|[a-z]+\.? \d\d?)(?: \d\d?:\d\d)?")
_MOST_ROUNDS = 40
_FEWEST_STEPS = 5
"""Fewer numbers than this may fall by chance."""


def details(survey: Survey, taken: list[Column], family: str | None) -> Roles:
    """`family` is that of the sides, or None where a row is a participant."""
    roles: Roles = {}

    def used() -> list[Column]:
        return taken + columns_of(roles)

    roles["match"] = survey.find("match", used())
    if family is not None:
        roles["id"] = [] if roles["match"] or "match" in survey.given else survey.find("id", used())
        roles["draw"] = survey.find("draw", used(), Column.holds_flags)
        roles["at_home"] = survey.find("at_home", used(), lambda column: column.holds_flags(1))
        venue = survey.find("venue", used(), holding(VENUES.__contains__))
        if venue and venue[0].values and (family in ("own", "winner") or {"home", "neutral"} <= {*venue[0].values}):
            roles["venue"] = venue
    roles["date"] = _date(survey, used())
    roles["round"] = survey.find("round", used())
    if roles["date"] and not roles["round"] and family is not None and "round" not in survey.given:
        roles["round"] = [column for column in survey.free if column not in used() and _holds_stages(column)][:1]
    if not roles["date"] or (family is None and not roles["match"]):
        roles["event"] = survey.find("event", used())
    roles["neutral"] = survey.find("neutral", used(), Column.holds_flags) or survey.under_own_name("neutral", used())
    roles["context"] = survey.find("context", used())
    roles["duration"] = survey.find("duration", used(), holding(parse_number))
    roles["status"] = survey.find("status", used())
    if family is not None and "status" not in survey.given:
        # In a participant's row, Finished would be about that player and not about the match.
        flags = survey.headed(ROLE_HEADINGS["over"] + ROLE_HEADINGS["off"])
        roles["status"] += [one for one in flags if one not in used() and one.values and one.holds_flags(1)]
    if "time" in survey.given or (roles["date"] and family is not None):
        roles["time"] = survey.find("time", used(), holding(is_time_of_day))
    roles["weight"] = survey.given.get("weight", [])
    return {role: columns for role, columns in roles.items() if columns}


def _date(survey: Survey, used: list[Column]) -> list[Column]:
    parts = [column for key in ("year", "month", "day") for column in survey.headed([key])[:1]]
    if "date" in survey.given:
        return survey.given["date"]
    # A date that tells matches apart is still their date.
    if keys := [column for column in survey.given.get("match", ()) if column.key in ROLE_HEADINGS["date"]]:
        return [column for column in keys[:1] if column.holds(is_date)]
    if len(parts) == 3 and not survey.headed(["date"]):
        return parts
    # Under a heading such as Time, 1800 is no year and 45000 no spreadsheet's day.
    is_moment = holding(lambda text: is_date(text) and (parse_number(text) or 1e7) >= 1e7)
    if found := survey.find("date", used, holding(is_date)) or survey.find("moment", used, is_moment):
        return found
    if (own := survey.under_own_name("date", used)) and (
        survey.options.date_format or not own[0].holds(_NO_YEAR.fullmatch, 1)
    ):
        return own
    for column in sorted(survey.free, key=lambda column: "date" not in column.words):
        if column not in used and not column.says("other_date") and column.values and column.holds(is_date):
            # Under an unknown heading, only dates that could be nothing else count.
            if {"date", "timestamp"}.intersection(column.words) or all(map(_FULL_DATE.search, column.values[:40])):
                return [column]
            if column.says("when") and all(map(_SINCE_1970.fullmatch, column.values[:40])):
                return [column]
            if not survey.grid.headed and column.kind == "date":
                return [column]
    return []


def _holds_stages(column: Column) -> bool:
    """Whether every cell names a round, and several name stages of a knockout."""
    if column.kind != "name" or len(column.values) > _MOST_ROUNDS or None in round_orders(column.values):
        return False
    return sum(any(re.search(stage, text) for text in column.values) for stage in LISTS["stages"]) > 1


def counting_down(survey: Survey, roles: Roles) -> str | None:
    """In a file without dates, the column whose numbers of the matches, or days of the year, fall from row to row."""
    if "date" in roles or survey.given.keys() & {"date", "round"}:
        return None
    for column in survey.under_own_name("date", []):
        if runs_backwards([text for text in column.cells if text]):
            return column.name
    counters = survey.headed(NOUN_LISTS["counter"]) + [column for column in survey.free if column.name == "#"]
    for column in roles.get("match", []) + roles.get("id", []) + counters:
        steps = [later - earlier for earlier, later in pairwise(column.figures) if later != earlier]
        if len(steps) >= _FEWEST_STEPS and sum(step < 0 for step in steps) >= 0.85 * len(steps):
            return column.name
    return None


def _speaks_of_dates(column: Column) -> bool:
    named = column.key in ROLE_HEADINGS["moment"] or not {column.key, *column.words}.isdisjoint(ROLE_HEADINGS["date"])
    return named and not column.says("other_date")


def remarks(survey: Survey, used: list[Column], roles: Roles) -> list[str]:
    """What the user should know of the columns that are not read."""
    unused = [column for column in survey.columns if column not in used and survey.grid.headed]
    found = []
    if "date" not in roles and (days := survey.under_own_name("date", used)):
        found.append(f"{names_of(days)} has no years, so it is not read as dates")
    elif "date" not in {*roles, *survey.given}:
        found += [
            f"{one.name} is not read as dates; for unusual ones, give --column date=NAME and --date-format"
            for one in unused
            if _speaks_of_dates(one) and one.values and one.holds(_FULL_DATE.search)
        ]
    contexts = [column for column in unused if column.key in NOUNS["context"] and len(column.values) > 1]
    if "context" not in roles and contexts:
        found.append(f"if skill differs by {contexts[0].name}, give --column context={contexts[0].name}")
    important = [one for one in unused if one.says("important") or one.key in ("played", "party", "leaver", "leavers")]
    if important := [column for column in important if column.kind in ("number", "result")]:
        advice = "; if one says how much a match counts, give --column weight=NAME" * ("weight" not in roles)
        found.append(f"not used, though they may matter: {names_of(important)}{advice}")
    return found
