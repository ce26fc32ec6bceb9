"""Logs by team and opponent often list each match from both sides, and may spell an opponent's name in short."""

import polars as pl

from prowess.files.build.rows import Rows
from prowess.files.values.cells import quoted
from prowess.files.values.names import PlayerIndex


def without_mirrors(rows: Rows, duels: pl.DataFrame, index: PlayerIndex, is_log: bool) -> tuple[pl.DataFrame, bool]:
    """Leaves out each match's second row if matches are listed twice, and says whether they are. `a` keeps the log."""
    listed = (~rows.out | rows.unplayed) & duels["a"].is_not_null() & duels["b"].is_not_null()
    when = [key for key in ("date", "round") if key in duels] + ["id"] * (
        "id" in duels and duels["id"].is_duplicated().any()
    )
    spellings = _other_spellings(duels.filter(listed), when)
    renamed = duels.with_columns(pl.col("b").replace(spellings["b"], spellings["a"]))
    upright = pl.col("a") < pl.col("b")
    seen = renamed.filter(listed).select(
        *when,
        "row",
        upright=upright,
        low=pl.min_horizontal("a", "b"),
        high=pl.max_horizontal("a", "b"),
        won=pl.when(upright).then("score").otherwise(1 - pl.col("score")),
    )
    game = [*when, "low", "high", "won"]
    again = seen.filter(~pl.struct(*game, nth=pl.int_range(pl.len()).over(*game, "upright")).is_first_distinct())["row"]
    keepers = pl.when("upright").then("low").otherwise("high").implode()
    expected = seen.select((pl.col("low").is_in(keepers) & pl.col("high").is_in(keepers)).sum()).item()
    # Without dates, or outside a log, two different matches can look like one, so nearly all must come twice.
    if len(again) < 2 or 2 * len(again) < (0.97 if not is_log else 0.6 if "date" in when else 0.9) * expected:
        return duels, False
    second = duels["row"].is_in(again.implode())
    rows.leave_out(second, "seen again from the other side")
    rows.unplayed &= ~second
    if spellings.height:
        pairs = zip(index.spelt(spellings["b"][:20]), index.spelt(spellings["a"][:20]), strict=True)
        rows.note(f"the matches show that {'; '.join(f'{quoted(short)} is {quoted(full)}' for short, full in pairs)}")
    return renamed, True


def _other_spellings(duels: pl.DataFrame, when: list[str]) -> pl.DataFrame:
    """Pairs of `b`, an opponent who keeps no log, and `a`, a keeper who is nobody's opponent, with the same matches."""
    points = [f"points_{side}" for side in "ab" if "points_a" in duels]
    strangers = duels.filter(~pl.col("b").is_in(pl.col("a").implode())).select("b", *when, "score", *points, met="a")
    unseen = duels.filter(~pl.col("a").is_in(pl.col("b").implode())).select(
        "a", *when, 1 - pl.col("score").alias("x"), *points[::-1], met="b"
    )
    unseen.columns = ["a", *strangers.columns[1:]]
    strangers = strangers.unique().with_columns(rows=pl.len().over("b"))
    votes = strangers.join(unseen.unique(), unseen.columns[1:], nulls_equal=True).group_by("a", "b", "rows").len()
    # Matches between two such teams give no vote, so half of the rows are enough where dates pin them down.
    sure = votes.filter(pl.col("len") >= (0.5 if when else 0.9) * pl.col("rows"), pl.col("len") > 1)
    return (
        sure.sort("len", "a", "b", descending=True)
        .unique("b", keep="first", maintain_order=True)
        .unique("a", keep="first", maintain_order=True)
    )
