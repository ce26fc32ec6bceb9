"""Where players have both ids and names, the ids say who is who, if they behave like ids of players."""

from collections.abc import Iterator
from difflib import SequenceMatcher

import polars as pl

from prowess.files.build.rows import Rows
from prowess.files.layout.model import Layout
from prowess.files.options import ReadOptions
from prowess.files.values.cells import NO_VALUE, Distinct, counted, quoted, trimmed
from prowess.files.values.names import bare, byes_among, keyed

_SEVERAL_IDS = pl.col("id").n_unique().over("key") > 1
_SEVERAL_NAMES = pl.col("key").n_unique().over("id") > 1


def name_by_ids(tables: list[tuple[Rows, Layout]], options: ReadOptions) -> None:
    """Renames players so that two with one name become `Jo (104)` and `Jo (377)`, and one with two names has one."""
    if not (seats := list(_seats(tables))):
        return
    found = [_pairs(names, ids, start, options.exact_names) for _, _, names, ids, start in seats]
    pairs = pl.concat(found).drop_nulls(["id", "key"])
    # Some files write 0 or -1 for every player who has no id.
    pairs = pairs.filter(
        ~(pl.col("id").is_in(["0", "-1"]) & _SEVERAL_NAMES), ~pl.col("key").is_in(byes_among(pairs["key"]))
    )
    pairs = pairs.group_by("id", "key").agg(
        pl.col("name").sort_by("count", "last").last(), pl.sum("count"), pl.min("first"), pl.max("last")
    )
    if pairs["id"].n_unique() == pairs["key"].n_unique() == pairs.height:
        return
    rows, layout = next(table for table in tables if table[1].has("player_id"))
    columns = ",".join(layout.columns["player_id"])
    if "player_id" not in {*options.columns, *rows.grid.roles} and not _are_lasting(pairs, columns):
        rows.note(
            f"players are known by name, since the ids do not stay with them; if they do, give "
            f"--column player_id={columns}"
        )
        return
    players = _labelled(pairs, rows)
    by_name = pairs.filter(~_SEVERAL_IDS).join(players, "id")
    for (rows, column, names, ids, _), own in zip(seats, found, strict=True):
        label = pl.coalesce(
            pl.col("id").replace_strict(players["id"], players["label"], default=None),
            pl.col("key").replace_strict(by_name["key"], by_name["label"], default=None),
            "name",
        )
        codes = pl.DataFrame({"pair": _joined_codes(names, ids)})
        rows.renamed[column] = codes.join(own.select("pair", label), "pair", "left", maintain_order="left")[:, 1]


def _seats(tables: list[tuple[Rows, Layout]]) -> Iterator[tuple[Rows, str, Distinct, Distinct, int]]:
    """Each column of names with its ids, and the number of rows in the tables before."""
    start = 0
    for rows, layout in tables:
        for columns, ids in zip(layout.name_columns(), layout.columns.get("player_id", ()), strict=False):
            names = rows.frame[columns[0]] if len(columns) == 1 else rows.text(columns)
            yield rows, columns[0], Distinct.of(names), Distinct.of(rows.frame[ids]), start
        start += len(rows)


def _joined_codes(names: Distinct, ids: Distinct) -> pl.Series:
    return names.codes.cast(pl.UInt64) * len(ids.values) + ids.codes


def _pairs(names: Distinct, ids: Distinct, start: int, exact: bool) -> pl.DataFrame:
    """Each name and id that stand together: how often, and their first and last row."""
    seen = pl.DataFrame({"pair": _joined_codes(names, ids)}).with_row_index("row", start)
    pairs = seen.group_by("pair").agg(count=pl.len(), first=pl.min("row"), last=pl.max("row"))
    name = names.values.gather(pairs["pair"] // len(ids.values))
    id = trimmed(ids.values.gather(pairs["pair"] % len(ids.values))).str.strip_suffix(".0")
    blank = id.str.to_lowercase().is_in([*NO_VALUE, "nan"]).fill_null(True)
    return pairs.with_columns(name=name, key=keyed(name, exact), id=id.set(blank, None))


def _are_lasting(pairs: pl.DataFrame, columns: str) -> bool:
    """Whether each id stays with one player. Row numbers, seeds and entry numbers do not, and must not be used."""
    names, ids = pairs["key"].n_unique(), pairs["id"].n_unique()
    numbers = pairs["id"].str.to_integer(strict=False)
    # Ids that go up by one with each row are row numbers. Fewer than four could do so by chance.
    counting = ids > 3 and not numbers.has_nulls() and (numbers - pairs["first"]).n_unique() == 1
    if pairs["count"].sum() == ids and (counting or columns.lower() == "id" or ids - names > max(1, names / 10)):
        return False
    pairs = pairs.with_columns(clashes=_SEVERAL_IDS, bare=bare(pairs["key"]))
    shared = pairs.filter(_SEVERAL_NAMES).group_by("id").agg(pl.col("clashes").any(), pl.col("bare").sort())
    # A few players may change their names, but not most of them.
    if shared.height > max(2, ids / 2):
        return False
    # A seed is a small number that goes to a player with a quite different name at the next event.
    seeds = (numbers <= 2 * names).fill_null(False).all()
    if sum((clashes or seeds) and not _alike(*spelt[:2]) for _, clashes, spelt in shared.rows()) > ids / 10:
        return False
    # A player gets a new entry number for each event, so the ids of one name follow each other in time. The careers of
    # two namesakes may do that too, but only for a few names in a file.
    in_turn = (pl.col("first") > pl.col("last").shift()).all()
    clashing = pairs.filter("clashes").sort("first").group_by("key").agg(in_turn)["first"]
    return len(clashing) <= max(2, names / 2) and clashing.sum() <= max(1 + (names > 5), names / 10)


def _alike(one: str, other: str) -> bool:
    same_digits = [*filter(str.isdigit, one)] == [*filter(str.isdigit, other)]
    return same_digits and SequenceMatcher(None, one[:200], other[:200]).ratio() >= 0.5


def _labelled(pairs: pl.DataFrame, rows: Rows) -> pl.DataFrame:
    """The name to show for each id that shares its name with another id, or that has several names."""
    name = pl.col("name").str.strip_chars()
    players = (
        pairs.sort("count", "last", "key", descending=True)
        .group_by("id")
        .agg(name.first(), pl.col("key").first(), others=name.slice(1))
        .with_columns(clashes=_SEVERAL_IDS, varies=pl.col("others").list.len() > 0)
        .with_columns(label=pl.when("clashes").then(pl.format("{} ({})", "name", "id")).otherwise("name"))
        .sort("label")
    )
    if len(apart := players.filter("clashes")["label"]):
        shown = ", ".join(map(quoted, apart[:6]))
        rows.note(f"{len(apart):,} namesakes kept apart by their ids (--column player_id= joins them): {shown}")
    if len(joined := players.filter("varies").select("others", "label")):
        shown = "; ".join(f"{', '.join(map(quoted, spelt[:3]))} as {quoted(one)}" for spelt, one in joined[:5].rows())
        rows.note(f"{counted(len(joined), 'id')} with several names (--column player_id= keeps them apart): {shown}")
    return players.filter(pl.col("clashes") | pl.col("varies")).select("id", "label")
