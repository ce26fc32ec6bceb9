"""Time as a ladder stores it: whole microseconds since 1970, which order and compare exactly."""

from datetime import UTC, datetime, timedelta

from prowess.model.errors import InvalidInputError
from prowess.model.times import Moment, to_datetime

SECOND = 1_000_000
DAY = 86_400 * SECOND
BEGINNING, END = -(2**62), 2**62
MAX_SKEW = 300 * SECOND
"""How far a reporter's clock may run ahead of ours."""
_FURTHEST_EAST = 14 * 3600 * SECOND
"""How long before midnight in UTC a day can begin somewhere."""

Position = tuple[int, int]
"""A place in the rated order: an instant, then a match's number. Number 0 is a season or a start."""

START: Position = (BEGINNING, 0)
FIRST: Position = (BEGINNING, 1)
"""After the starting points, and before every match."""
LAST: Position = (END, 0)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def instant_of(moment: Moment) -> int:
    return (to_datetime(moment) - _EPOCH) // _MICROSECOND


def datetime_of(instant: int) -> datetime:
    return _EPOCH + instant * _MICROSECOND


def iso(instant: int) -> str:
    return datetime_of(instant).isoformat()


def check_past(instant: int, now: int, what: str) -> int:
    # A day with no time is stored as its midnight in UTC, and is today in the east before that.
    if instant > now + (MAX_SKEW if instant % DAY else _FURTHEST_EAST):
        raise InvalidInputError(
            f"{what} is dated {datetime_of(instant):%Y-%m-%d %H:%M} UTC, which is in the future "
            f"(it is now {datetime_of(now):%Y-%m-%d %H:%M} UTC)"
        )
    return instant


def cursor_of(position: Position) -> str:
    return f"{position[0]}_{position[1]}"


def position_of(cursor: str | None) -> Position:
    """Where a page of older things starts; with no cursor, after everything."""
    if cursor is None:
        return LAST
    try:
        date, number = map(int, cursor.split("_"))
        if abs(date) <= END and 0 <= number < 2**32:
            return date, number
    except (ValueError, AttributeError):
        pass
    raise InvalidInputError(f"{cursor!r} is not the `next` of an earlier page")
