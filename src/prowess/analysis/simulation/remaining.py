"""Which fixtures a league has still to play. A list of them may hold the whole season, older seasons or a cup."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from datetime import datetime
from typing import NamedTuple

import polars as pl

from prowess.analysis.simulation.teams import TeamKey, Teams
from prowess.model.errors import InvalidInputError
from prowess.systems.arguments import context_code

_TELLING_COUNT = 3


class Encounter(NamedTuple):
    sides: tuple[TeamKey, ...]
    day: int
    """A list of fixtures often gives the time of day where the results do not."""


def still_to_play(
    fixtures: pl.DataFrame, so_far: pl.DataFrame, teams: Teams, since: datetime | None, competition: str | None
) -> tuple[pl.DataFrame, list[str]]:
    """The league's remaining fixtures, and a note on the others. `so_far` has the matches whose points count."""
    if since is None:
        return fixtures, []

    def meeting(sides: list[list[str]], date: datetime) -> Encounter:
        return Encounter(tuple(map(teams.key, sides)), date.astimezone(since.tzinfo).toordinal())

    reasons: dict[int, str] = {}
    listed: dict[int, Encounter] = {}
    for row, (sides, date, context) in enumerate(fixtures["sides", "date", "context"].rows()):
        if competition and context and context_code(context) != context_code(competition):
            reasons[row] = "in another context"
        elif date is not None and date < since:
            reasons[row] = f"from before {since:%Y-%m-%d}"
        elif date is not None:
            listed[row] = meeting(sides, date)
    played = [meeting(sides, date) for *sides, date in so_far["first", "second", "date"].rows()]
    undated = [tuple(map(teams.key, sides)) for sides in fixtures.filter(pl.col("date").is_null())["sides"].to_list()]
    _check_undated(undated, played)
    reasons |= _with_results(listed, played)
    left_out = ", ".join(f"{count:,} {reason}" for reason, count in Counter(map(reasons.get, sorted(reasons))).items())
    if len(reasons) == len(fixtures):
        raise InvalidInputError(f"no fixture is left to play: there are {left_out}")
    remaining = fixtures.filter(pl.Series([row not in reasons for row in range(len(fixtures))]))
    return remaining, [f"fixtures left out: {left_out}"] if left_out else []


def _with_results(listed: dict[int, Encounter], played: list[Encounter]) -> dict[int, str]:
    """The rows of the fixtures that have been played, each with the reason to think so."""
    waiting: dict[Hashable, list[int]] = defaultdict(list)
    for row, fixture in listed.items():
        waiting[frozenset(fixture.sides), fixture.day].append(row)
    found, unlisted = {}, []
    for match in played:
        if rows := waiting[frozenset(match.sides), match.day]:
            found[rows.pop(0)] = "with a result in the history"
        else:
            unlisted.append(match)
    # In a list of only the remaining fixtures, the same sides on another day are a further match.
    if not _cover_the_past(list(listed.values()), played):
        return found
    open_rows: dict[Hashable, list[int]] = defaultdict(list)
    for row in sorted(listed.keys() - found.keys()):
        open_rows[listed[row].sides].append(row)
    for match in unlisted:
        if rows := open_rows[match.sides]:
            _, nearest = min((abs(listed[row].day - match.day), row) for row in rows)
            rows.remove(nearest)
            found[nearest] = "that were played on another day"
    return found


def _cover_the_past(listed: list[Encounter], played: list[Encounter]) -> bool:
    """Whether the fixtures up to the last result are most of their teams' matches, and not a few postponed ones."""
    days = [match.day for match in _among_the_same_teams(played, [fixture.sides for fixture in listed])]
    last = max(days, default=0)
    return 4 * sum(fixture.day <= last for fixture in listed) > 3 * len(days)


def _check_undated(listed: list[tuple[TeamKey, ...]], played: list[Encounter]) -> None:
    """Without dates, a list of the whole season cannot be told from one in which the same sides are to meet again."""
    own = Counter(match.sides for match in _among_the_same_teams(played, listed))
    if own.total() >= _TELLING_COUNT and own < Counter(listed):
        raise InvalidInputError(
            "the fixtures have no dates, and include the sides of every match so far. If they are the whole season, "
            "take out those that were played. If they are all still to come, give them dates"
        )


def _among_the_same_teams(played: list[Encounter], listed: list[tuple[TeamKey, ...]]) -> list[Encounter]:
    """The history may hold other divisions' matches too."""
    teams = {side for sides in listed for side in sides}
    return [match for match in played if teams.issuperset(match.sides)]


def check_one_competition(fixtures: pl.DataFrame, so_far: pl.DataFrame, teams: Teams) -> None:
    """Refuses to count a cup's matches unasked. Contexts may also be the maps or surfaces of one league."""
    names = {context_code(context): context for context in fixtures["context"].unique(maintain_order=True) if context}
    if len(names) > 1:
        return
    league = {teams.key(side) for sides in fixtures["sides"].to_list() for side in sides}
    for *sides, context in so_far["first", "second", "context"].rows():
        if context and not league.isdisjoint(map(teams.key, sides)):
            names.setdefault(context_code(context), context)
    if len(names) > 1:
        first, second, *_ = names.values()
        raise InvalidInputError(
            f"the season has matches in several contexts, such as {first!r} and {second!r}. Give --context NAME if "
            "only one of them earns points, or --context '' if all do"
        )
