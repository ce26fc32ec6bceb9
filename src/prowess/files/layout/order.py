"""Tells whether the order of a history's sides means home and away, and whether the order of its rows means time."""

from itertools import pairwise
from math import sqrt

import polars as pl

from prowess.engine.table import MatchTable

_ROWS_JUDGED = 2_000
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
    head = table.head(_ROWS_JUDGED)
    if len(head) < _FEWEST_ROWS:
        return False
    if head.seats is None:
        a, b = head.matches["a"].to_list(), head.matches["b"].to_list()
    else:
        leaders = head.seats.filter(pl.col("side") < 2).unique(["match", "side"], keep="first", maintain_order=True)
        a, b = leaders["player"][::2].to_list(), leaders["player"][1::2].to_list()
    pairs = [{one, other} for one, other in zip(a, b, strict=True)]
    half = len(pairs) // 2
    dealt = [pair for halves in zip(pairs[:half], reversed(pairs[half:]), strict=False) for pair in halves]
    if any(_is_in_blocks(column) for column in (a, b)):
        return True
    same_pair, same_player = (one - other for one, other in zip(_runs(pairs), _runs(dealt), strict=True))
    return head.seats is None and (same_pair > 0.7 or same_player > 0.7)


def _runs(pairs: list[set[int]]) -> tuple[float, float]:
    """The share of rows that repeat the pair above, and of those with a player who is in all three rows above."""
    same_pair = sum(pair == above for above, pair in pairwise(pairs))
    same_player = sum(bool(a & b & c & d) for a, b, c, d in zip(pairs, pairs[1:], pairs[2:], pairs[3:], strict=False))
    return same_pair / len(pairs), same_player / len(pairs)


def _is_in_blocks(players: list[int]) -> bool:
    """Whether each of several players has one block of rows, and does not come back after it."""
    blocks = 1 + sum(one != other for one, other in pairwise(players))
    return len(set(players)) > 2 and blocks <= 1.1 * len(set(players)) and len(players) >= 2.5 * blocks
