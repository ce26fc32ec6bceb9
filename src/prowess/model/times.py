"""Moments in time. Inside Prowess they are seconds since 1970 in UTC, and NaN when unknown."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from math import isnan, nan

from prowess.model.errors import InvalidInputError, nearest

Moment = datetime | date | str | float
"""A datetime or date, ISO 8601 text, or seconds since 1970. With no time zone, it is in UTC."""

DAY = 86_400.0
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_datetime(moment: Moment, zone: tzinfo = UTC) -> datetime:
    """The moment in UTC. One that names no time zone is read in `zone`, and a bare date is its midnight there."""
    try:
        # NumPy's datetime64 and pandas's NaT are told by their text, so that neither need be imported.
        if isinstance(moment, str) or type(moment).__name__ in ("datetime64", "NaTType"):
            moment = datetime.fromisoformat(str(moment).strip())
        if isinstance(moment, datetime):
            return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
        if isinstance(moment, date):
            return datetime(moment.year, moment.month, moment.day, tzinfo=zone).astimezone(UTC)
        return _EPOCH + timedelta(seconds=float(moment))
    except (ValueError, TypeError, OverflowError):
        raise InvalidInputError(f"{moment!r} is not a date: write it as 2024-03-02 or 2024-03-02T18:30") from None


def to_seconds(moment: Moment | None) -> float:
    return nan if moment is None else to_datetime(moment).timestamp()


def from_seconds(seconds: float) -> datetime | None:
    return None if isnan(seconds) else _EPOCH + timedelta(0, float(seconds))


def checked_zone(name: str) -> str:
    """The name, refused unless it is that of a time zone, such as Europe/Warsaw."""
    from zoneinfo import ZoneInfo, available_timezones  # Most commands name no zone, and start sooner without it.

    try:
        return ZoneInfo(name).key
    except (LookupError, ValueError, TypeError, OSError):
        hint = nearest(str(name), available_timezones())
        raise InvalidInputError(f"there is no time zone {name!r}: give a name such as Europe/Warsaw.{hint}") from None
