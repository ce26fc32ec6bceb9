"""Which rows of a file are games that were also typed in, so that they do not count twice."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from datetime import date, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from prowess.ladder.instants import BEGINNING, DAY, datetime_of
from prowess.ladder.records import UNDATED, VOIDED, StoredMatch
from prowess.ladder.store.handle import Store
from prowess.model.match import Match

NEAR = 3 * DAY
"""How far apart a row and its typed-in match can be: a day's delay, the day itself, and two time zones."""


class Lookalike(NamedTuple):
    """A typed-in match that a row may be. It is `likely` if they are dated the same day."""

    match: StoredMatch
    likely: bool


def find_lookalikes(
    rows: Mapping[int, StoredMatch], typed: Iterable[StoredMatch], file_zone: ZoneInfo, ladder_zone: ZoneInfo
) -> dict[int, Lookalike]:
    """Pairs rows with matches, one to one. Both must have their players by account."""
    waiting: dict[tuple[Hashable, date | None], list[int]] = defaultdict(list)
    for row, match in rows.items():
        waiting[_finish(match), None if match.flags & UNDATED else _day(match, file_zone)].append(row)
    found: dict[int, Lookalike] = {}
    left = list(typed)
    # A game may be typed in after midnight or the next morning, and a row may have no date.
    for days_late in (0, 1, None):
        unpaired = []
        for match in left:
            day = None if days_late is None else _day(match, ladder_zone) - timedelta(days=days_late)
            alike = waiting.get((_finish(match), day), [])
            # Of a growing file with no dates, the last rows are the recent games.
            fitting = (row for row in (alike if day else reversed(alike)) if say_the_same(rows[row], match))
            if (fit := next(fitting, None)) is None:
                unpaired.append(match)
            else:
                alike.remove(fit)
                found[fit] = Lookalike(match, days_late == 0)
        left = unpaired
    return dict(sorted(found.items()))


def find_imported(store: Store, match: Match, since: int = BEGINNING) -> str | None:
    """The id of an imported match that this one, about to be typed in, may be. Imports before `since` are left out."""
    roster, seats = store.roster, match.seats(store.roster.key)
    numbers = [player.number for player in roster.find([seat.name for seat in seats]) if player]
    if len(numbers) < len(seats):
        return None

    def by_account(stored: StoredMatch) -> StoredMatch:
        roster.load_numbers(stored.players)
        return stored.with_players(lambda number: roster.account(number).number)

    typed = by_account(StoredMatch.of(match, seats, numbers, store.now, 0))
    imports = [each for each in store.events.imports() if each.date >= since]
    for file in reversed(imports):
        start, end = max(file.earliest, typed.date - NEAR), min(file.latest, typed.date + NEAR)
        rows = {
            row.number: by_account(row)
            for row in (store.log.between((start, 0), (end + 1, 0)) if start <= end else ())
            if file.added(row) and row.size == typed.size and not row.flags & VOIDED
        }
        zones = ZoneInfo(file.zone), ZoneInfo(store.head.rules.timezone)
        for number in find_lookalikes(rows, [typed], *zones):
            return rows[number].id
    return None


def say_the_same(row: StoredMatch, match: StoredMatch) -> bool:
    """Whether the same sides took the same places, with the same points if both give any."""
    return _finish(row) == _finish(match) and (not row.points or not match.points or _scores(row) == _scores(match))


def _finish(match: StoredMatch) -> Hashable:
    return frozenset((place, players) for place, _, players in _sides(match))


def _scores(match: StoredMatch) -> Hashable:
    return frozenset((points, players) for _, points, players in _sides(match))


def _sides(match: StoredMatch) -> list[tuple[float, float, frozenset[int]]]:
    return [(place, points, frozenset(player for player, _ in seats)) for place, points, seats in match.lineup()]


def _day(match: StoredMatch, zone: ZoneInfo) -> date:
    return datetime_of(match.date).astimezone(zone).date()
