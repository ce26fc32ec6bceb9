"""Players' badges on a ranked ladder, and where its tiers begin."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from math import inf, isnan, nan, nextafter
from typing import Any

from prowess.analysis.tiers import Badge, RatedGame, TierPolicy
from prowess.model.errors import InvalidInputError
from prowess.queries.source import Account, HistoryStep, Place, RatingTable, Source


@dataclass(frozen=True, slots=True)
class Tier:
    """`floor` is the rating at which a tier begins now: None for the lowest, and for one that nobody has reached.

    `players` counts the ranked players whose rating lies in it, whatever placement, protection or decay show.
    """

    name: str
    floor: float | None
    players: int


@dataclass(frozen=True, slots=True)
class TierTable:
    """A ladder's tiers from the lowest up, and its `policy` as `TierPolicy.to_dict` gives it."""

    policy: dict[str, Any]
    tiers: list[Tier]


def tier_table(source: Source) -> TierTable:
    if source.info.ranked is None:
        raise InvalidInputError(f"the ladder {source.info.name!r} has no tiers: turn on its `ranked` setting first")
    policy, table = TierPolicy.from_dict(source.info.ranked), source.table
    floors = floors_in(policy, table)
    reachable = [floor for floor in floors if floor < inf]
    at_least = table.count_before([Place(False, -nextafter(floor, -inf)) for floor in reachable])
    counts = [table.ranked, *at_least] + [0] * (len(floors) - len(reachable) + 1)
    shown = [None, *[floor if floor < inf else None for floor in floors]]
    rows = zip(policy.tiers, shown, pairwise(counts), strict=True)
    return TierTable(policy.to_dict(), [Tier(name, floor, more - fewer) for name, floor, (more, fewer) in rows])


def badges(source: Source, table: RatingTable, accounts: Sequence[Account]) -> list[Badge | None]:
    """Each player's badge at the table's moment. It is None on a ladder without tiers, and for a banned player.

    The `table` must be the whole one, since tiers by percentile depend on everyone in it.
    """
    if source.info.ranked is None or not accounts:
        return [None] * len(accounts)
    policy = TierPolicy.from_dict(source.info.ranked)
    now = table.moment.timestamp() if table.moment else nan
    floors, until = floors_in(policy, table), inf if table is source.table else now
    games = _latest_games(source, [account.player for account in accounts], policy.games_needed, until)
    return [
        None if account.status == "banned" else policy.badge(account.player, played, floors, now)
        for account, played in zip(accounts, games, strict=True)
    ]


def floors_in(policy: TierPolicy, table: RatingTable) -> list[float]:
    return policy.floors(table.system, table.ranked, lambda position: table.page(position, 1)[0].rating.value)


def _latest_games(source: Source, players: Sequence[str], count: int, until: float) -> list[list[RatedGame]]:
    """Each player's last `count` rated games up to a time, within the season of that time, oldest first."""
    found = []
    for player, page in zip(players, source.steps(players, count, None), strict=True):
        steps, limit = page, count
        # Steps that are too late or rated nobody take up room, so a longer history may have to be read.
        while len(page) == limit and _may_have_more(steps, count, until):
            limit *= 4
            (page,) = source.steps([player], limit, steps[-1].position)
            steps = steps + page
        games = [RatedGame(step.time, step.after) for step in _of_season(steps, until) if step.rated]
        found.append(games[:count][::-1])
    return found


def _of_season(steps: list[HistoryStep], until: float) -> list[HistoryStep]:
    """The matches up to a time, back to the start of their season."""
    return list(takewhile(lambda step: step.kind == "match", _up_to(steps, until)))


def _up_to(steps: list[HistoryStep], until: float) -> list[HistoryStep]:
    return [step for step in steps if isnan(step.time) or step.time <= until]


def _may_have_more(steps: list[HistoryStep], count: int, until: float) -> bool:
    season = _of_season(steps, until)
    return len(season) == len(_up_to(steps, until)) and sum(step.rated for step in season) < count
