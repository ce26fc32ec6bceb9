"""Joins the parts into one history: each match once, in the order of play."""

from dataclasses import replace
from itertools import accumulate

import polars as pl

from prowess.engine.table import MatchTable
from prowess.files.build.part import Part
from prowess.files.build.rows import LISTED, RowAccount
from prowess.files.values.cells import positions, quoted
from prowess.model.errors import FileError

_DUEL_COLUMNS = ("a", "b", "score", "points_a", "points_b", "quit_a", "quit_b")
_SEASON = r"^(?:1[89]|20)\d\d(?:[-/]\d{2,4})?$"
_DEFAULTS = dict.fromkeys(("home", "swapped", "quit_a", "quit_b", "quit", "guest"), False) | {"weight": 1, "played": 1}


def assemble(parts: list[Part], account: RowAccount) -> Part:
    parts = [_oldest_first(_with_true_ids(part, account), account) for part in parts]
    whole = _joined(parts)
    if "id" in whole.matches:
        whole = _once_each(whole, parts, account)
    if (order := _rated_order(whole.matches)) is not None:
        whole = whole.take(order)
    matches = _with_defaults(whole.matches.drop("round", "event", "part", "own_row", strict=False))
    seats = None if whole.seats is None else _with_defaults(whole.seats)
    return Part(matches, seats, by_rounds=any(part.by_rounds for part in parts))


def _with_defaults(frame: pl.DataFrame) -> pl.DataFrame:
    gaps = [
        frame[name].fill_null(value) for name, value in _DEFAULTS.items() if name in frame and frame[name].has_nulls()
    ]
    return frame.with_columns(gaps) if gaps else frame


def _name(part: Part) -> str:
    return part.grid.name if part.grid else "the matches"


def _with_true_ids(part: Part, account: RowAccount) -> Part:
    if "id" not in part.matches:
        return part
    if part.matches["id"].null_count() < part.matches.height:
        if not part.ids_in_doubt or not _repeats(part)["differs"].any():
            return part
        account.note(_name(part), f"{part.ids_in_doubt} repeats for different matches, so it is no match id")
    return replace(part, matches=part.matches.drop("id"))


def _oldest_first(part: Part, account: RowAccount) -> Part:
    matches = part.matches
    if "date" not in matches or matches["date"].null_count() == matches.height:
        return _in_order_without_dates(part, account)
    dates = matches["date"].drop_nulls().to_physical()
    if part.grid is None or dates.is_sorted():
        return part
    steps = dates.diff()
    if (steps < 0).sum() < 3 * (steps > 0).sum():
        return part
    account.note(part.grid.name, "it runs newest first, so it is read from the bottom")
    return _reversed(part)


def _reversed(part: Part) -> Part:
    if part.seats is None:
        return replace(part, matches=part.matches.reverse())
    return part.take(positions(part.matches.height).reverse())


def _in_order_without_dates(part: Part, account: RowAccount) -> Part:
    if part.counting_down:
        account.note(_name(part), f"{part.counting_down} counts down, so the file is read from the bottom")
        part = _reversed(part)
    keys = pl.DataFrame([part.matches[key].forward_fill() for key in ("event", "round") if key in part.matches])
    if "event" in keys and not keys["event"].str.contains(_SEASON).all():
        keys = keys.with_columns(pl.col("event").rle_id())
    if keys.columns == ["round"] and _rounds_start_again(part, keys["round"]):
        account.note(_name(part), "the same players start the rounds again, so the order of the file is kept")
        part = replace(part, by_rounds=True)
    elif keys.width:
        part = replace(part.take(_sorting(keys)), by_rounds=keys.n_unique() > 1)
    return replace(part, matches=part.matches.drop("round", "date", strict=False))


def _rounds_start_again(part: Part, rounds: pl.Series) -> bool:
    """Whether one event follows another. Groups that are listed in turn have no player twice in the same round."""
    steps = rounds.diff().fill_null(0)
    if not 0 < (steps < 0).sum() < (steps > 0).sum():
        return False
    seats = seated(part)
    seats = seats.select(
        "player", round=rounds.gather(seats["match"]), run=(steps < 0).cum_sum().gather(seats["match"])
    )
    runs = seats.group_by("player", "round").agg(pl.col("run").n_unique())["run"]
    return 4 * (runs > 1).sum() > len(runs)


def _joined(parts: list[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    with_seats = any(part.seats is not None for part in parts)
    frames, seats, first_match = [], [], 0
    for number, first_row in enumerate(accumulate([0, *[part.row_count for part in parts[:-1]]])):
        matches = parts[number].matches
        frames.append(matches.with_columns(pl.col("row") + first_row, own_row="row", part=pl.lit(number, pl.UInt32)))
        if with_seats:
            seats.append(seated(parts[number]).with_columns(pl.col("match") + first_match, pl.col("^row$") + first_row))
            first_match += matches.height
    matches = pl.concat(frames, how="diagonal_relaxed")
    if not with_seats:
        return Part(_with_defaults(matches))
    return Part(matches.drop(_DUEL_COLUMNS, strict=False), _with_defaults(pl.concat(seats, how="diagonal_relaxed")))


def seated(part: Part) -> pl.DataFrame:
    """A row per participant, also where the part holds duels."""
    return MatchTable(pl.DataFrame(), part.matches, part.seats).participants


def _repeats(part: Part) -> pl.DataFrame:
    """The matches whose id is an earlier one's: their position `at`, and whether their content `differs`."""
    ids = part.matches["id"]
    # Sorting hashes is the quickest way to the few ids that may repeat.
    hashes = ids.hash()
    ordered = hashes.sort()
    at = (hashes.is_in(ordered.filter(ordered == ordered.shift()).unique().implode()) & ids.is_not_null()).arg_true()
    if at.is_empty():
        return pl.DataFrame(schema={"differs": pl.Boolean})
    shared = part.take(at)
    # The order of the sides, and of the players on a side, makes no difference.
    seats = seated(shared).with_columns(pl.col("player").min().over("match", "side").alias("side"))
    seat = pl.struct(pl.exclude("match", "row")).hash() % (1 << 40)
    content = seats.group_by("match", maintain_order=True).agg(seat.sum().alias("seats"))["seats"]
    frame = shared.matches.with_columns(content, at=at)
    compared = pl.struct(column for column in ("seats", "date", "context", "duration") if column in frame).hash()
    return frame.with_columns(differs=compared != compared.first().over("id")).filter(~pl.col("id").is_first_distinct())


def _once_each(whole: Part, parts: list[Part], account: RowAccount) -> Part:
    if (repeats := _repeats(whole)).is_empty():
        return whole
    conflicts = repeats.filter("differs")
    if _numbering_restarts(whole.matches, repeats, parts):
        account.note(_name(parts[0]), "the numbers of the matches start again or repeat, so they are no match ids")
        return replace(whole, matches=whole.matches.drop("id"))
    for number, part in enumerate(parts):
        own = conflicts.filter(pl.col("part") == number) if "part" in conflicts else conflicts
        if own.height and part.grid is None:
            raise FileError(f"two different matches have the id {quoted(own['id'][0])}")
        if own.height and part.grid is not None:
            advice = "--column match= ignores the ids" if part.seats is None else "--column match=NAME,NAME adds to it"
            first = [
                (row, f"the match id {quoted(match)} is also that of a different match ({advice})")
                for row, match in own.select("own_row" if "part" in own else "row", "id").head(LISTED).iter_rows()
            ]
            account.add_bad(part.grid, own.height, first)
    account.left_out["that repeat a match by its id"] += repeats.height - conflicts.height
    everything = positions(whole.matches.height)
    return whole.take(everything.filter(~everything.is_in(repeats["at"].implode())))


def _numbering_restarts(matches: pl.DataFrame, repeats: pl.DataFrame, parts: list[Part]) -> bool:
    """Whether the ids only count the matches of each file, day or round."""
    if not repeats["differs"].all() or not all(part.grid for part in parts):
        return False
    if "date" in matches and 5 * repeats.height > matches.height and len(parts) == 1:
        # An id that spans many days is that of a board game or of an event.
        dates = matches.drop_nulls("id").group_by("id").agg(pl.col("date").n_unique())["date"]
        if 2 * (dates - 1).sum() > repeats.height > 2:
            return True
    within = [column for column in ("id", "part", "date", "round", "event") if column in matches]
    if matches.drop_nulls("id").select(within).is_duplicated().any():
        return False
    return all(part.ids_in_doubt for part in parts) or {"1", "2"} <= set(repeats["id"])


def _rated_order(matches: pl.DataFrame) -> pl.Series | None:
    """By date, then round, then as they stand. What has no date or round stays behind the row before it."""
    if "date" not in matches:
        return None
    dates = matches["date"].to_physical()
    keys = pl.DataFrame([dates.forward_fill() if dates.has_nulls() else dates])
    if "round" in matches:
        return _sorting(keys.with_columns(matches["round"].set(dates.is_null(), None).forward_fill()))
    return None if keys["date"].is_sorted() else _sorting(keys)


def _sorting(keys: pl.DataFrame) -> pl.Series:
    return keys.with_row_index().sort(keys.columns, maintain_order=True)["index"]
