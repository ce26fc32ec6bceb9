"""Judges which rows of participants make up one match."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from prowess.files.grid import SAMPLE_ROWS
from prowess.files.layout.survey import Column, Roles, Survey
from prowess.files.values.numbers import parse_place
from prowess.files.values.results import VENUES

_MATCH_KEYS = ("match", "gathering", "date", "event", "round")
"""The roles that tell one match's rows from the next one's."""

Pairs = list[tuple[int, int]]


def match_keys(roles: Roles) -> list[Column]:
    return [column for role in _MATCH_KEYS for column in roles.get(role, ())]


def rows_by(keys: list[Column]) -> list[list[int]]:
    rows = defaultdict(list)
    for row, key in enumerate(zip(*[column.cells for column in keys], strict=True)):
        rows[key].append(row)
    return list(rows.values())


def tell_apart(keys: list[Column], player: list[Column]) -> bool:
    """Whether hardly any player comes twice among the rows that have the same keys."""
    rows = [row for row in zip(*[column.cells for column in player + keys], strict=True) if row[0]]
    return len(set(rows)) >= 0.9 * len(rows)


def settles(keys: list[Column], result: Column) -> bool:
    """Whether rows with the same keys always have the same result, as team-mates do."""
    rows = set(zip(*[column.cells for column in (result, *keys)], strict=True))
    return len(rows) == len({row[1:] for row in rows})


def in_runs(survey: Survey, used: list[Column]) -> Iterator[Column]:
    """The columns whose every value stands in one run of several rows, as a match's id does. The finest is first."""
    for column in sorted(survey.free, key=lambda column: -len(column.values)):
        lengths = [len(list(run)) for _, run in groupby(filter(None, column.cells))]
        if (
            column not in used
            and 1 < len(lengths) <= 1.1 * len(column.values) + 1
            and 3 * lengths.count(1) < len(lengths)
        ):
            yield column


def are_matches(keys: list[Column], roles: Roles) -> bool:
    return tell_apart(keys, roles["player"]) and not _places_restart(keys, roles)


def _places_restart(keys: list[Column], roles: Roles) -> bool:
    """Whether the places run 1, 2, 3 more than once, among other players with the same keys."""
    if "rank" not in roles:
        return False
    places, names = list(map(parse_place, roles["rank"][0].cells)), roles["player"][0].cells
    for rows in rows_by(keys) or [list(range(len(places)))]:
        starts = [at for at in range(len(rows)) if [places[row] for row in rows[at : at + 3]] == [1, 2, 3]]
        # The same players again are a rematch, which needs no key of its own.
        if len(starts) > 1 and len({names[row] for row in rows}) > starts[1]:
            return True
    return False


def doubt_about(survey: Survey, roles: Roles) -> tuple[str, list[str]] | None:
    """Why these rows may not be matches as they stand, and the columns of `match` with which a user insists."""
    if "match" in {*roles, *survey.given}:
        return None
    if _may_be_leaderboard(roles):
        return "it may be a table of standings, which holds no results (see --start), or the scores of one match", []
    if _places_restart(match_keys(roles), roles):
        doubt = "the places start again from 1"
    elif _in_pairs(survey, roles) and not are_duels(survey, roles):
        doubt = "each two rows may be a match"
    elif "gathering" not in roles and _have_several_winners(roles) and not are_duels(survey, roles):
        doubt = "those who win on one date may be a team, or the winners of several matches"
    else:
        return None
    keys = [column.name for column in match_keys(roles)]
    return f"{doubt}, but no column tells matches apart: add one called Match", keys


def _have_several_winners(roles: Roles) -> bool:
    """Whether nothing but their results could make team-mates of the rows with the same keys."""
    if "team" in roles or not _are_results(roles):
        return "score" in roles and roles.get("team") == roles["score"]
    groups, points = rows_by(match_keys(roles)), _finishes(roles)
    return 2 * sum(sum(points[row] for row in rows) > 1 for rows in groups) > len(groups)


def _are_results(roles: Roles) -> bool:
    """Whether the points are 1 for a win, a half for a draw and 0 for a loss."""
    return "points" in roles and "rank" not in roles and {*roles["points"][0].figures} <= {0, 0.5, 1}


def _may_be_leaderboard(roles: Roles) -> bool:
    """Whether a list with no date and no match runs from the most points down, as a season's table does."""
    if match_keys(roles) or "points" not in roles or "score" in roles:
        return False
    points = roles["points"][0].figures
    return len(points) > 3 and points == sorted(points, reverse=True)


def are_duels(survey: Survey, roles: Roles) -> bool:
    """Whether each two rows are a match, although several such matches have the same keys.

    Two teams might be listed in turns too, but then nobody would come twice, and the same team would always lead.
    """
    if not (days := _in_pairs(survey, roles)):
        return False
    names, finish = roles["player"][0].cells, _finishes(roles)
    players = [[names[row] for pair in pairs for row in pair] for pairs in days]
    leads = [[finish[one] < finish[other] for one, other in pairs] for pairs in days]
    # The sample may end in the middle of a day.
    whole = days[:-1] if len(names) >= SAMPLE_ROWS - 1 and len(days) > 1 else days
    if all(map(_may_be_doubles, players[: len(whole)], leads)):
        return False
    plays_twice = any(len(set(own)) < len(own) for own in players)
    # Any two players' goals pair up somehow, so their order proves nothing.
    by_goals = any(column.says("two_sided") for column in roles.get("points", ()))
    lead_changes = not by_goals and sum(map(len, days)) > 9 and any(len(set(own)) > 1 for own in leads)
    return plays_twice or lead_changes or min(map(len, whole)) == 1


def _may_be_doubles(players: list[str], leads: list[bool]) -> bool:
    """Whether each four rows could be a table at which partners sit opposite each other."""
    return leads[::2] == leads[1::2] and all(len(set(players[at : at + 4])) == 4 for at in range(0, len(players), 4))


def _in_pairs(survey: Survey, roles: Roles) -> list[Pairs]:
    """For each set of keys, its rows two by two, if every two look like opponents and some keys have several."""
    if "match" in {*roles, *survey.given} or not roles.keys() & {"score", "rank", "points"}:
        return []
    names, finish = roles["player"][0].cells, _finishes(roles)
    groups = [[row for row in rows if names[row]] for rows in rows_by(match_keys(roles)) or [list(range(len(names)))]]
    days = [list(zip(rows[::2], rows[1::2], strict=False)) for rows in groups if len(rows) > 1]
    pairs = [pair for own in days for pair in own]
    # The sample may end in the middle of a match.
    if len(pairs) == len(days) or sum(len(rows) % 2 for rows in groups[:-1]) > len(groups) / 10:
        return []
    ends = [sorted((finish[one], finish[other])) for one, other in pairs]
    if "team" in roles:
        team = roles["team"][0]
        opposed = [VENUES.get(team.cells[one], 0) * VENUES.get(team.cells[other], 0) < 0 for one, other in pairs]
    elif "rank" in roles:
        opposed = [low == 1 and high <= 2 for low, high in ends]
    elif "score" in roles or _are_results(roles):
        opposed = [low + high == 1 for low, high in ends]
    elif roles["points"][0].says("two_sided"):
        return days
    else:
        # A game that is played to 11 has one such figure in each pair, or else a lead of two beyond it.
        target = Counter(high for _, high in ends).most_common(1)[0][0]
        opposed = [len(ends) > 3 and (low < high == target or target < high == low + 2) for low, high in ends]
    return days if sum(opposed) >= 0.9 * len(pairs) else []


def _finishes(roles: Roles) -> list[float]:
    """Each row's place, score or points, or -1 where it has none."""
    if "rank" in roles:
        found = list(map(parse_place, roles["rank"][0].cells))
    else:
        found = [one.score for one in roles["score"][0].results] if "score" in roles else roles["points"][0].numbers
    return [-1 if one is None else one for one in found]
