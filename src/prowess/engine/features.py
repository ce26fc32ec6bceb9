"""What was known before each match, as rows for a model to train on.

Nothing here may tell a match's result: no column, and no order of columns or rows. A file of winners and losers would
give it away by who stands first, so there the sides are put in order of their names.
"""

from typing import Any

import polars as pl

from prowess.engine.fixtures import TEAM_JOINER, RatedFixture
from prowess.engine.table import UTC_TIME, MatchTable
from prowess.model.times import DAY, to_seconds
from prowess.rating import DEVIATION, VALUE

FIGURES = ("rating", "deviation", "games", "rest_days")


def seat_figures(table: MatchTable, steps: pl.DataFrame, earlier: pl.DataFrame | None) -> pl.DataFrame:
    """`FIGURES` for each participant.

    `steps` has a row for each, with `rating`, `deviation` and whether they were `rated`. `earlier` has each
    player's `games` and `last_played` from before the table's first match.
    """
    seats = table.participants.select("match", "side", "player", *(["row"] if _by_participant(table) else []))
    dates = table.matches.get_column("date", default=pl.repeat(None, len(table), dtype=UTC_TIME, eager=True))
    seats = seats.hstack(steps).with_columns(time=dates.gather(seats["match"]).dt.epoch("us") / 1e6)
    games = (pl.col("rated").cum_sum() - pl.col("rated")).over("player")
    last_played = pl.when("rated").then("time").shift().forward_fill().over("player")
    if earlier is not None:
        games = games + earlier["games"].gather(seats["player"])
        last_played = last_played.fill_null(earlier["last_played"].fill_nan(None).gather(seats["player"]))
    seats = seats.with_columns(games=games.cast(pl.Float64), rest_days=(pl.col("time") - last_played) / DAY)
    return seats.drop("time", "rated").with_columns(pl.col("rating", "deviation").fill_nan(None))


def features_of(
    table: MatchTable, seats: pl.DataFrame, matches: pl.DataFrame, unplayed: pl.DataFrame | None
) -> pl.DataFrame:
    """Lays the figures out as the input was.

    `seats` has `seat_figures` and each player's `name`. `matches` has `match`, `date` and the odds of each match.
    """
    rows = table.matches.get_column("row", default=pl.int_range(len(table), dtype=pl.UInt32, eager=True))
    if _by_participant(table):
        return _lined_up(_per_participant(seats, matches).with_columns(row=seats["row"]), table)
    if len(table) and seats["side"].max() != 1:
        # One row cannot hold a free-for-all, so each player gets one, under the match's label.
        order = {"row": rows.gather(seats["match"])}
        return _per_participant(seats, matches).with_columns(**order).sort("row", "player").drop("row")
    features = _per_match(seats, matches).with_columns(row=rows)
    if unplayed is not None:
        features = pl.concat([features, unplayed.select(features.columns)], how="vertical_relaxed")
    return _lined_up(_sides_by_name(features) if _winner_stands_first(table) else features, table)


def fixture_figures(line_ups: list[RatedFixture]) -> pl.DataFrame:
    """`FIGURES` for both sides of matches that are still to be played."""
    rows = []
    for number, (system, *sides, date, _, _) in enumerate(line_ups):
        for side, team in enumerate(sides):
            for player in team:
                row = player.to_row()
                system.referee.arrive(system, [*system.learnt], row, to_seconds(date))
                rest = date and player.last_played and (date - player.last_played).total_seconds() / DAY
                rows.append((number, side, row[VALUE], row[DEVIATION], player.games, rest))
    schema: dict[str, Any] = {"match": pl.UInt32, "side": pl.UInt32} | dict.fromkeys(FIGURES, pl.Float64)
    return _side_figures(pl.DataFrame(rows, schema, orient="row"))


def side_names(seats: pl.DataFrame, side: int) -> pl.Series:
    """For each match, that side's players as one text."""
    members = seats.filter(pl.col("side") == side)
    if members["match"].is_unique().all():
        return members["name"]
    return members.group_by("match", maintain_order=True).agg(pl.col("name").str.join(TEAM_JOINER))["name"]


def _by_participant(table: MatchTable) -> bool:
    return table.seats is not None and "row" in table.seats


def _winner_stands_first(table: MatchTable) -> bool:
    """The reader judges files and frames. `Match` objects are often listed from first place down, with no home side."""
    if table.sides_by_result or table.seats is None or table.matches["home"].any():
        return table.sides_by_result
    behind = table.seats["rank"].diff().filter((table.seats["side"] == 1) & (table.seats["side"].shift() == 0))
    return (behind > 0).any() and not (behind < 0).any()


def _per_match(seats: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
    named = matches.select("match", "date", a=side_names(seats, 0), b=side_names(seats, 1))
    return named.hstack(_side_figures(seats)).hstack(matches["win", "draw", "loss"])


def _side_figures(seats: pl.DataFrame) -> pl.DataFrame:
    """A row per match with each figure for both sides. A team's is its members' mean, and so is its deviation."""
    deviation = (pl.col("deviation") ** 2).sum().sqrt() / pl.col("deviation").count()
    sides = {}
    for side, letter in enumerate("ab"):
        members = seats.filter(pl.col("side") == side)
        if not members["match"].is_unique().all():
            means = pl.col("rating", "games", "rest_days").mean()
            members = members.group_by("match", maintain_order=True).agg(means, deviation=deviation.fill_nan(None))
        sides[letter] = members
    return pl.DataFrame({f"{name}_{letter}": sides[letter][name] for name in FIGURES for letter in sides})


def _per_participant(seats: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
    """Each player's own side's odds, which a free-for-all does not have."""
    own = matches[seats["match"]].with_columns(seats["side"], *seats[FIGURES], player=seats["name"])
    return own.select("match", "date", "player", *FIGURES, *_odds_turned(pl.col("side") == 1)).fill_nan(None)


def _odds_turned(turned: pl.Expr) -> list[pl.Expr]:
    return [_swapped(turned, "win", "loss"), pl.col("draw"), _swapped(turned, "loss", "win")]


def _swapped(turned: pl.Expr, column: str, other: str) -> pl.Expr:
    return pl.when(turned).then(other).otherwise(column).alias(column)


def _sides_by_name(features: pl.DataFrame) -> pl.DataFrame:
    turned = pl.col("a") > pl.col("b")
    pairs = [("a", "b"), ("win", "loss"), *((f"{name}_a", f"{name}_b") for name in FIGURES)]
    return features.with_columns(
        _swapped(turned, *pair) for one, other in pairs for pair in ((one, other), (other, one))
    )


def _lined_up(features: pl.DataFrame, table: MatchTable) -> pl.DataFrame:
    """A row for each row of the input. One that is no match, such as a walkover, is all null."""
    count = table.input_rows if table.input_rows is not None else len(features)
    every = pl.DataFrame({"row": pl.int_range(count, dtype=pl.UInt32, eager=True)})
    return every.join(features, "row", "left", maintain_order="left").drop("row")
