"""Which results may be the very game that is about to be entered."""

from collections.abc import Callable, Collection
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from prowess.ladder import Ladder
from prowess.ladder.instants import instant_of
from prowess.model.match import Match

Key = Callable[[str], str]


def days_around(day: date, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """From the start of the day before to the end of the day after, since a game may be typed in the next morning."""
    midnight = datetime.combine(day, time.min, zone)
    return midnight - timedelta(days=1), midnight + timedelta(days=2)


def among_the_same_players(
    ladder: Ladder, match: Match, ids: Collection[str], start: datetime, end: datetime
) -> set[str]:
    """Those of the ids whose matches were played in that time, by the players of this one."""
    if not ids:
        return set()
    with ladder.reading() as source:
        roster = source.store.roster

        def accounts(numbers: Collection[int]) -> set[int]:
            roster.load_numbers(numbers)
            return {roster.account(number).number for number in numbers}

        named = roster.find([name for side in match.sides for name in side])
        players = accounts([player.number for player in named if player])
        rows = source.store.log.between((instant_of(start), 0), (instant_of(end), 0))
        return {row.id for row in rows if row.id in ids and accounts(row.players) == players}


def same_sides(one: Match, other: Match, key: Key) -> bool:
    return set(_sides(one, key)) == set(_sides(other, key))


def same_result(one: Match, other: Match, key: Key) -> bool:
    """Whether the same sides finished in the same order, with the same points if both give any."""
    scored = bool(one.points and other.points)

    def finish(match: Match) -> set[object]:
        places = {rank: place for place, rank in enumerate(sorted(set(match.ranks)))}
        points = match.points if scored and match.points else [0.0] * len(match.sides)
        return set(zip(_sides(match, key), map(places.get, match.ranks), points, strict=True))

    return finish(one) == finish(other)


def _sides(match: Match, key: Key) -> list[frozenset[str]]:
    return [frozenset(map(key, side)) for side in match.sides]
