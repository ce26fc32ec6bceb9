"""Logs by team and opponent often list each match from both sides, and may spell an opponent's name in short."""

from difflib import SequenceMatcher

import polars as pl

from prowess.files.build.rows import Rows
from prowess.files.values.cells import quoted
from prowess.files.values.names import PlayerIndex

_ALIKE = 0.75
"""How much of two names must be the same for one to be a slip for the other."""
_MOST_SLIPS = 1000
_FEW_ROWS = 8


def without_mirrors(rows: Rows, duels: pl.DataFrame, index: PlayerIndex, is_log: bool) -> tuple[pl.DataFrame, bool]:
    """Leaves out each match's second row if matches are listed twice, and says whether they are. `a` keeps the log."""
    listed = (~rows.out | rows.unplayed) & duels["a"].is_not_null() & duels["b"].is_not_null()
    when = [key for key in ("date", "round") if key in duels]
    when += ["id"] if "id" in duels and duels["id"].is_duplicated().any() else []
    spellings = _other_spellings(duels.filter(listed), when, index)
    seen = _renamed(duels.filter(listed), spellings)
    again, expected = _second_rows(seen, when), int(seen["b"].is_in(seen["a"].implode()).sum())
    # Without dates, or outside a log, two different matches can look like one, so nearly all must come twice.
    if len(again) < 2 or 2 * len(again) < (0.97 if not is_log else 0.6 if "date" in when else 0.9) * expected:
        return duels, False
    if when and 2 * len(again) < seen.height and (slips := _slips(seen, when, index)):
        spellings |= slips
        again = _second_rows(_renamed(seen, slips), when)
    second = duels["row"].is_in(again.implode())
    rows.leave_out(second, "seen again from the other side")
    rows.unplayed &= ~second
    if spellings:
        names = index.names()
        shown = sorted((names[other], names[usual]) for other, usual in spellings.items())[:20]
        pairs = [f"{quoted(other)} is {quoted(usual)}" for other, usual in shown]
        rows.note(f"the matches show that {'; '.join(pairs)}")
    return _renamed(duels, spellings), True


def _renamed(duels: pl.DataFrame, spellings: dict[int, int]) -> pl.DataFrame:
    return duels.with_columns(pl.col("a", "b").replace(spellings)) if spellings else duels


def _second_rows(duels: pl.DataFrame, when: list[str]) -> pl.Series:
    upright = pl.col("a") < pl.col("b")
    seen = duels.select(
        *when,
        "row",
        upright=upright,
        low=pl.min_horizontal("a", "b"),
        high=pl.max_horizontal("a", "b"),
        won=pl.when(upright).then("score").otherwise(1 - pl.col("score")),
    )
    game = [*when, "low", "high", "won"]
    return seen.filter(~pl.struct(*game, nth=pl.int_range(pl.len()).over(*game, "upright")).is_first_distinct())["row"]


def _facing(duels: pl.DataFrame, when: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows as they stand, and as the opponent would have written them."""
    points = {"points_a": "points_b", "points_b": "points_a"} if "points_a" in duels else {}
    own = duels.select(*when, "score", *points, "a", "b")
    return own, own.with_columns(score=1 - pl.col("score"), a="b", b="a", **points)


def _other_spellings(duels: pl.DataFrame, when: list[str], index: PlayerIndex) -> dict[int, int]:
    """For each opponent who keeps no log, the keeper who is nobody's opponent and has the same matches."""
    own, turned = _facing(duels, when)
    strangers = own.filter(~pl.col("b").is_in(pl.col("a").implode())).unique().with_columns(rows=pl.len().over("b"))
    unseen = turned.filter(~pl.col("b").is_in(pl.col("a").implode())).unique()
    game = own.columns[:-2]
    # Matches between two such teams give no vote, so half of the rows are enough where dates pin them down.
    keys, share, fewest = [*game, "a"], 0.5 if when else 0.9, 2
    if when and "points_a" in duels and not own["b"].is_in(own["a"].implode()).any():
        # Every opponent has another name, such as a code, so the date and the score alone must tell.
        keys, share, fewest = game, 0.9, 4
        unseen = unseen.filter(pl.len().over(game) <= _FEW_ROWS)
    votes = strangers.join(unseen, keys, nulls_equal=True).group_by("b", "b_right", "rows").len()
    sure = votes.filter(pl.col("len") >= share * pl.col("rows"), pl.col("len") >= fewest)
    best = sure.filter(pl.col("len") == pl.col("len").max().over("b"))
    if best.is_empty():
        return {}
    # Teams with the same matches tie. They pair up in the order of their names, which short names tend to keep.
    names = index.names().str.to_lowercase()
    best = best.sort("len", names.gather(best["b"]), names.gather(best["b_right"]), descending=[True, False, False])
    found: dict[int, int] = {}
    taken = set()
    for stranger, keeper in best["b", "b_right"].rows():
        if stranger not in found and keeper not in taken:
            found[stranger] = keeper
            taken.add(keeper)
    return found


def _slips(duels: pl.DataFrame, when: list[str], index: PlayerIndex) -> dict[int, int]:
    """Names in no mirrored match, whose row differs from another lone row only by a few letters of that name."""
    own, turned = _facing(duels, when)
    settled = set(own.join(turned, own.columns, "semi", nulls_equal=True)["a"].unique())
    lone = [
        one.join(other, own.columns, "anti", nulls_equal=True, maintain_order="left")[:_MOST_SLIPS]
        for one, other in ((own, turned), (turned, own))
    ]
    pairs = lone[0].join(lone[1], own.columns[:-1], nulls_equal=True, maintain_order="left_right")
    pairs = pairs.select("b", "b_right").unique(maintain_order=True)
    if pairs.is_empty():
        return {}
    names = index.names()
    found: dict[int, int] = {}
    for one, other in pairs.rows():
        if (one in settled) != (other in settled) and SequenceMatcher(None, names[one], names[other]).ratio() >= _ALIKE:
            found |= {other: one} if one in settled else {one: other}
    return found
