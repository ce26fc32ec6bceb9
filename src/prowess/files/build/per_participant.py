"""The layout with a row per participant."""

from dataclasses import replace
from functools import reduce
from operator import or_

import polars as pl

from prowess.files.build.part import Part, details, leave_out_blank_rows, leave_out_non_matches, signed
from prowess.files.build.rows import NAME_TOO_LONG, Numbers, Rows
from prowess.files.build.seats import crowded, ranked, renumbered_sides, repeated
from prowess.files.layout.model import Layout
from prowess.files.limits import check_width
from prowess.files.options import ReadOptions
from prowess.files.values.cells import NO_VALUE, as_text, replaced, trimmed
from prowess.files.values.names import PlayerIndex
from prowess.files.values.numbers import LAST_PLACE, parse_finish, parse_place
from prowess.files.values.results import BYE, DRAWS, RESULT_WORDS, UNPLAYED, column_words, parse_result
from prowess.files.words import CELL_WORDS
from prowess.model.match import MAX_PLAYERS

_OF_THE_MATCH = ("id", "date", "round", "event", "context", "duration", "weight", "home", "kept")
_OF_THE_SEAT = ("match", "side", "player", "rank", "points", "quit", "guest", "played", "party", "stats", "row")
_DRAWN = 1.5
"""The place of a draw, between those of a win and a loss."""
_SECOND_TEAMS = ["away", "black", "visitor", "visitors", "guest"]


def build_participants(rows: Rows, layout: Layout, index: PlayerIndex, options: ReadOptions) -> Part:
    player = layout.columns["player"]
    written = rows.frame[player[0]] if len(player) == 1 else rows.text(player)
    members = [rows.renamed.get(player[0], written), *[rows.frame[one] for one in layout.columns.get("mates", ())]]
    if layout.team_separator:
        teams = as_text(written).str.split(layout.team_separator)
        check_width(rows.grid.name, size := int(teams.list.len().max() or 1))  # type: ignore[arg-type]
        members[:1] = [trimmed(teams.list.get(at, null_on_oob=True)) for at in range(size)]
    names, *mates = index.number(members)
    results = _results(rows, layout)
    deciding, result = next(iter(results.values()))
    leave_out_blank_rows(rows, names.missing & (result.absent | (deciding in ("", layout.one("winner")))))
    rows.leave_out(names.bye, BYE)
    leave_out_non_matches(rows, layout, {player[0]: names.cells}, names.missing)
    remarks = [name for name, numbers in results.values() if numbers.unread.any()]
    for column in (*remarks, *layout.columns.get("status", ())):
        rows.leave_out(rows.where(column, CELL_WORDS["not_started"].__contains__), "of players who did not start")
    rows.reject_overflow()
    rows.reject(reduce(or_, [one.too_long for one in (names, *mates)]), NAME_TOO_LONG, player[0])
    for role, (name, numbers) in results.items():
        rows.reject(numbers.unread, f"{{}} is not {'a place or a result' if role == 'rank' else 'a number'}", name)
    columns = details(rows, layout, options) | {role: numbers.values for role, (_, numbers) in results.items()}
    own = _own_details(rows, layout)
    if layout.has("score") and layout.one("team") == deciding:
        rows.note("those who win together are a team, and so are those who lose; if not, give --column team=")
        own["team"] = replaced(as_text(result.values), result.values == _DRAWN, None)
    if "points" in columns:
        if timed := layout.has("strokes"):
            rows.note(f"a lower {layout.one('strokes')} is better")
        elif "rank" not in columns and not options.lower_wins:
            rows.note(f"a higher {deciding} is better; if not, give --lower-wins")
        columns["points"] = signed(columns["points"], options.lower_wins or timed)
    seats = _grouped(rows, layout, pl.DataFrame(columns | own | {"player": names.players}))
    if "team" in seats and names.missing.any():
        _leave_out_team_totals(rows, seats)
    rows.reject(names.missing, f"a player is missing: {player[0]} is empty")
    seats = _with_sides(rows, layout, _with_results(rows, layout, seats, deciding, next(iter(results))), deciding)
    everyone = _with_mates(rows, seats, [one.players for one in mates]) if mates else seats

    def marked(by_row: pl.Series) -> pl.DataFrame:
        return everyone.filter(by_row.gather(everyone["row"]) if mates else by_row)

    unplayed = marked(rows.unplayed & ~names.missing).with_columns(rank=1.0)
    return replace(_part(rows, marked(~rows.out)), unplayed=_part(rows, unplayed) if unplayed.height else None)


def _with_mates(rows: Rows, seats: pl.DataFrame, mates: list[pl.Series]) -> pl.DataFrame:
    """A seat for every player, where each row holds a whole team."""
    everyone = pl.concat([seats, *[seats.with_columns(player=players) for players in mates]]).drop_nulls("player")
    everyone = everyone.unique(["row", "player"], keep="first", maintain_order=True).sort("row", maintain_order=True)
    twice = seats["match"].is_in(everyone["match"].filter(repeated(everyone)).implode())
    rows.reject(twice, "a player is on two sides: nobody can play themselves")
    return everyone


def _results(rows: Rows, layout: Layout) -> dict[str, tuple[str, Numbers]]:
    """The columns of ranks and points, the deciding one first. In a list of fixtures, everyone ties."""
    found = {}
    if column := layout.one("rank"):
        found["rank"] = column, rows.numbers(column, parse_place)
    elif column := layout.one("score"):
        scores = RESULT_WORDS | column_words(rows.cells(column).texts) | dict(layout.result_words)

        def place(text: str) -> float | None:
            result = parse_result(text, scores)
            return None if result is None or result.score is None else 2 - result.score

        found["rank"] = column, rows.numbers_by_text(column, place)
    elif column := layout.one("winner"):
        winner = _plain(rows, column)
        own = [_plain(rows, one) for one in filter(None, map(layout.one, ("player", "team")))]
        ranks = 2.0 - reduce(or_, [winner == names for names in own], winner.is_in(list(DRAWS))).fill_null(False)
        found["rank"] = column, Numbers(ranks.set(winner.is_null(), None), winner.is_null(), rows.none)
    if column := layout.one("points") or layout.one("strokes"):
        found["points"] = column, rows.numbers(column, parse_finish)
    return found or {"rank": ("", Numbers(rows.none.cast(pl.Float64), rows.none, rows.none))}


def _plain(rows: Rows, column: str) -> pl.Series:
    cells = rows.cells(column)
    return trimmed(cells.spread([text.rstrip(".") for text in cells.texts], pl.String))


def _own_details(rows: Rows, layout: Layout) -> dict[str, pl.Series]:
    """What each row says of its player."""
    found = {role: rows.flags(column) for role in ("quit", "guest") if (column := layout.one(role))}
    if column := layout.one("team"):
        found["team"] = _plain(rows, column)
    if column := layout.one("played"):
        found["played"] = rows.amounts(column, "a share from 0 to 1", 1).fill_null(1)
    if column := layout.one("party"):
        party = _plain(rows, column)
        # Where no cell is empty, a 0 in most rows is how the file says "alone".
        zero = ["0"] if not party.has_nulls() and 2 * (party == "0").sum() > len(party) else []
        found["party"] = party.set(party.is_in([*NO_VALUE, *CELL_WORDS["no"], "solo", *zero]).fill_null(False), None)
    figures = {column: rows.numbers(column) for column in layout.columns.get("stats", ())}
    for column, numbers in figures.items():
        rows.reject(numbers.unread, "{} is not a number", column)
    if figures:
        found["stats"] = pl.DataFrame({column: numbers.values for column, numbers in figures.items()}).to_struct()
    return found


def _grouped(rows: Rows, layout: Layout, seats: pl.DataFrame) -> pl.DataFrame:
    """The rows with `match`, which is the number of a match's first row."""
    if gathering := layout.columns.get("gathering"):
        seats = seats.with_columns(gathering=rows.text(gathering))
    filled = seats["player"].is_not_null()
    keys = [key for key in ("id", "gathering", "date", "event", "round") if key in seats]
    for key in keys:
        # Merged cells, and some lists, name each match on its first row only.
        if seats[key].has_nulls() and 2 * seats[key].filter(filled).null_count() >= filled.sum():
            seats = seats.with_columns(pl.col(key).forward_fill())
    if layout.in_pairs:
        return _in_pairs(rows, seats.with_columns(match=_first_rows(seats, keys)))
    if "id" not in seats:
        seats = _with_rematches(seats.with_columns(match=_first_rows(seats, keys)))
        if not keys and seats["match"].max() == 0:
            rows.note("no column tells matches apart, so all rows are one match")
        return seats
    rows.reject(seats["id"].is_null() & filled, f"the match is missing: {layout.one('match')} is empty")
    seats = seats.with_columns(match=_first_rows(seats, ["id"]))
    if "date" in seats and (seats["date"] != seats["date"].gather(seats["match"])).any():
        by_day = _first_rows(seats.with_columns(pl.col("date").forward_fill().dt.date()), ["id", "date"])
        if (by_day != seats["match"]).any() and by_day.is_duplicated().all():
            rows.note(f"{layout.one('match')} starts again on each date, so it is no match id")
            return seats.with_columns(match=by_day).drop("id")
    return seats


def _in_pairs(rows: Rows, seats: pl.DataFrame) -> pl.DataFrame:
    """Cuts the rows with the same keys into twos. One missing row would pair all later ones wrongly."""
    rows.note("no column tells matches apart, and each two rows are one")
    seated = pl.col("seated")
    pairs = seats.select("row", "match", seated=seats["player"].is_not_null() | ~rows.out).with_columns(
        pair=(seated.cum_sum().over("match") + 1) // 2, odd=seated.sum().over("match") % 2 == 1
    )
    rows.reject(pairs["odd"], "these rows do not pair up, so one may be missing: add a column called Match")
    return seats.with_columns(match=_first_rows(pairs, ["match", "pair"]))


def _with_rematches(seats: pl.DataFrame) -> pl.DataFrame:
    """Where all of a match's players come again in a block of their own, they have played once more."""
    if not repeated(seats).any():
        return seats
    turn, blocks = pl.col("turn"), seats.with_columns(turn=pl.int_range(pl.len()).over("match", "player"))
    size = pl.col("player").n_unique()
    even = ((turn == pl.int_range(pl.len()) // size).all() & (pl.len() % size == 0) & (size > 1)).over("match")
    return seats.with_columns(
        blocks.select(match=pl.when(even).then(pl.col("row").min().over("match", "turn")).otherwise("match"))
    )


def _first_rows(seats: pl.DataFrame, keys: list[str]) -> pl.Series:
    if not keys:
        return seats["row"] * 0
    runs = seats.select((pl.col(keys[0]) if len(keys) == 1 else pl.struct(keys)).rle_id()).to_series()
    starts = seats.select(*keys, "row").filter((runs != runs.shift()).fill_null(True))
    return starts.select(pl.col("row").min().over(keys)).to_series().gather(runs)


def _marked(rows: Rows, seats: pl.DataFrame, test: pl.Expr | pl.Series) -> pl.Series:
    """The rows that are still in and pass the test, which sees only those."""
    found = rows.kept(seats).filter(test)["row"]
    return seats["row"].is_in(found.implode()) if len(found) else rows.none


def _leave_out_team_totals(rows: Rows, seats: pl.DataFrame) -> None:
    """Where nearly every team has one row without a player beside its players' rows, that row holds its totals."""
    nameless = pl.col("player").is_null()
    has_total = (nameless.sum() == 1) & (pl.len() > 1)
    if rows.kept(seats).group_by("match", "team").agg(has_total.alias("total"))["total"].mean() >= 0.9:  # type: ignore[operator]
        rows.leave_out(_marked(rows, seats, nameless & has_total.over("match", "team")), "of a team's totals")


def _with_results(rows: Rows, layout: Layout, seats: pl.DataFrame, column: str, result: str) -> pl.DataFrame:
    """Puts those who did not finish last, and takes out the matches that have no result."""
    if layout.has("winner") or layout.result_words:
        all_lost = (pl.col("rank") == 2).all().over("match") & pl.col("rank").is_not_null()
        rows.leave_out(_marked(rows, seats, all_lost), "with no winner")
    if not seats[result].has_nulls():
        return seats
    rows.leave_out(_marked(rows, seats, pl.col(result).is_null().all().over("match")), UNPLAYED)
    explained = [rows.where(status, bool) for status in layout.columns.get("status", ())]
    explained += [seats["points"].is_infinite().fill_null(False)] if "points" in seats else []
    unfinished = reduce(or_, explained, seats.get_column("quit", default=rows.none))
    last = LAST_PLACE if result == "rank" else -LAST_PLACE
    seats = seats.with_columns(pl.col(result).fill_null(pl.when(pl.lit(unfinished)).then(last)))
    rows.reject(seats[result].is_null(), "{} is missing, and others in the match have one", column)
    return seats


def _with_sides(rows: Rows, layout: Layout, seats: pl.DataFrame, deciding: str) -> pl.DataFrame:
    """The rows with `side`, which is the number of a side's first row. Rows that make no sound match are marked."""
    player = layout.columns["player"][0]
    if repeated(rows.kept(seats)).any():
        if "id" in seats:
            content = pl.struct(pl.exclude("row"))
            copied = content.is_duplicated().all().over("match") & ~content.is_first_distinct()
            rows.leave_out(_marked(rows, seats, copied), "that repeat a match by its id")
        advice = "" if "id" in seats else " (--column match=NAME,NAME tells matches apart)"
        again = _marked(rows, seats, repeated(rows.kept(seats)))
        rows.reject(again, f"{{}} is in this match twice: nobody can play themselves{advice}", player)
    too_many = _marked(rows, seats, crowded(rows.kept(seats)["match"]))
    rows.reject(too_many & (seats["match"] == seats["row"]), f"a match may have {MAX_PLAYERS:,} players")
    rows.leave_out(too_many, "of matches with too many players")
    if "team" in seats and "rank" in seats:
        teams = rows.kept(seats).drop_nulls("team").group_by("match", "team").agg(pl.len(), pl.col("rank").n_unique())
        split, several = (teams["rank"] > 1).sum(), (teams["len"] > 1).sum()
        if 2 * split > several and (split > 1 or teams.height > 2 * teams["match"].n_unique()):
            rows.note(f"the members of a {layout.one('team')} have their own places, so each plays alone")
            seats = seats.drop("team")
        elif split:
            differs = pl.col("team").is_not_null() & (pl.col("rank") != pl.col("rank").first().over("match", "team"))
            cause = "{} is not that of the team-mates in {}"
            rows.reject(_marked(rows, seats, differs), cause, deciding, layout.columns["team"][0])
    if rows.bad.any() and "team" in seats:
        rows.leave_out(seats["match"].is_in(seats["match"].filter(rows.bad).implode()), "of teams with a bad row")
    leader = pl.when(pl.col("team").is_null()).then("row").otherwise(pl.col("row").min().over("match", "team"))
    seats = seats.with_columns(side=leader if "team" in seats else "row")
    lonely = _marked(rows, seats, pl.col("side").min().over("match") == pl.col("side").max().over("match"))
    if lonely.any():
        thinned = seats["match"].is_in(seats["match"].filter(rows.out & seats["player"].is_not_null()).implode())
        rows.leave_out(lonely & thinned, "with no opponent left")
        rows.reject(lonely, "{} has no opponent: a match needs two sides", player)
    return seats


def _part(rows: Rows, seats: pl.DataFrame) -> Part:
    if "team" in seats:
        seats = seats.sort("match", pl.col("team").is_in(_SECOND_TEAMS).fill_null(False), "side", maintain_order=True)
    elif not seats["match"].is_sorted():
        seats = seats.sort("match", maintain_order=True)
    seats = renumbered_sides(seats.with_columns(pl.col("match").rle_id(), first_row="match"))
    if "team" in seats and "points" in seats:
        points, team = pl.col("points"), ("match", "side")
        if own_points := seats.select((points.min().over(team) != points.max().over(team)).any()).item():
            rows.note("team-mates have their own points, which are added up")
        seats = seats.with_columns((points.sum() if own_points else points.max()).over(team))
    if "party" in seats:
        party = ("match", "side", "party")
        together = pl.col("party").is_not_null() & (pl.len().over(party) > 1)
        seats = seats.with_columns(place=pl.int_range(pl.len(), dtype=pl.UInt32).over("match"))
        seats = seats.with_columns(party=pl.when(together).then(pl.col("place").min().over(party)))
    own = [column for column in _OF_THE_MATCH if column in seats]
    patchy = [column for column in own if seats[column].has_nulls()]
    firsts = seats.with_columns(pl.col(patchy).backward_fill().over("match")).filter(seats["match"].is_first_distinct())
    two = seats["side"].filter(seats["match"].is_last_distinct()) == 1
    # The order of rows means home and away only if one label, such as Home or Blue, always stands first.
    labelled = (
        "team" in seats and seats["team"].drop_nulls().n_unique() == 2 and firsts["team"].filter(two).n_unique() == 1
    )
    home = two & firsts["home"] if "home" in firsts else two & labelled
    matches = firsts.select(*own, row="first_row").with_columns(home=home)
    return Part(matches, ranked(seats.select(column for column in _OF_THE_SEAT if column in seats)), rows.grid)
