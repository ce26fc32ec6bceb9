"""Finds the groups of players who never meet, even through others."""

import polars as pl

from prowess.engine.table import MatchTable
from prowess.files.cells import positions
from prowess.files.rows import counted, quoted

_SHOWN = 3


def group_notes(table: MatchTable) -> list[str]:
    if table.seats is None:
        first, second = table.matches["a"], table.matches["b"]
        rated = None
    else:
        seats = table.seats.filter(~pl.col("guest")) if "guest" in table.seats else table.seats
        links = seats.select("player", next=pl.col("player").shift(-1))
        first, second = links.filter(seats["match"] == seats["match"].shift(-1))
        rated = seats["player"].unique() if seats.height < table.seats.height else None
    group = components(table.players.height, first, second)
    players = table.players.select("name", group=group)
    players = players if rated is None else players[rated.sort()]
    if players["group"].n_unique() <= 1:
        return []
    groups = (
        players.group_by("group").agg(pl.len(), pl.col("name").head(2)).sort("len", "group", descending=[True, False])
    )
    shown = [f"{size:,} with {' and '.join(map(quoted, names))}" for _, size, names in groups.head(_SHOWN).iter_rows()]
    more = f"; and {counted(groups.height - _SHOWN, 'smaller group')}" if groups.height > _SHOWN else ""
    return [
        f"the players form {groups.height:,} groups that never meet, so ratings cannot be compared between "
        f"groups: {'; '.join(shown)}{more}"
    ]


def components(count: int, first: pl.Series, second: pl.Series) -> pl.Series:
    """For each of `count` nodes, the lowest node that the edges link it to.

    A sample of the edges links most nodes, after which nearly all the others fall away in one pass.
    """
    root = positions(count)
    stride = len(first) // (2 * count + 1)
    if stride > 1:
        root = _linked(root, first.gather_every(stride), second.gather_every(stride))
    return _linked(root, first, second) if root.max() else root


def _linked(root: pl.Series, first: pl.Series, second: pl.Series) -> pl.Series:
    while True:
        first, second = root.gather(first), root.gather(second)
        apart = first != second
        if not apart.any():
            return root
        first, second = first.filter(apart), second.filter(apart)
        ascending = first < second
        edges = pl.DataFrame({"low": first.zip_with(ascending, second), "high": second.zip_with(ascending, first)})
        high, low = edges.group_by("high").min()
        root = root.clone().scatter(high, low)
        while not (jumped := root.gather(root)).equals(root):
            root = jumped
