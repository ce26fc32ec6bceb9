"""Finds the groups of players who never meet, even through others."""

import polars as pl

from prowess.engine.table import MatchTable
from prowess.files.values.cells import counted, positions, quoted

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

    A sample of three edges for each node links nearly all of them, which leaves little to do for the other edges.
    """
    root = positions(count)
    if (stride := len(first) // (3 * count + 1)) > 1:
        root = _linked(root, first.gather_every(stride), second.gather_every(stride))
    return _linked(root, first, second) if root.max() else root


def _linked(root: pl.Series, first: pl.Series, second: pl.Series) -> pl.Series:
    while True:
        ends = pl.DataFrame({"one": root.gather(first), "other": root.gather(second)})
        ends = ends.filter(ends["one"] != ends["other"])
        if ends.is_empty():
            return root
        first, second = ends.select(low=pl.min_horizontal(pl.all()), high=pl.max_horizontal(pl.all()))
        high, low = pl.DataFrame([first, second]).group_by("high").min()
        root = root.clone().scatter(high, low)
        while not (jumped := root.gather(root)).equals(root):
            root = jumped
