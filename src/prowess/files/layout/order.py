"""Tells whether the order of a history's sides means home and away, and whether the order of its rows means time."""

from itertools import pairwise
from math import sqrt
from random import Random

import polars as pl

from prowess.engine.table import MatchTable

_STRETCHES, _STRETCH = 8, 60
_GROUPED = 0.65
"""Games in pairs repeat half of the rows, and series of up to three games nearly as many as this."""
_FEWEST_ROWS = 20


def winner_stands_first(wins: int, losses: int, named_home: bool) -> bool:
    """Whether the first side wins more often than any advantage explains, as when the winner types the row.

    Home sides seldom win three in four of the decided matches. Headings such as Home get the benefit of the doubt.
    """
    decided, most = wins + losses, max(wins, losses)
    beyond_chance = most - 0.6 * decided > 2 * sqrt(0.24 * decided)
    return not losses or (beyond_chance and most >= (0.9 if named_home else 0.75) * decided)


def is_grouped(table: MatchTable) -> bool:
    """Whether the matches are listed pair by pair or player by player, so that their order is not that of play.

    Rematches and a winner who stays on make short runs of rows. Grouping makes long ones, which a shuffle breaks up.
    """
    if len(table) < _FEWEST_ROWS:
        return False
    if table.seats is None:
        a, b = table.matches["a"], table.matches["b"]
    else:
        side = table.seats["side"]
        a, b = [table.seats["player"].filter((side == n) & side.ne_missing(side.shift())) for n in (0, 1)]
    # A few stretches from all over the history stand for the whole.
    starts = range(0, len(table), max(_STRETCH, len(table) // _STRETCHES))
    pairs = [pair for at in starts for pair in zip(a[at : at + _STRETCH], b[at : at + _STRETCH], strict=True)]
    for at, players in enumerate((a, b)):
        if 2 * sum(one[at] == other[at] for one, other in pairwise(pairs)) > len(pairs) and _is_in_blocks(players):
            return True
    if table.seats is not None or max(found := _runs(pairs)) <= _GROUPED:
        return False
    return any(
        own - by_chance > _GROUPED
        for own, by_chance in zip(found, _runs(Random(0).sample(pairs, len(pairs))), strict=True)
    )


def _runs(pairs: list[tuple[int, int]]) -> tuple[float, float]:
    """The share of rows that repeat the pair above, and of those with a player who is in all three rows above."""
    rows = list(map(set, pairs))
    same_pair = sum(one == other for one, other in pairwise(rows))
    same_player = sum(
        bool(a & b and a & b & c & d) for a, b, c, d in zip(rows, rows[1:], rows[2:], rows[3:], strict=False)
    )
    return same_pair / len(rows), same_player / len(rows)


def _is_in_blocks(players: pl.Series) -> bool:
    """Whether each of several players has one block of rows, and does not come back after it."""
    blocks, count = players.rle().len(), players.n_unique()
    return count > 2 and blocks <= 1.1 * count and len(players) >= 2.5 * blocks
