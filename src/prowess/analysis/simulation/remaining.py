"""Which fixtures a league has still to play. A list of them may hold the whole season, older seasons or a cup."""

from collections import Counter
from datetime import datetime

import polars as pl

from prowess.analysis.simulation.teams import Teams
from prowess.model.errors import InvalidInputError
from prowess.systems.arguments import context_code


def still_to_play(
    fixtures: pl.DataFrame, so_far: pl.DataFrame, teams: Teams, since: datetime | None, competition: str | None
) -> tuple[pl.DataFrame, list[str]]:
    """The league's remaining fixtures, and a note on the others. `so_far` has the matches whose points count."""
    if since is None:
        return fixtures, []

    def meeting(sides: list[list[str]], date: datetime) -> object:
        # A list of fixtures often gives the time of day where the results do not.
        return frozenset(map(teams.key, sides)), date.astimezone(since.tzinfo).date()

    played = Counter(meeting(sides, date) for *sides, date in so_far["first", "second", "date"].rows())

    def why_left_out(sides: list[list[str]], date: datetime | None, context: str | None) -> str | None:
        if competition is not None and context and context_code(context) != context_code(competition):
            return "in another context"
        if date is None:
            return None
        if date < since:
            return f"from before {since:%Y-%m-%d}"
        if played[meeting(sides, date)] > 0:
            played[meeting(sides, date)] -= 1
            return "with a result in the history"
        return None

    reasons = [why_left_out(*fixture) for fixture in fixtures["sides", "date", "context"].rows()]
    left_out = ", ".join(f"{count:,} {reason}" for reason, count in Counter(filter(None, reasons)).items())
    if all(reasons):
        raise InvalidInputError(f"no fixture is left to play: there are {left_out}")
    remaining = fixtures.filter(pl.Series([reason is None for reason in reasons]))
    return remaining, [f"fixtures left out: {left_out}"] if left_out else []
