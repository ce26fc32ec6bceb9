"""Tells where one cell holds several players: team-mates, both sides, or a whole list."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import polars as pl

from prowess.files.grid import SAMPLE_ROWS, Grid
from prowess.files.layout.model import Layout
from prowess.files.limits import check_width
from prowess.files.values.cells import Distinct, as_text, plain
from prowess.files.words import NOUNS, OPPONENTS, is_known, squashed

_JOINING = (" & ", "&", " and ", " und ", " y ", " et ", " e ")
_SEPARATORS = ("/", "+", ",", ";", "|", "、", *_JOINING[1:])
_IN_NAMES = (" - ", "-", " ")
"""Marks that more often stand inside one name."""
_PAIRING = r"(?i)^(?P<a>.+?)(?: (?:vs?\.?|versus|[-–]) |_vs_)(?P<b>.+)$"
_LIST_ITEM = r"""'[^']*'|"[^"]*"|[^\s,\[\]][^,\[\]]*"""


def with_team_separator(layout: Layout, frame: pl.DataFrame) -> Layout:
    """Cells are teams if teams meet teams, and their members also play alone or with others."""
    columns = [column for side in layout.sides for column in side] or layout.columns["player"][-1:]
    if not layout.sides and not any(
        mark in str(cell) for cell in frame[columns[0]][:SAMPLE_ROWS] for mark in _SEPARATORS
    ):
        return layout
    seats = Distinct.sharing([frame[column] for column in columns])
    names = seats[0].values
    marked = names.filter(names.str.contains_any(list(_SEPARATORS)))
    for mark in _SEPARATORS if len(marked) else ():
        if not marked.str.contains(mark, literal=True).any():
            continue
        has_mark = names.str.contains(mark, literal=True)
        at = pl.select(pl.any_horizontal(seat.where(has_mark) for seat in seats)).to_series().arg_true()[:1000]
        rows = zip(*[names.gather(seat.codes.gather(at)) for seat in seats], strict=True)
        matches = [[[plain(name) for name in cell.split(mark)] for cell in row if cell] for row in rows]
        # A country may be called Serbia & Montenegro, so one such name among singles proves nothing.
        between_teams = sum(sum(len(team) > 1 for team in teams) > 1 for teams in matches)
        if has_mark.sum() < 3 and 2 * between_teams <= len(matches):
            continue
        if _are_teams(matches, {plain(name) for name in names.filter(~has_mark)}, mark):
            return _split_at(layout, mark)
        if has_mark.sum() > 0.9 * len(names) - 1 and (mark != "," or "team" in columns[0].lower()):
            advice = f"each cell is one player; if {mark} stands between team-mates, give --team-separator '{mark}'"
            return replace(layout, remarks=(*layout.remarks, advice))
    some = names.gather(pl.concat(seat.codes[:1000] for seat in seats).unique()).to_list() if layout.sides else []
    return next((_split_at(layout, mark) for mark in _IN_NAMES if _are_mixed_freely(some, mark)), layout)


def _split_at(layout: Layout, mark: str) -> Layout:
    remark = f"{mark.strip() or mark!r} stands between team-mates"
    return replace(layout, team_separator=mark, remarks=(*layout.remarks, remark))


def _are_mixed_freely(names: list[str], mark: str) -> bool:
    """Whether a few words make up many cells, and most come both first and last, as no first names and surnames do."""
    teams = [parts for name in names if len(parts := name.split(mark)) > 1]
    members = {part for team in teams for part in team}
    swapping = {team[0] for team in teams} & {part for team in teams for part in team[1:]}
    lettered = all(part[:1].isalpha() and len(part) > 1 for part in members)
    return lettered and len(teams) > max(1.5 * len(members), len(names) / 2) and len(swapping) > 0.6 * len(members)


def _are_teams(matches: list[list[list[str]]], singles: set[str], mark: str) -> bool:
    """The parts of `Roy, Chloé` or `maker/model` keep their places, and can stand on both sides of one match."""
    clashes = sum(
        len({name for team in teams for name in team}) < sum(len(set(team)) for team in teams) for teams in matches
    )
    teams = {tuple(team) for one in matches for team in one if len(team) > 1}
    partners = Counter(name for team in {frozenset(team) for team in teams} for name in team)
    swapping = {team[0] for team in teams} & {name for team in teams for name in team[1:]}
    familiar = [
        name for name in partners if name in singles or (partners[name] > 1 and (name in swapping or mark in _JOINING))
    ]
    return clashes <= len(matches) / 20 and len(familiar) >= max(2, len(partners) / 2)


def with_saved_lists_spread(grid: Grid, expected: Collection[str]) -> Grid:
    """Spreads lists that were saved as text, as pandas does in CSV, over the columns name.1, name.2 and so on."""
    for column, cells in list(grid.head.items()):
        wanted = is_known(column) or plain(column) in expected
        if wanted and _mostly(cells, r"\[.+\]$", 1) and _mostly(cells, r"""\[(?:['"].*['"]|.*,.*)\]$"""):
            items = _whole(grid, column).str.extract_all(_LIST_ITEM)
            grid = _spread(grid, column, items.list.eval(pl.element().str.strip_chars("'\" ")))
    return grid


def with_cells_spread(grid: Grid) -> Grid:
    """Spreads `Ann v Ben`, `Ann > Ben > Cy` or lists such as `Ann; Ben; Cy` over a column for each side."""
    for column, cells in grid.head.items():
        listed = [mark for mark in ";|," if squashed(column) in NOUNS["order"] and _mostly(cells, rf"\D.*[{mark}]")]
        if _mostly(cells, r"[^<>]*[^\W\d][^<>]*(?<![-=])>[^<]*\w"):
            return _with_places(grid, column, _whole(grid, column))
        if listed:
            return _with_places(grid, column, _whole(grid, column).str.replace_all(listed[0], ">", literal=True))
        pairing = _PAIRING if squashed(column) in NOUNS["pairing"] else r"(?i).+ vs?\.? .+"
        if _mostly(cells, pairing) and _agrees_with_opponents(grid, cells):
            a, b = (whole := _whole(grid, column)).str.extract_groups(_PAIRING).struct.unnest()
            return _replaced(grid, column, pl.DataFrame([a.fill_null(whole), b]))
    for column, cells in list(grid.head.items()):
        marks = [mark for mark in ";|," if squashed(column) in NOUNS["list"] and _mostly(cells, f".*[{mark}]")]
        if marks:
            grid = _spread(grid, column, _whole(grid, column).str.split(marks[0]))
    return grid


def _agrees_with_opponents(grid: Grid, pairings: Any) -> bool:
    """A column of opponents shows that a title such as `Week 4 vs Ben, highlights` names no sides."""
    rivals = [cells for column, cells in grid.head.items() if squashed(column) in OPPONENTS and cells is not pairings]
    if not rivals:
        return True
    rows = [(plain(str(text)), plain(str(name))) for text, name in zip(pairings, rivals[0], strict=False) if text]
    return 2 * sum(text.startswith(name) or text.endswith(name) for text, name in rows) > len(rows)


def _mostly(cells: Any, pattern: str, share: float = 0.5) -> bool:
    texts = [cell.strip()[:1000] for cell in cells[:20] if isinstance(cell, str) and cell.strip()]
    return bool(texts) and sum(bool(re.match(pattern, text)) for text in texts) >= share * len(texts)


def _whole(grid: Grid, column: str) -> pl.Series:
    return as_text(grid.load({column: pl.String})[column])


def _with_places(grid: Grid, column: str, orders: pl.Series) -> Grid:
    """The players of `Ann > Ben = Cy`, and beside them their places."""
    steps = orders.str.extract_all("^.|[>=]").list.eval((pl.element() != "=").cum_sum().cast(pl.String))
    players = _items(grid, column, orders.str.replace_all("=", ">").str.split(">"))
    places = _items(grid, f"{column}.place", steps)
    roles = {**grid.roles, "player": players.columns, "rank": places.columns}
    return replace(_replaced(grid, column, players.hstack(places)), roles=roles)


def _spread(grid: Grid, column: str, lists: pl.Series) -> Grid:
    return _replaced(grid, column, _items(grid, column, lists))


def _items(grid: Grid, name: str, lists: pl.Series) -> pl.DataFrame:
    check_width(grid.name, width := int(lists.list.len().max() or 0))  # type: ignore[arg-type]
    return pl.DataFrame(
        {f"{name}.{at + 1}": lists.list.get(at, null_on_oob=True).str.strip_chars() for at in range(width)}
    )


def _replaced(grid: Grid, column: str, parts: pl.DataFrame) -> Grid:
    def load(kinds: dict[str, Any]) -> pl.DataFrame:
        own = {name: kind for name, kind in kinds.items() if name not in parts}
        return (
            grid.load(own | {column: pl.String}).drop(column).hstack([parts[name] for name in kinds if name in parts])
        )

    head: dict[str, Any] = {}
    for name, cells in grid.head.items():
        head |= parts.head(min(len(cells), SAMPLE_ROWS)).to_dict(as_series=False) if name == column else {name: cells}
    return replace(grid, head=head, load=load)
