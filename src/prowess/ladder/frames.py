"""A whole ladder as Polars frames."""

import numpy as np
import polars as pl

from prowess.engine.table import UTC_TIME, MatchTable
from prowess.ladder.bulk import Columns, Corrected
from prowess.ladder.instants import END, FIRST, LAST
from prowess.ladder.trails import Step
from prowess.ladder.view import View
from prowess.queries.results import Standing
from prowess.rating import DEVIATION, VALUE
from prowess.systems.conduct import GUEST

_STANDINGS = pl.Schema(
    {"rank": pl.Int64, "player": pl.String, "rating": pl.Float64, "deviation": pl.Float64}
    | dict.fromkeys(("games", "wins", "draws", "losses"), pl.Int64)
    | {"provisional": pl.Boolean, "last_played": UTC_TIME, "bombs": pl.Int64, "name": pl.String}
)


def standings_frame(rows: list[Standing], bombs: bool) -> pl.DataFrame:
    """The columns of a replay's standings, and `name` if anyone has a display name."""
    frame = pl.DataFrame({name: [getattr(row, name) for row in rows] for name in _STANDINGS}, _STANDINGS)
    named = (frame["name"] != frame["player"]).any()
    return frame.drop(name for name, shown in (("name", named), ("bombs", bombs)) if not shown)


def corrected_table(view: View) -> MatchTable:
    return _corrected(view).table(view.settings.exact_names)


def history_frame(view: View) -> pl.DataFrame:
    corrected = _corrected(view)
    table, (matches, _, seats) = corrected.table(view.settings.exact_names), corrected.columns
    match = corrected.columns.match_of_seat
    participants = pl.DataFrame(
        {
            "match": table.matches["id"].gather(match),
            "date": table.matches["date"].gather(match),
            "player": table.players["name"].gather(corrected.players),
            "id": np.array([member.id for member in corrected.members], np.int64)[corrected.players],
            "number": matches["number"].gather(match),
        }
    ).filter(seats["marks"] & GUEST == 0)
    return participants.join(_steps(view), ["id", "number"], maintain_order="left").drop("id", "number")


def _corrected(view: View) -> Corrected:
    return Corrected.of(view, Columns.from_rows(view.log.between(FIRST, LAST, END)))


def _steps(view: View) -> pl.DataFrame:
    runs = list(view.trails.everyones(view.roster))
    size, at = view.trails.size, Step._fields.index
    steps = np.frombuffer(b"".join([run[1] for run in runs]), "<f8").reshape(-1, size // 8)
    columns = {
        "id": np.array([run[0] for run in runs], np.int64).repeat([len(run[1]) // size for run in runs]),
        "number": steps.view("<i8")[:, at("number")],
        "drift": steps[:, at("drift")],
        "before": steps[:, at("before")],
        "after": steps[:, at("row") + VALUE],
        "deviation": steps[:, at("row") + DEVIATION],
    }
    frame = pl.DataFrame({name: np.ascontiguousarray(values) for name, values in columns.items()})
    if not view.settings.resets:
        return frame
    played = frame.filter(pl.col("number") > 0)
    return played.with_columns(drift=(pl.col("before") - pl.col("after").shift().over("id")).fill_null(pl.col("drift")))
