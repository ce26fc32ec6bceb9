"""The sides of a coming match, as a table."""

from typing import Any

import polars as pl

from prowess.rating import Odds


def sides_frame(names: list[list[Any]], means: list[float], chances: list[float], odds: Odds | None) -> pl.DataFrame:
    frame = pl.DataFrame({"players": names, "rating": means, "chance": chances})
    return frame if odds is None else frame.hstack(pl.DataFrame([odds[:], odds[::-1]], odds._fields, orient="row"))
