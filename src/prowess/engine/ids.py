"""Ids are text inside Prowess, and go back out in the type in which they came."""

import polars as pl


def as_given(ids: pl.Series, kind: pl.DataType | None) -> pl.Series:
    """Ids in the integer type that a frame gave them, so that they can be joined with it."""
    if kind is None or ids.dtype != pl.String:
        return ids
    numbers = ids.cast(kind, strict=False)
    return numbers if numbers.cast(pl.String).equals(ids) else ids
