"""Inside Prowess ids are text and dates are in UTC. Results give them back as they came."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import polars as pl

from prowess.engine.table import MatchTable
from prowess.model.times import Moment, to_datetime


def as_given(ids: pl.Series, kind: pl.DataType | None) -> pl.Series:
    """Ids in the integer type that a frame gave them, so that they can be joined with it."""
    if kind is None or ids.dtype != pl.String:
        return ids
    numbers = ids.cast(kind, strict=False)
    return numbers if numbers.cast(pl.String).equals(ids) else ids


def in_zone(moment: Moment, timezone: str) -> datetime:
    """A moment that a caller gave, in their time zone. One that names no zone is read in it."""
    zone = UTC if timezone == "UTC" else ZoneInfo(timezone)
    return to_datetime(moment, zone).astimezone(zone)


def in_callers_terms(frame: pl.DataFrame, table: MatchTable, timezone: str) -> pl.DataFrame:
    """A result with its players and matches `as_given`, and its dates in the caller's time zone."""
    kinds = dict.fromkeys(("player", "a", "b"), table.id_type) | {"match": table.match_id_type}
    ids = [as_given(frame[name], kind) for name, kind in kinds.items() if name in frame]
    return frame.with_columns(*ids, pl.selectors.datetime().dt.convert_time_zone(timezone))
